// How benchmarks, their sizes and their verdicts are put into words.
import { badge } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { list, number, percent, plural } from "../ui/format.js";
import { explained } from "../ui/terms.js";

export const VERDICT_TONES = { faster: "good", slower: "bad" };
const PARTS = ["agents", "frameworks", "roles", "resources"];
const STAGES = {
  rounds: "Rounds",
  total: "All four operations",
  "add agents": "Adding agents",
  "add frameworks": "Adding frameworks",
  "other calls": "Other calls",
};

export const strong = (text) => h("strong", text);
export const times = (ratio) =>
  ratio == null ? "–" : `${number(ratio, ratio < 0.1 ? 4 : undefined)}×`;
export const interval = ({ low, high }) => (low == null ? "–" : `${times(low)} to ${times(high)}`);
export const exponent = (value) => (value == null ? "–" : value.toFixed(2));
export const spread = (value) => percent(value);
export const stageName = (stage) => STAGES[stage] ?? `“${stage}”`;
export const parts = (size) => PARTS.filter((part) => part in size);

const counts = (size) => parts(size).map((part) => plural(size[part], part.slice(0, -1)));
const sizeText = (size) => counts(size).join(", ");
export const sizeInSentence = (size) => list(counts(size));

export function setupText({ size, engine }) {
  return "resources" in size ? sizeText(size) : `${sizeText(size)} · ${engine} engine`;
}

/** What a run took turns with. */
export function otherSide({ versus, engine, size }) {
  if (versus.engine !== engine) return `the ${versus.engine} engine`;
  return sizeText(versus.size) === sizeText(size) ? "itself" : sizeText(versus.size);
}

export function machineText({ version, hardware }) {
  return `Offerscope ${version} on ${hardware.python}, ${hardware.processor} (${hardware.host})`;
}

/** "2.1× faster", "1.3× slower" or "no clear change". */
export function changeText({ verdict, ratio }) {
  return verdict in VERDICT_TONES ? `${times(Math.max(ratio, 1 / ratio))} ${verdict}` : verdict;
}

export const changeBadge = (change) => badge(changeText(change), VERDICT_TONES[change.verdict]);

export const exponentTerm = (text = "exponent") =>
  explained(
    text,
    "The k in time = c × size^k, fitted to the three largest sizes. At 1, twice the size takes twice as long; at 2, four times as long.",
  );

export const intervalTerm = () =>
  explained(
    "99% interval",
    "The true ratio lies in this range, unless the timings were very unlucky. If it holds 1, there may be no change.",
  );

export const spreadTerm = () =>
  explained(
    "Spread",
    "How far the middle half of the repeats lie apart, as a share of their median.",
  );
