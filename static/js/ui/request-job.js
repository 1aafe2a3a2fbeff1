// Follows a large request, which the server answers with a job, until its reply is ready.
import { api, isAbort } from "./api.js";
import { h } from "./dom.js";
import { followJob } from "./jobs.js";

/**
 * @typedef {object} RequestOptions
 * @property {AbortSignal} [signal]
 * @property {HTMLElement} [progress] Where to show progress. By default, in a corner of the page.
 * @property {string} [label] What is being done, as in "Reading state.json".
 * @property {boolean} [readOnly] Whether `signal` also stops the work. A save should go on.
 */

/**
 * @param {{id: number}} job
 * @param {RequestOptions} options
 * @returns {Promise<void>} Rejects if the job fails or is cancelled.
 */
export async function followRequest(job, { signal, progress, label = "Working", readOnly }) {
  const floating = h(".notice.request-progress");
  // Nothing outside an open dialog can be clicked.
  const corner = document.querySelector("dialog[open]") ?? document.querySelector(".toasts");
  if (!progress) (corner ?? document.body).append(floating);
  try {
    await followJob(progress ?? floating, job, { label, signal });
  } catch (error) {
    if (isAbort(error) && readOnly) api.post(`jobs/${job.id}/cancel/`).catch(() => {});
    throw error;
  } finally {
    floating.remove();
  }
}
