// Asks the server a question that needs the run repeated, and shows progress until it answers.
import { api, isAbort } from "../ui/api.js";
import { followJob } from "../ui/jobs.js";

/**
 * Resolves with the finished explanation. One that nobody waits for any more is cancelled.
 * `onPart` is given the explanation whenever more of its result is there.
 */
export async function inquire(element, run, question, options) {
  const { label, signal, keepRunning = false, onPart } = options;
  const job = await api.post(`runs/${run.id}/explanations/`, question, { signal });
  if (job.status === "done") return job;
  const path = `explanations/${job.id}/`;
  let [stage, following] = [job.stage, true];
  const show = (part) => following && part?.result && onPart(part);
  const onUpdate = async (update) => {
    if (update.stage === stage) return;
    stage = update.stage;
    // A part that fails to arrive is in the next one.
    show(await api.get(path, null, { signal }).catch(() => null));
  };
  if (onPart) show(job);
  try {
    await followJob(element, job, { label, signal, onUpdate: onPart && onUpdate });
  } catch (error) {
    if (isAbort(error) && !keepRunning) await api.post(`${path}leave/`);
    throw error;
  } finally {
    following = false;
  }
  return api.get(path, null, { signal });
}
