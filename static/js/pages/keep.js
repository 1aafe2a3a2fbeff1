// Making a revision of a remedy or a what-if that a run has tried.
import { api } from "../ui/api.js";
import { button } from "../ui/controls.js";
import { confirmDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { scenarioUrl } from "../ui/links.js";
import { url } from "../ui/url.js";

/**
 * @typedef {object} TrialRun
 * @property {number} id
 * @property {number} scenario
 * @property {number} revision
 * @property {Record<string, unknown>} changes
 * @property {number | null} kept_as
 */

/**
 * The button that keeps a run's changes, or a link to where they were kept. Null if it has none.
 * @param {TrialRun} run
 * @returns {HTMLElement | null}
 */
export function keepButton(run) {
  if (!Object.keys(run.changes).length) return null;
  if (run.kept_as) {
    const href = scenarioUrl(run.scenario, run.kept_as);
    return h("a.button", { href }, `Kept as revision ${run.kept_as}`);
  }
  const control = button("Keep this change", () => keep(run), "primary");
  control.title = "Save it as a new revision. Until then, the scenario is as it was.";
  return control;
}

/** @param {TrialRun} run */
async function keep({ id, scenario, revision }) {
  const { revision: latest } = await api.get(`scenarios/${scenario}/`);
  const question = {
    title: `Keep it on revision ${revision}?`,
    body: `This change was tried on revision ${revision}, and the latest is ${latest}. Revision ${latest + 1} will be exactly what was tried, without the edits made since. Those stay in the history.`,
    confirm: "Keep",
  };
  if (latest !== revision && !(await confirmDialog(question))) return;
  const { number } = await api.post(`runs/${id}/keep/`);
  url.open(scenarioUrl(scenario, number, { tab: "history" }));
}
