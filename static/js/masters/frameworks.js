// What each framework did, worst first.
import { badge, card, clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { seconds } from "../ui/format.js";
import { table } from "../ui/table.js";

/** @type {(name: string, row: {id: string}) => HTMLElement} */
const named = (name, { id }) => Object.assign(clipped(name), { title: `${name}\n${id}` });
/** @param {string} concerns */
const badges = (concerns) =>
  h(".concerns", concerns && concerns.split(", ").map((text) => badge(text, "warn")));
/** @type {(key: string, title: string, minor?: boolean) => object} */
const count = (key, title, minor) => ({ key, title, minor, numeric: true });
/** @type {(key: string, title: string) => object} */
const time = (key, title) => ({ key, title, numeric: true, minor: true, format: seconds });

const COLUMNS = [
  { key: "framework", title: "Framework", format: named },
  { key: "concerns", title: "Concern", minor: true, format: badges },
  count("offers", "Offers"),
  count("accepts", "Accepts", true),
  count("declines", "Declines"),
  count("revives", "Revives"),
  time("revive_every_seconds", "Revives every"),
  time("refuse_seconds", "Refuses for"),
  time("hold_seconds", "Holds for"),
  {
    key: "suppressed",
    title: "Suppressed",
    minor: true,
    format: (/** @type {string | null} */ roles) => clipped(roles ?? "–"),
  },
];

/**
 * @param {number} report
 * @param {"log" | "metrics"} countedIn
 * @returns {HTMLElement}
 */
export function frameworksCard(report, countedIn) {
  const period = countedIn === "log" ? "over the log" : "since the master started";
  const note = `Counts are ${period}. Refusals, and the time from an offer to its answer, are medians. A dash stands for what the files cannot tell.`;
  const { element } = table({
    label: "Frameworks",
    source: `masters/${report}/frameworks/`,
    columns: COLUMNS,
    pageSize: 10,
    urlKey: "frameworks",
    empty: "The files name no framework.",
  });
  return card({ title: "Frameworks, worst first", note }, element);
}
