"""What axe-core finds wrong with a page."""

from axe_playwright_python.base import AXE_SCRIPT

# A colour that is caught halfway through a transition is not one that anybody reads.
HOLD_STILL = """() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { animation: none !important; transition: none !important; }");
  document.adoptedStyleSheets = [sheet];
}"""
# A rule's violations all have its impact, so the lesser rules need not be run.
SERIOUS_VIOLATIONS = """async () => {
  const lesser = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
  const { violations } = await axe.run({ rules, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary}`),
  );
}"""


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    page.evaluate(HOLD_STILL)
    return page.evaluate(SERIOUS_VIOLATIONS)
