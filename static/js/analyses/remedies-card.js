// Changes that were shown by a rerun to help, each one click from being a new revision.
import { api } from "../ui/api.js";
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
  const actions = h("span.actions");
  const question = {
    topic: "remedies",
    framework: explanation.framework,
    round: explanation.round,
  };
  const search = (keepRunning) => {
    const produce = async (inner) => {
      const job = await inquire(body, view.run, question, {
        label: "Trying remedies",
        signal: inner,
        keepRunning,
      });
      fill(
        actions,
        downloadButton("Remedies", () => downloadJson("Remedies", job.result), "JSON"),
      );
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
    "Each is proven by repeating the whole run, with the same seed and the change in place.";
  return card({ title: "Remedies", note, actions }, body);
}

function found({ id, framework, result }) {
  const { remedies, tried } = result;
  const failures = h(
    "ul.tried",
    tried.map((change) => h("li", change)),
  );
  if (!remedies.length) {
    const lead = tried.length ? "These were tried:" : "No change that could be tried applies here.";
    return [h("p", h("strong", `Nothing that was tried helps ${framework}. `), lead), failures];
  }
  const rest = h(
    "details.fold",
    h("summary", `${plural(tried.length, "other change")} did not help`),
    failures,
  );
  const rows = remedies.map((remedy, index) => remedyRow(id, framework, result, remedy, index));
  const lesser = rows.length > SHOWN_AT_FIRST + 1 ? rows.splice(SHOWN_AT_FIRST) : [];
  return [
    h("ol.remedies", rows),
    lesser.length > 0 &&
      h("details.fold", h("summary", `${lesser.length} more that help`), h("ol.remedies", lesser)),
    tried.length > 0 && rest,
  ];
}

function remedyRow(explanation, framework, baseline, remedy, index) {
  const apply = async () => {
    const comparison = await api.post("comparisons/", { explanation, remedy: index });
    location.assign(comparison.url);
  };
  const control = button("Apply and compare", apply, index ? "small" : "primary small");
  control.title = "Save this change as a new revision, and compare it with this run";
  const gain =
    remedy.launched > baseline.launched
      ? [h("strong", plural(remedy.launched, "task")), ` instead of ${number(baseline.launched)}`]
      : [
          "as many tasks, but sooner: this round leaves ",
          h("strong", number(remedy.left_waiting)),
          ` waiting instead of ${number(baseline.left_waiting)}`,
        ];
  return h(
    "li",
    h(
      "div",
      h("h3", remedy.change, remedy.conditional && [" ", conditionalBadge()]),
      h(
        "p",
        `${framework} launches `,
        gain,
        ". ",
        h(remedy.losers.length ? "span.toned.warn" : "span.muted", remedy.cost),
      ),
      remedy.conditional &&
        h("p.note", `This rests on an assumption. To confirm it, look at ${remedy.confirm}.`),
    ),
    control,
  );
}
