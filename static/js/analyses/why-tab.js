// The run page's why tab: why a framework waits in this round, what would help, and what is idle.
import { loadStyles } from "../ui/assets.js";
import { answer, button, card, notice } from "../ui/controls.js";
import { debounce, fill, h, pageData } from "../ui/dom.js";
import { scenarioUrl } from "../ui/links.js";
import { emptyState, load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { url } from "../ui/url.js";
import { agentsCard } from "./agents-card.js";
import { causeChip, conditionalBadge } from "./causes.js";
import { idleCard } from "./idle-card.js";
import { inquire } from "./inquiry.js";
import { memberName } from "./member-name.js";
import { otherWaitsCard } from "./other-waits-card.js";
import { remediesCard } from "./remedies-card.js";

// Each answer is a rerun, so wait for the slider to rest.
const SLIDER_REST_MS = 250;

export async function mount(root, view) {
  if (!pageData().counts.frameworks) {
    const edit = h(
      "a.button",
      { href: scenarioUrl(view.run.scenario, view.run.revision, { tab: "editor" }) },
      "Edit the scenario",
    );
    const why = "This scenario has no frameworks, so no task waits and every agent is idle.";
    fill(root, card({}, emptyState("Nothing is waiting", why, edit)));
    return;
  }
  await loadStyles("css/analyses.css");
  const progress = h(".why-progress");
  const body = h(".stack.why-body");
  let shown = null;

  const frameworks = table({
    label: "Frameworks",
    source: `runs/${view.run.id}/waiting/`,
    params: { round: view.round },
    columns: [
      { key: "framework", title: "Framework", format: memberName },
      { key: "pending", title: "Pending", numeric: true, term: "pending" },
    ],
    pageSize: 12,
    selected: (row) => row.framework === shown,
    onSelect: (row) => url.set({ framework: row.framework, why_job: null, agent: null, cause: null }),
    urlKey: "waiting",
    empty: "There are none in this round.",
    signal: view.signal,
  });

  async function explain(signal) {
    const framework = url.get("framework") ?? undefined;
    const job = (framework && url.number("why_job")) ?? undefined;
    // Asked about a job in no particular round, the server picks the one in which it arrives.
    const round = job && !url.get("round") ? undefined : view.round;
    const question = { round, framework, job };
    const label = `Repeating the run up to ${round ? `round ${round}` : "the job's arrival"}`;
    body.ariaBusy = "true";
    try {
      const explanation = await inquire(progress, view.run, question, { label, signal });
      shown = explanation.framework;
      if (!round) url.set({ round: explanation.round }, { replace: true });
      frameworks.setParams({ round: explanation.round });
      const others = !explanation.result.cause && (await otherWaitsCard(explanation, signal));
      return sections(explanation, others, view, signal);
    } finally {
      if (!signal.aborted) body.ariaBusy = null;
    }
  }

  const show = () =>
    view.signal.aborted || load(body, explain, { signal: view.signal, keep: true });
  const showSoon = debounce(show, SLIDER_REST_MS);
  const note = "Tasks still waiting at the end of this round. Pick one to ask why.";
  fill(
    root,
    h(".why", h("div", progress, body), card({ title: "Frameworks", note }, frameworks.element)),
  );
  view.onRound(() => {
    body.ariaBusy = "true";
    showSoon();
  });
  url.watch(["framework", "why_job"], show, view.signal);
  // Other tabs link here by framework alone, and must not inherit a job's number.
  view.signal.addEventListener("abort", () => {
    if (url.get("tab") !== "why") url.set({ why_job: null }, { replace: true });
  });
  show();
}

function sections(explanation, otherWaits, view, signal) {
  const { result } = explanation;
  return [
    answer(withReasonInBold(result.sentence), result.conditional && [" ", conditionalBadge()]),
    explanation.job && h("div", button("Ask about its oldest job", forgetJob, "small")),
    result.notes.map((note) => notice("warn", note)),
    result.doubts.filter((caveat) => caveat.cause === result.cause).map(caveatNotice),
    otherWaits,
    culpritsCard(explanation),
    result.wants_remedies && remediesCard(explanation, view, signal),
    result.cause && agentsCard(explanation, view, signal),
    idleCard(explanation),
  ];
}

const forgetJob = () => url.set({ why_job: null });

function withReasonInBold(sentence) {
  const parts = sentence.match(/^(.*? because )(.*?)(\.(?: .*)?)$/s);
  return parts ? [parts[1], h("strong", parts[2]), parts[3]] : sentence;
}

/** All that the answer has not said already. */
function culpritsCard({ result, causes }) {
  const unsaid = result.culprits.filter((culprit) => !result.sentence.endsWith(culprit.text));
  const ofAnswer = result.doubts.filter((caveat) => caveat.cause === result.cause);
  const said = new Set(ofAnswer.map((caveat) => caveat.assumption));
  const isNew = ({ assumption }) => !said.has(assumption) && said.add(assumption);
  const entry = (cause) => {
    const culprits = unsaid
      .filter((culprit) => culprit.cause === cause)
      .map(({ text }) => h("p", text));
    const caveats = result.doubts
      .filter((caveat) => caveat.cause === cause && isNew(caveat))
      .map(caveatNotice);
    return (
      culprits.length + caveats.length > 0 &&
      h("div", h("dt", causeChip(cause, causes)), h("dd", culprits, caveats))
    );
  };
  const entries = Object.keys(result.agents).map(entry).filter(Boolean);
  const note =
    entries.length > 1 &&
    "The closest miss comes first: it is the one that is nearest to being fixed.";
  return (
    entries.length > 0 &&
    card({ title: "What else stands in the way", note }, h("dl.culprits", entries))
  );
}

function caveatNotice({ assumption, confirm }) {
  const check = h("p", "To confirm it, look at ", confirm, ".");
  return notice("warn", h("p", h("strong", "Conditional. "), assumption), check);
}
