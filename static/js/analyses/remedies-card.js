// Changes that were proven to help on several seeds, each one click from a comparison.
import { startComparison } from "../pages/start-run.js";
import { button, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { downloadButton, downloadJson } from "../ui/download.js";
import { number, plural, seconds } from "../ui/format.js";
import { load } from "../ui/states.js";
import { conditionalBadge } from "./causes.js";
import { inquire } from "./inquiry.js";

// A search repeats the run dozens of times, so on a longer run it waits to be asked for.
const SEARCH_UNASKED_BELOW = 10_000; // Offers, rounds and agents, added up.
const SHOWN_AT_FIRST = 4;

export function remediesCard(explanation, view, signal) {
  const body = h(".stack");
  const proven = h(".stack");
  const actions = h("span.actions");
  const question = {
    topic: "remedies",
    framework: explanation.framework,
    round: explanation.round,
    job: explanation.job ?? undefined,
  };
  const search = (keepRunning) => {
    const produce = async (inner) => {
      const job = await inquire(body, view.run, question, {
        label: "Trying remedies",
        signal: inner,
        keepRunning,
        onPart: (part) => fill(proven, remedyList(part)),
      });
      fill(
        actions,
        downloadButton("Remedies", () => downloadJson("Remedies", job.result), "JSON"),
      );
      fill(proven);
      return found(job);
    };
    load(body, produce, { signal });
  };

  const { agents, run_seconds: runSeconds } = explanation.result;
  const size = Object.values(agents).reduce(
    (sum, count) => sum + count,
    view.run.offers + view.run.rounds,
  );
  if (explanation.searched || size < SEARCH_UNASKED_BELOW) {
    search(explanation.searched);
  } else {
    const cost = h("p.muted", `Each try repeats the run, which took ${seconds(runSeconds)}.`);
    fill(
      body,
      h(
        ".row",
        button("Find remedies", () => search(true), "primary"),
        cost,
      ),
    );
  }
  const note =
    "Each is proven by repeating the whole run with and without it, on ten seeds if anything in it is random.";
  return card({ title: "Remedies", note, actions }, body, proven);
}

function found(job) {
  const { remedies, tried, unproven } = job.result;
  const reasons = new Map(unproven.map(({ change, reason }) => [change, reason]));
  const failures = h(
    "ul.tried",
    tried.map((change) => h("li", `${change}. `, h("em", reasons.get(change) ?? "No help."))),
  );
  if (!remedies.length) {
    const lead = tried.length ? "These were tried:" : "No change that could be tried applies here.";
    return [h("p", h("strong", `Nothing is proven to help ${job.framework}. `), lead), failures];
  }
  const summary = h("summary", `${plural(tried.length, "other change")} tried, and not proven`);
  return [remedyList(job), tried.length > 0 && h("details.fold", summary, failures)];
}

function remedyList(job) {
  const rows = job.result.remedies.map((remedy, index) => remedyRow(job, remedy, index));
  const lesser = rows.length > SHOWN_AT_FIRST + 1 ? rows.splice(SHOWN_AT_FIRST) : [];
  return [
    h("ol.remedies", rows),
    lesser.length > 0 &&
      h("details.fold", h("summary", `${lesser.length} more that help`), h("ol.remedies", lesser)),
  ];
}

function remedyRow({ id, result: baseline }, remedy, index) {
  const apply = () => startComparison({ explanation: id, change: remedy.change, keep: false });
  const control = button("Apply and compare", apply, index ? "small" : "primary small");
  control.title = "Run it, and compare it with this run. The scenario changes only if you keep it.";
  const seeds = remedy.seeds > 1 ? `On each of ${remedy.seeds} seeds, ` : "Over the whole run, ";
  const costly = remedy.losers.length + remedy.may_lose.length > 0;
  return h(
    "li",
    h(
      "div",
      h("h3", remedy.change, remedy.conditional && [" ", conditionalBadge()]),
      h("p", seeds, h("strong", remedy.gain), " ", inThisRun(remedy, baseline)),
      h(costly ? "p.toned.warn" : "p.muted", remedy.cost),
      remedy.conditional &&
        h("p.note", `This rests on an assumption. To confirm it, look at ${remedy.confirm}.`),
    ),
    control,
  );
}

function inThisRun({ launched, left_waiting: left, job_wait: wait }, baseline) {
  if (wait < baseline.job_wait)
    return `This job waits ${seconds(wait)} instead of ${seconds(baseline.job_wait)}.`;
  if (launched > baseline.launched)
    return `In this run, that is ${plural(launched, "task")} instead of ${number(baseline.launched)}.`;
  return `In this run, the round leaves ${number(left)} waiting instead of ${number(baseline.left_waiting)}.`;
}
