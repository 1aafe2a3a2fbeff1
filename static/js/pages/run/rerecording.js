// An older run kept nothing of single jobs or agents, so the tabs that show them run it again.
import { api } from "../../ui/api.js";
import { button, card, notice } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { followJob } from "../../ui/jobs.js";
import { startRun } from "../start-run.js";

/**
 * Resolves once the run's jobs and agents can be read, showing progress in `root` until then.
 * @param {HTMLElement} root
 * @param {{run: any, signal: AbortSignal}} view
 * @returns {Promise<HTMLElement | null>} A warning to show, if the rerun went differently.
 */
export async function detailedRecording(root, { run, signal }) {
  if (run.has_agents) return null;
  const path = `runs/${run.id}/rerecording/`;
  let job = await api.post(path, {}, { signal });
  if (job.status !== "done") {
    const progress = h("div");
    const why = "An earlier Offerscope stored this run without its jobs and agents.";
    fill(root, card({}, progress, h("p.note", `${why} This is needed only once.`)));
    await followJob(progress, job, { label: "Running it again", signal }).finally(() => fill(root));
    job = await api.get(path, null, { signal });
  }
  if (!job.differs) return null;
  const { scenario, revision, changes, seed, engine } = run;
  const again = () => startRun({ scenario, revision, changes, seed, engine });
  return notice(
    "warn",
    h(
      "p",
      "Running this again gave other offers than it did then, because Offerscope has changed. ",
      "This tab shows the rerun, and may disagree with the others.",
    ),
    h(".actions", button("Start a new run", again, "small")),
  );
}
