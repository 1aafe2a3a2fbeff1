// The difference between two profiles: a flamegraph, and a table of the largest changes.
import { api, apiUrl } from "../ui/api.js";
import { answer, badge, card, notice, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { downloadButton } from "../ui/download.js";
import { number, signed } from "../ui/format.js";
import { cost, extent } from "./figures.js";
import { flamegraph } from "./flamegraph.js";
import { functionTable } from "./function-table.js";
import { mountViewer } from "./mounting.js";
import { functionLabel, nameInSentence } from "./names.js";

const MODES = ["absolute", "normalised"];
const WIDTHS = ["both", "before", "after"];

export function mountDiff(element, { before, after, labels = ["Before", "After"], ...options }) {
  const settings = { label: "Comparing the profiles", rebuildOn: ["mode", "width"], ...options };
  mountViewer(element, settings, async (state) => {
    const { signal } = state;
    const pair = await api.get(`profiles/${after}/comparison/`, { before }, { signal });
    const normalise = Boolean(pair.mismatch) || state.choice("mode", MODES) === "normalised";
    const params = { before, normalise };
    const largest = (
      await api.get(`profiles/${after}/functions/`, { ...params, page_size: 1 }, { signal })
    ).results[0];
    const unit = normalise ? "percent" : pair.after.unit;
    const subject = {
      id: after,
      params: { ...params, width: state.choice("width", WIDTHS) },
      unit,
      hottest: largest?.key,
    };
    const changes = functionTable(
      { id: after, params, label: "Changes", columns: columns(unit, labels) },
      state,
    );
    const note =
      "Largest change of self cost first. Self is what a function spends without those that it calls.";
    return [
      h("div", summary(largest, unit), totals(pair, labels, normalise)),
      pair.mismatch && notice("warn", `${pair.mismatch}, so only their shares are compared.`),
      flamegraph(subject, state, {
        title: "Differential flamegraph",
        actions: controls(state, subject, pair, labels),
      }),
      card({ title: "Largest changes", note }, changes),
    ];
  });
}

function summary(largest, unit) {
  if (!largest?.self_change) return answer("No function's cost changed.");
  const amount = (value) => (unit === "percent" ? `${number(value)}%` : cost(value, unit));
  const what = unit === "percent" ? "share" : "cost";
  let change = [
    `whose own ${what} ${largest.self_change > 0 ? "rose" : "fell"} from ${amount(largest.self_before)} to `,
    h("strong", amount(largest.self_after)),
  ];
  if (!largest.total_after)
    change = ["which vanished, and with it ", h("strong", amount(largest.self_before))];
  if (!largest.total_before)
    change = ["which is new, and takes ", h("strong", amount(largest.self_after))];
  return answer(
    "The largest change is in ",
    h("strong", nameInSentence(largest)),
    ", ",
    change,
    ".",
  );
}

function totals(pair, labels, normalise) {
  const side = (profile, label) => [h("a", { href: profile.page }, label), `: ${extent(profile)}`];
  const caution = "Sampling is noisy, so small changes may be chance.";
  return h(
    "p.note.profile-remarks",
    side(pair.before, labels[0]),
    ". ",
    side(pair.after, labels[1]),
    ". ",
    normalise && "Normalised, each side counts as 100%. ",
    caution,
  );
}

function controls(state, { id, params }, pair, labels) {
  const choose = (name) => (value) => state.set({ [name]: value, zoom: null });
  const modes = [
    { value: "absolute", label: "Absolute" },
    { value: "normalised", label: "Normalised" },
  ];
  const widths = WIDTHS.map((value, index) => ({
    value,
    label: h("span.clip.side-name", ["Both", ...labels][index]),
  }));
  const picture = apiUrl(`profiles/${id}/profile.svg`, {
    before: params.before,
    normalise: params.normalise,
  });
  return [
    !pair.mismatch &&
      segmented(modes, state.choice("mode", MODES), choose("mode"), "Compare amounts or shares"),
    h(
      "span.row",
      h("span.small.muted", "Width"),
      segmented(widths, params.width, choose("width"), "Whose cost gives a frame its width"),
    ),
    downloadButton("Differential flamegraph", picture, "SVG"),
  ];
}

function columns(unit, [labelBefore, labelAfter]) {
  const amount = (value) => cost(value, unit, { bare: true });
  const change = (value) =>
    h(`span.change${value > 0 ? ".grew" : value < 0 ? ".shrank" : ""}`, signed(value, amount));
  const name = (_, row) =>
    h(
      "span.function-label",
      functionLabel(row),
      !row.total_after && badge("vanished"),
      !row.total_before && badge("new"),
    );
  const figure = (key, title, format = amount) => ({
    key,
    title,
    numeric: true,
    format: (value) => format(value),
  });
  const side = (label) => h("span.clip.side-name", `Self: ${label}`);
  return [
    { key: "name", title: "Function", format: name },
    { ...figure("self_before", side(labelBefore)), minor: true },
    { ...figure("self_after", side(labelAfter)), minor: true },
    figure("self_change", "Change in self", change),
    { ...figure("total_change", "Change in total", change), minor: true },
  ];
}
