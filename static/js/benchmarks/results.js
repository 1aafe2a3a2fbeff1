// The cards that show one result, a verdict between two, or a growth curve.
import { answer, card, notice, stats } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { bytes, list, number, plural, seconds } from "../ui/format.js";
import { table } from "../ui/table.js";
import { capitalised } from "../ui/text.js";
import { curveChart, roundsChart } from "./charts.js";
import {
  changeBadge,
  changeText,
  exponent,
  exponentTerm,
  interval,
  intervalTerm,
  sizeInSentence,
  spread,
  spreadTerm,
  stageName,
  strong,
  times,
} from "./wording.js";

const isWorkload = (result) => result.headline === "rounds";
const growing = ({ axis, alongside }) => list([axis, ...alongside]);
const time = (key, title) => ({ key, title, numeric: true, format: seconds });
const plainTable = (label, rows, columns) => table({ label, rows, columns, search: false }).element;

export function resultAnswer(result, ...more) {
  const [size, taken] = [`With ${sizeInSentence(result.size)}, `, strong(seconds(result.median))];
  if (!isWorkload(result))
    return answer(size, "one each of the four operations takes ", taken, ". ", more);
  const each = [
    ": ",
    strong(seconds(result.seconds_per_offer)),
    result.offers === 1 ? " for the one offer" : ` for each of ${number(result.offers)} offers`,
  ];
  return answer(
    size,
    "the rounds take ",
    taken,
    result.offers ? each : " and make no offers",
    ". ",
    more,
  );
}

export function resultCards(result) {
  const figures = stats([
    {
      label: isWorkload(result) ? "Rounds" : "Four operations",
      value: seconds(result.median),
      hint: `median of ${result.repeats}`,
    },
    {
      label: spreadTerm(),
      value: spread(result.spread),
      hint: `${seconds(result.min)} to ${seconds(result.max)}`,
    },
    isWorkload(result) && {
      label: "Cost per offer",
      value: seconds(result.seconds_per_offer),
      hint: plural(result.offers, "offer"),
    },
    { label: "Peak memory", value: bytes(result.peak_memory_bytes), hint: "Python objects" },
  ]);
  const columns = [
    time("median", "Median"),
    { key: "spread", title: spreadTerm(), sortable: false, numeric: true, format: spread },
    { ...time("min", "Least"), minor: true },
    { ...time("max", "Most"), minor: true },
  ];
  const stages = plainTable("Stages", result.stages, [
    { key: "name", title: isWorkload(result) ? "Stage" : "Operation" },
    ...columns,
  ]);
  const stagesCard = card({ title: isWorkload(result) ? "Each stage" : "Each operation" }, stages);
  if (!isWorkload(result)) return [card({}, figures), stagesCard];
  return [
    card({}, figures),
    h(".columns.level", stagesCard, card({ title: "Each round" }, roundsChart({ Median: result }))),
  ];
}

export function verdictAnswer(comparison, baseline) {
  const { stage, stages, verdict, ratio, low, high } = comparison;
  const whole = stage === "total" && stages.some((each) => each.stage === "rounds");
  const opening = [
    `${whole ? "All calls together" : stageName(stage)}: `,
    strong(changeText(comparison)),
  ];
  const bounds = verdict === "faster" ? { low: 1 / high, high: 1 / low } : comparison;
  const range = low != null && ` (99% interval: ${interval(bounds)})`;
  const against =
    verdict === "no clear change"
      ? ` against ${baseline}, at ${times(ratio)} the time`
      : ` than ${baseline}`;
  return answer(opening, against, range, ".");
}

export function verdictCards({ comparison, baseline, result }) {
  const engines = [baseline, result].map(({ engine }) => `${capitalised(engine)} engine`);
  const [before, after] = engines[0] === engines[1] ? ["Before", "After"] : engines;
  const rule = comparison.interleaved
    ? "The repeats took turns and are compared in pairs. A change counts if its interval excludes 1 and it is over 5%."
    : "These ran at different times. A change counts if its interval excludes 1 and it is over 15%.";
  const note = `Times are medians, as on a run's own page. A ratio is of all the repeats, brought to one pace of the machine, so it can differ from the ratio of the medians. ${rule}`;
  const median = (side, stage) => side.stages.find(({ name }) => name === stage).median;
  const rows = comparison.stages.map((row) => ({
    ...row,
    before: median(baseline, row.stage),
    after: median(result, row.stage),
  }));
  const stages = plainTable("Verdicts", rows, [
    { key: "stage", title: "Stage" },
    time("before", before),
    time("after", after),
    { key: "ratio", title: "Ratio", numeric: true, minor: true, format: times },
    {
      key: "low",
      title: intervalTerm(),
      minor: true,
      sortable: false,
      numeric: true,
      format: (_, row) => interval(row),
    },
    { key: "verdict", title: "Verdict", format: (_, row) => changeBadge(row) },
  ]);
  return [
    comparison.notes.length > 0 && notice("info", comparison.notes.join(" ")),
    card({ title: "Stage by stage", note }, stages),
    isWorkload(result) &&
      card({ title: "Round by round" }, roundsChart({ [before]: baseline, [after]: result })),
  ];
}

export function growthAnswer(growth) {
  const fitted = growth.curves.find((curve) => curve.name === growth.headline).exponent;
  const doubled = `: twice as many take ${times(2 ** fitted)} the time.`;
  return answer(
    `${stageName(growth.headline)} grow with ${growing(growth)} at an `,
    exponentTerm(),
    " of ",
    strong(exponent(fitted)),
    doubled,
  );
}

export function growthCard(growth, heading = {}) {
  const label = `Growth of ${growth.benchmark}`;
  const rows = growth.curves.map((curve) => ({
    name: curve.name,
    smallest: curve.seconds[0],
    largest: curve.seconds.at(-1),
    exponent: curve.exponent,
  }));
  const exponents = plainTable(label, rows, [
    { key: "name", title: "Stage" },
    time("smallest", `At ${number(growth.sizes[0])}`),
    time("largest", `At ${number(growth.sizes.at(-1))}`),
    { key: "exponent", title: "Exponent", numeric: true, format: exponent },
  ]);
  const note = [
    "Both axes are logarithmic, so a line's slope is its ",
    exponentTerm(),
    ". The smaller sizes are brought to the pace that the machine kept for the largest.",
  ];
  return card(
    { title: `Growth with ${growing(growth)}`, note, ...heading },
    h(".columns.wide-left", h("div", curveChart({ label, ...growth })), exponents),
  );
}
