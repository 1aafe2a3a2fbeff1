// Waiting for a comparison, a benchmark or a case study to finish.
import { api, isAbort } from "../ui/api.js";
import { fill } from "../ui/dom.js";
import { followJob } from "../ui/jobs.js";
import { failedState } from "../ui/states.js";

/** The job at `path`, once it is done. If it fails or is cancelled, `element` offers a retry. */
export async function finished(element, path, job, options) {
  while (job.status !== "done") {
    try {
      await followJob(element, job, options);
      job = await api.get(path, null, options);
    } catch (error) {
      if (isAbort(error) || !["failed", "cancelled"].includes(error.code)) throw error;
      await new Promise((retry) => fill(element, failedState(error, retry)));
      job = await api.post(`${path}retry/`);
    }
  }
  return job;
}
