// The differential flamegraph of two runs, which are profiled first if the user asks.
import { mountDiff } from "../profiles/diff.js";
import { findProfile, makeProfile } from "../profiles/run-profile.js";
import { button, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { followJob } from "../ui/jobs.js";
import { emptyState, load, loadingState } from "../ui/states.js";

export function profilesSection({ before, after }) {
  const holder = h("div");

  async function compare(signal) {
    const progress = card({}, loadingState());
    fill(holder, progress);
    const profileOf = async (run) =>
      (await makeProfile(progress, run.id, {}, { label: `Profiling run ${run.id}`, signal })).id;
    const viewer = h("div");
    mountDiff(viewer, { before: await profileOf(before), after: await profileOf(after), signal });
    return viewer;
  }

  async function offer(signal) {
    for (const run of [before, after])
      await followJob(holder, run.id, { label: `Run ${run.id}`, signal });
    const found = await Promise.all([before, after].map((run) => findProfile(run.id, {}, signal)));
    if (found.every(({ profile, job }) => profile || job)) return compare(signal);
    const start = button("Profile both runs", () => load(holder, compare), "primary");
    const how =
      "A worker runs each again under a sampler, and draws the difference as a flamegraph.";
    return card({}, emptyState("Not profiled yet", how, start));
  }

  load(holder, offer);
  return h("section.stack", h("h2", "Where the time moved"), holder);
}
