// Starting a run, at once or after asking how, or the runs of a comparison.
import { api } from "../ui/api.js";
import { field, select } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { url } from "../ui/url.js";

export async function startRun(options) {
  const run = await api.post("runs/", options);
  url.open(`/runs/${run.id}/`);
}

export async function startComparison(options) {
  const comparison = await api.post("comparisons/", options);
  url.open(comparison.url);
}

export const compareRevisions = (scenario, before, after) =>
  startComparison({ scenario, before, after });

export function askHowToRun({ scenario, revision, changes, seed, engine = "fast" }) {
  const seedInput = h("input", {
    inputmode: "numeric",
    pattern: "\\s*[0-9]+\\s*",
    title: "A whole number, 0 or more",
    value: seed,
    placeholder: "the scenario's own",
  });
  const engineInput = select(["fast", "literal"], engine);
  const profileInput = h("input", { type: "checkbox" });
  const body = [
    field(
      "Seed",
      seedInput,
      "The same seed gives the same run. Another shuffles the agents differently.",
    ),
    field(
      "Engine",
      engineInput,
      "Both make the same offers. The literal one recomputes everything, and is far slower.",
    ),
    h("label.check", profileInput, "Profile it too, for the flamegraph and the call graph"),
  ];
  const submit = () =>
    startRun({
      scenario,
      revision,
      changes,
      seed: seedInput.value.trim() || undefined,
      engine: engineInput.value,
      profile: profileInput.checked,
    });
  return formDialog({ title: `Run revision ${revision}`, body, confirm: "Run", submit });
}
