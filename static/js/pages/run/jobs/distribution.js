// How the waits are spread: over all the chosen jobs, by role and by size, beside the recorded ones.
import { api } from "../../../ui/api.js";
import { card, segmented, select } from "../../../ui/controls.js";
import { h } from "../../../ui/dom.js";
import { downloadButton, downloadCsv } from "../../../ui/download.js";
import { amount, number, plural, quantity, resourceName, seconds } from "../../../ui/format.js";
import { roleChip } from "../../../ui/roles.js";
import { load } from "../../../ui/states.js";
import { table } from "../../../ui/table.js";
import { term } from "../../../ui/terms.js";
import { url } from "../../../ui/url.js";
import { stateLink } from "../../tabs.js";
import { along, ticksBetween } from "./ticks.js";

/** @import {GroupWaits, JobWaits, Selection, WaitSpread} from "./types.js" */
/** @typedef {{label: string, at: number}[]} Bins */

const [SIMULATED, RECORDED, MATCHED] = ["var(--accent)", "var(--series-2)", "var(--series-5)"];
const GROUPINGS = [
  { value: "role", label: "By role" },
  { value: "size", label: "By size" },
];
/** @type {[number, string][]} */
const UNITS = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];

/**
 * @param {any} view
 * @param {JobWaits} waits
 * @param {Selection} selection
 */
export function distributionCards(view, waits, selection) {
  const { whole } = waits;
  if (!whole) return null;
  const bins = binsInUse(whole, waits.bin_tops);
  const title = whole.recorded
    ? ["Waits, beside the ", term("recorded wait", "recorded ones")]
    : "How long jobs waited";
  const note = "Jobs by length of wait, over the whole run. A job that is still queued at the end counts with its wait so far.";
  const plot = histogram(whole, bins);
  return [
    card({ title, note }, whole.recorded ? h(".columns.wide-left", plot, comparison(whole)) : plot),
    groupsCard(view, waits, selection, bins),
  ];
}

/**
 * @param {GroupWaits} whole
 * @param {number[]} tops
 * @returns {Bins} From "none" to the last that has a job.
 */
function binsInUse({ simulated, recorded }, tops) {
  const words = tops.map((top) => {
    const [size, name] = UNITS.find(([each]) => top >= each) ?? [1, "s"];
    return `${top / size}\u00a0${name}`;
  });
  const labels = ["none", ...words.slice(1).map((top) => `≤ ${top}`), `over ${words.at(-1)}`];
  const used = [...labels.keys()].filter((at) => at && (simulated.bins[at] || recorded?.bins[at]));
  const [first, last] = [used[0], used.at(-1) ?? 0];
  // The first bin shown holds every shorter wait, since those before it are empty.
  return labels.map((label, at) => ({ label, at })).filter(({ at }) => !at || (at >= first && at <= last));
}

/**
 * @param {GroupWaits} whole
 * @param {Bins} bins
 */
function histogram({ simulated, recorded, matched }, bins) {
  const label = "Jobs by length of wait";
  const series = [{ name: "In this run", counts: simulated.bins, colour: SIMULATED }];
  if (matched && matched.jobs < simulated.jobs) {
    series.push({ name: "Of those, with a recorded wait", counts: matched.bins, colour: MATCHED });
  }
  if (recorded) series.push({ name: "Recorded", counts: recorded.bins, colour: RECORDED });
  const tallest = Math.max(...series.flatMap(({ counts }) => counts));
  const ticks = ticksBetween(0, tallest, 5, 1).values.map((value) =>
    h(".histogram-tick", { style: { bottom: along(value / tallest) } }, h("span", number(value))),
  );
  const columns = bins.map(({ label, at }) => {
    const each = series.map(({ name, counts }) => `${name}: ${plural(counts[at], "job")}`);
    const bars = series.map(({ counts, colour }) => bar(counts[at], tallest, colour));
    return h(".histogram-bin", { title: [`Wait: ${label}`, ...each].join(". ") }, bars);
  });
  const described = [label, ...columns.map(({ title }) => title)].join(". ");
  const style = { "--bar": along(0.8 / series.length) };
  const rows = bins.map(({ label, at }) => [label, ...series.map(({ counts }) => counts[at])]);
  const keys = series.map(({ name, colour }) => h("span.key", h("span.swatch", { style: { "--color": colour } }), name));
  return h(
    ".chart",
    recorded && h(".legend.histogram-keys", keys),
    h(
      ".histogram",
      { role: "img", "aria-label": described, style },
      h(".histogram-area", ticks, columns),
      h(bins.length > 4 ? ".histogram-labels.crowded" : ".histogram-labels", bins.map(({ label }) => h("span", label.replace("\u00a0", "\n")))),
    ),
    downloadButton(label, () => downloadCsv(label, ["wait", ...series.map(({ name }) => name)], rows)),
  );
}

/** @type {(count: number, tallest: number, background: string) => HTMLElement} */
const bar = (count, tallest, background) =>
  h("i", { style: { height: count ? `max(2px, ${along(count / tallest)})` : "0", background } });

/** @param {GroupWaits} whole */
function comparison({ matched, recorded }) {
  /** @type {(title: unknown, key: "mean" | "median" | "p95" | "longest") => HTMLElement} */
  const line = (title, key) =>
    h("tr", h("th", { scope: "row" }, title), [matched, recorded].map((each) => h("td.num", seconds(each?.[key]))));
  const headings = ["In this run", "Recorded"].map((title) => h("th.num", { scope: "col" }, title));
  return h(
    "table.data",
    { "aria-label": "Recorded and simulated waits" },
    h("thead", h("tr", h("th", { scope: "col" }, plural(recorded?.jobs, "job")), headings)),
    h("tbody", line("Mean", "mean"), line("Median", "median"), line(term("percentile", "p95"), "p95"), line("Longest", "longest")),
  );
}

/**
 * @param {any} view
 * @param {JobWaits} first
 * @param {Selection} selection
 * @param {Bins} bins
 */
function groupsCard({ run, signal }, first, selection, bins) {
  let waits = first;
  const chosen = () => url.get("waits_by") ?? (first.by_role.length > 1 ? "role" : "size");
  /** @type {(name: string) => (value: string) => void} */
  const set = (name) => (value) => url.set({ [name]: value, groups_page: null });
  const grouping = segmented(GROUPINGS, chosen(), set("waits_by"), "Group the waits");
  const measures = first.resources.map((value) => ({ value, label: `in ${resourceName(value)}` }));
  const measure = select(measures, first.resource, set("resource"), "Measure size in");
  const holder = h("div");
  let shown = new AbortController();

  async function produce() {
    const bySize = chosen() === "size";
    const resource = url.get("resource") ?? first.resources[0];
    if (bySize && resource !== waits.resource) {
      waits = await api.get(`runs/${run.id}/job-waits/`, { ...selection, resource }, { signal });
    }
    [grouping.value, measure.value, measure.hidden] = [chosen(), waits.resource, !bySize];
    shown.abort();
    shown = new AbortController();
    const leftOut = bySize ? 0 : waits.roles_left_out;
    return [
      groupTable(waits, bySize, bins, AbortSignal.any([signal, shown.signal])),
      leftOut > 0 && h("p.note", `This leaves out ${plural(leftOut, "role")} with fewer jobs.`),
    ];
  }

  const show = () => load(holder, produce, { signal, keep: true });
  url.watch(["waits_by", "resource"], show, signal);
  show();
  const note = `Each small chart has the bins of the one above${first.whole?.recorded ? ", and its colours" : ""}.`;
  return card({ title: "Who waited", note, actions: [measure, grouping] }, holder);
}

/**
 * @param {JobWaits} waits
 * @param {boolean} bySize
 * @param {Bins} bins
 * @param {AbortSignal} signal
 */
function groupTable({ by_role: roles, by_size: sizes, resource, whole }, bySize, bins, signal) {
  /** @param {GroupWaits} waits */
  const figures = (waits) => ({
    ...waits.simulated,
    ...{ waits, bins: waits.simulated.bins.join(" ") },
    ...{ recorded_median: waits.recorded?.median, recorded_p95: waits.recorded?.p95 },
  });
  /** @type {(most: number, row: {least: number}) => string} */
  const size = (most, { least }) => `${least < most ? `${amount(resource, least)} to ` : ""}${quantity(resource, most)}`;
  /** @param {string} role */
  const roleLink = (role) => stateLink("a", { role, jobs_page: null }, roleChip(role));
  /** @type {(key: string, title: string, minor?: boolean) => object} */
  const wait = (key, title, minor) => ({ key, title, minor, numeric: true, format: seconds });
  return table({
    label: bySize ? "Waits by size" : "Waits by role",
    rows: (bySize ? sizes : roles).map((group) => ({ ...group, ...figures(group.waits) })),
    columns: [
      bySize ? { key: "most", title: "Whole job", format: size } : { key: "role", title: "Role", format: roleLink },
      { key: "jobs", title: "Jobs", numeric: true },
      {
        ...{ key: "bins", title: "Waits, short to long", sortable: false, minor: true },
        format: (/** @type {string} */ _, /** @type {{waits: GroupWaits}} */ row) => smallHistogram(row.waits, bins),
      },
      wait("median", "Median"),
      { ...wait("p95", "p95"), term: "percentile" },
      wait("longest", "Longest", true),
      ...(whole?.recorded ? [wait("recorded_median", "Recorded median", true), wait("recorded_p95", "Recorded p95")] : []),
    ],
    ...{ pageSize: 12, search: !bySize, urlKey: "groups", signal },
  }).element;
}

/**
 * @param {GroupWaits} waits
 * @param {Bins} bins
 */
function smallHistogram({ simulated, recorded }, bins) {
  const spreads = recorded ? [simulated, recorded] : [simulated];
  const tallest = Math.max(...spreads.flatMap((spread) => spread.bins));
  const bin = (/** @type {Bins[0]} */ { label, at }) => {
    const counts = spreads.map((spread) => spread.bins[at]);
    const title = `${label}: ${plural(counts[0], "job")}${recorded ? `, ${number(counts[1])} recorded` : ""}`;
    return h("span", { title }, counts.map((count, side) => bar(count, tallest, side ? RECORDED : SIMULATED)));
  };
  const bars = bins.map(bin);
  const label = bars.map(({ title }) => title).join("; ");
  return h(".small-histogram", { role: "img", "aria-label": label }, bars);
}
