// The Compare page before there is a comparison: pick two runs, or open an earlier one.
import { startComparison } from "../pages/start-run.js";
import { clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { onSubmit } from "../ui/form.js";
import { ago } from "../ui/format.js";
import { statusBadge } from "../ui/jobs.js";
import { table } from "../ui/table.js";

const form = document.getElementById("choose-runs");
const compare = () => startComparison(Object.fromEntries(new FormData(form)));
form?.after(onSubmit(form, form.querySelector("button"), compare));

const side = (run) => [
  clipped(run.scenario_name),
  h("span.muted.small", `Run ${run.id} · revision ${run.revision}`),
  run.changes_in_words && h(".muted.small", clipped(run.changes_in_words)),
];
const earlier = table({
  label: "Comparisons",
  source: "comparisons/",
  columns: [
    {
      key: "id",
      title: "Comparison",
      sortable: false,
      format: (id, row) => h("a", { href: row.url }, row.sentence || `Comparison ${id}`),
    },
    { key: "before", title: "Before", sortable: false, format: side },
    { key: "after", title: "After", sortable: false, format: side },
    { key: "status", title: "Status", sortable: false, format: (status) => statusBadge(status) },
    {
      key: "created",
      title: "Made",
      numeric: true,
      sortable: false,
      format: (created) => ago(created),
    },
  ],
  urlKey: "list",
  empty:
    "None yet. Applying a remedy on a run's Why tab makes one, and so does changing a weight or quota in its role tree.",
});
document.getElementById("earlier").append(earlier.element);
