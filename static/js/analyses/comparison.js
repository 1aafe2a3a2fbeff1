// The Compare page: what differs, who gains and loses, and whether rounds got faster.
import { changeText, intervalTerm, VERDICT_TONES } from "../benchmarks/wording.js";
import { keepButton } from "../pages/keep.js";
import { reportButton } from "../pages/report.js";
import { startComparison } from "../pages/start-run.js";
import { api } from "../ui/api.js";
import { answer, badge, button, card, notice, stats } from "../ui/controls.js";
import { fill, h, pageData } from "../ui/dom.js";
import { number, ratio, seconds } from "../ui/format.js";
import { finished } from "../ui/jobs.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { clusterCard, outcomesCard } from "./change-tables.js";
import { profilesSection } from "./profiles-section.js";
import { byHandCard, requestsCard } from "./requests-card.js";

const root = document.getElementById("comparison");
const path = `comparisons/${pageData().id}/`;
const keeping = document.getElementById("comparison-actions").appendChild(h("span.actions"));
const LONGEST_HEADING = 160;

load(root, async (signal) => {
  const job = await api.get(path, null, { signal });
  fill(keeping, keepButton(job.after));
  const progress = card();
  fill(root, progress);
  const comparison = await finished(progress, path, job, {
    label: `Running both on ${job.seeds} seeds`,
    signal,
  });
  const { result } = comparison;
  showHeading(comparison.heading);
  keeping.append(reportButton({ comparison: job.id }));
  const [cluster, timing] = [clusterCard(path), timingCard(result.timing)];
  const [mode, modeAfter] = result.modes ?? ["offers", "offers"];
  const isForMesos = modeAfter === "offers" && mode === modeAfter;
  return [
    comparison.outdated && outdatedNotice(comparison),
    answer(withLeadInBold(result.sentence), pace(result.timing)),
    h(
      ".columns.level",
      differencesCard(),
      mode === modeAfter ? offersCard(comparison, mode) : modesCard(result.notes),
    ),
    outcomesCard(path, comparison),
    result.requests > 0 || result.withheld?.length
      ? h(".columns", h(".stack", cluster, timing), requestsCard(path, result.withheld))
      : h(".columns", cluster, h(".stack", timing, isForMesos && result.differences > 0 && byHandCard())),
    profilesSection(comparison),
  ];
});

function showHeading(text) {
  const short = text.length > LONGEST_HEADING ? `${text.slice(0, LONGEST_HEADING - 1)}…` : text;
  Object.assign(document.querySelector("h1"), { textContent: short, title: text });
}

function outdatedNotice({ before, after, seeds }) {
  const again = () => startComparison({ before_run: before.id, after_run: after.id, seeds });
  const why =
    "An earlier version of Offerscope made this comparison. Its summing-up may say that a framework loses though it launches more.";
  return notice("warn", h(".row", h("p", why), button("Compare again", again, "small")));
}

function withLeadInBold(sentence) {
  const end = sentence.search(/[;:.] |\.$/);
  return [h("strong", sentence.slice(0, end)), sentence.slice(end)];
}

function pace(timing) {
  if (timing.verdict === "no clear change") return null;
  return [" This engine is ", h("strong", changeText(timing)), "."];
}

function differencesCard() {
  const value = (tag) => (text) => (text == null ? h("span.muted", "not set") : h(tag, text));
  const differences = table({
    label: "Differences",
    source: `${path}differences/`,
    columns: [
      {
        key: "path",
        title: "Field",
        sortable: false,
        format: (field) => h("span.mono", breakable(field)),
      },
      { key: "before", title: "Before", sortable: false, format: value("span.mono") },
      { key: "after", title: "After", sortable: false, format: value("strong.mono") },
    ],
    pageSize: 6,
    empty: "The two scenarios are the same.",
  });
  return card({ title: "What differs in the scenario" }, h(".differences", differences.element));
}

/** A long path folds at its dots rather than in the middle of a word. */
function breakable(path) {
  return path.split(/(?=[.[])/).map((step) => [step, h("wbr")]);
}

function modesCard(notes) {
  const lead =
    "With offers, Mesos hands out resources without seeing the queue, and frameworks choose. A direct scheduler sees the waiting jobs, and places them itself.";
  const items = notes.map((note) => h("li", note));
  const chosen = items.length > 0 && h("ul.choices", items);
  return card({ title: "Offers and direct scheduling" }, h("p", lead), chosen);
}

function offersCard({ result, before, after }, mode) {
  const made = mode === "direct" ? "placements" : "offers";
  const { seeds, seeds_with_same_offers: same, first_different_round: round } = result;
  const title = `Do the ${made} differ?`;
  if (same === seeds) {
    return card(
      { title },
      h(
        "p",
        h("strong", "No."),
        ` On all ${seeds} seeds, both make the same ${made} in every round.`,
      ),
    );
  }
  const link = (run, text) =>
    round <= run.rounds &&
    h("a.button.small", { href: `/runs/${run.id}/?tab=rounds&round=${round}` }, text);
  return card(
    { title },
    h(
      "p",
      h("strong", "Yes,"),
      ` on ${seeds - same} of ${seeds} seeds. `,
      round
        ? `These two runs first differ in round ${number(round)}.`
        : `These two runs happen to make the same ${made}.`,
    ),
    round && h(".row", link(before, "See that round before"), link(after, "See it after")),
  );
}

function timingCard(timing) {
  const note =
    "All of a run's rounds, with the two sides taking turns. A change counts if its interval excludes 1 and it is over 5%. These are this engine's timings, not a prediction of a C++ master's.";
  return card(
    {
      title: "Time in the allocator",
      note,
      actions: badge(timing.verdict, VERDICT_TONES[timing.verdict]),
    },
    stats([
      { label: "Before", value: seconds(timing.before) },
      { label: "After", value: seconds(timing.after) },
      {
        label: "After ÷ before",
        value: ratio(timing.ratio),
        hint: [h("div", intervalTerm()), `${ratio(timing.low)} to ${ratio(timing.high)}`],
      },
    ]),
  );
}
