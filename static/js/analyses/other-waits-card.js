// Where to look when nothing is waiting in this round: the stretches in which someone did wait.
import { api } from "../ui/api.js";
import { card } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { number, seconds } from "../ui/format.js";

/**
 * @typedef {{kind: string, text: string, url: string, framework: string | null}} Finding
 * @typedef {{framework: string, job: number, wait: number, round: number}} LongWait
 * @typedef {{run: number, result: {longest_waits?: LongWait[]}}} Explanation
 */

/**
 * @param {Explanation} explanation
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLElement | null>} Null if nobody waited long in the whole run.
 */
export async function otherWaitsCard({ run, result }, signal) {
  const rows = result.longest_waits?.map(jobRow) ?? (await starvedRows(run, signal));
  return rows.length ? card({ title: "Who did wait in this run" }, h("ul.remedies", rows)) : null;
}

/** @param {string} text @param {string} href @param {string} link */
const row = (text, href, link) => h("li", h("p", text), h("a.button.small", { href }, link));

/** @param {LongWait} longest */
function jobRow({ framework, job, wait, round }) {
  const query = new URLSearchParams({ tab: "why", framework, why_job: `${job}`, round: `${round}` });
  const text = `Job ${number(job)} of ${framework} waited ${seconds(wait)}.`;
  return row(text, `?${query}`, `Why did job ${number(job)} wait?`);
}

/** @param {number} run @param {AbortSignal} signal */
async function starvedRows(run, signal) {
  /** @type {{findings: Finding[]}} */
  const { findings } = await api.get(`runs/${run}/findings/`, null, { signal });
  return findings
    .filter(({ kind, framework }) => kind === "starved" && framework)
    .map(({ text, url, framework }) => row(text, url, `Why did ${framework} wait?`));
}
