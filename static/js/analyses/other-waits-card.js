// Where to look when nothing is waiting in this round: the stretches in which someone did wait.
import { api } from "../ui/api.js";
import { card } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @typedef {{kind: string, text: string, url: string, framework: string | null}} Finding */

/**
 * @param {{id: number}} run
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLElement | null>} Null if no framework starved in the whole run.
 */
export async function otherWaitsCard(run, signal) {
  /** @type {{findings: Finding[]}} */
  const { findings } = await api.get(`runs/${run.id}/findings/`, null, { signal });
  const rows = findings
    .filter(({ kind, framework }) => kind === "starved" && framework)
    .map(({ text, url, framework }) =>
      h("li", h("p", text), h("a.button.small", { href: url }, `Why did ${framework} wait?`)),
    );
  return rows.length ? card({ title: "Who did wait in this run" }, h("ul.remedies", rows)) : null;
}
