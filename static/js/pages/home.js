// Home: drop files, run an example, or return to a recent run.
import { api, fileForm } from "../ui/api.js";
import { dropZone, notice, whenClicked } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { errorMessage, loadingState } from "../ui/states.js";
import { url } from "../ui/url.js";
import { runTable } from "./run-table.js";
import { traceOptionsForm } from "./trace-options.js";
import { offerEditor } from "./scenario/faulty-file.js";

const outcome = h(".stack.close", { "aria-live": "polite", hidden: true });
const traceOptions = traceOptionsForm();

async function upload(files) {
  const what = files.length === 1 ? files[0].name : plural(files.length, "file");
  fill(outcome, loadingState(`Reading ${what}`)).hidden = false;
  try {
    const options = Object.fromEntries(new FormData(traceOptions));
    const { created, problems } = await api.post("uploads/", fileForm(files, options), {
      progress: outcome,
      label: `Reading ${what}`,
    });
    const links = created.map(({ kind, name, url: href }) =>
      h("li", `${kind}: `, h("a", { href }, name)),
    );
    const refused =
      problems.length > 0 &&
      notice(
        "bad",
        h("strong", "Not stored"),
        problems.map((text) => h("p", text)),
      );
    fill(outcome, notice("good", h("strong", "Stored"), h("ul", links)), refused);
    // A master's report comes with its scenario, and links to it.
    const pages = created.length - (created[0].kind === "master report" && created[1]?.kind === "scenario");
    if (pages === 1 && !refused) url.open(created[0].url);
  } catch (error) {
    fill(outcome, notice("bad", h("strong", "Nothing was stored."), errorMessage(error)));
    await offerEditor(outcome, files, error);
  }
}

async function runExample({ example, ...place }) {
  const run = await api.post(`examples/${example}/run/`);
  const query = new URLSearchParams(Object.entries(place).filter(([, value]) => value));
  url.open(`/runs/${run.id}/?${query}`);
}

const zone = dropZone({
  title: "Drop files here, or choose them",
  hint: "A scenario, Mesos dumps (/state, /roles, /quota), a master's log or metrics, a workload trace, a profile or a benchmark log. Files of one cluster are merged.",
  onFiles: upload,
});
const options = h(
  "details.fold.small",
  h("summary", "Options for workload traces, to set before dropping"),
  traceOptions,
);
fill(document.getElementById("upload"), zone, outcome, options);

// A drop that misses the zone would otherwise make the browser leave the page to show the file.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (event.defaultPrevented || !event.dataTransfer.files.length) return;
  event.preventDefault();
  upload([...event.dataTransfer.files]);
});

for (const tile of document.querySelectorAll("[data-example]")) {
  whenClicked(tile, () => runExample(tile.dataset));
}
const recent = { label: "Recent runs", pageSize: 6, search: false, params: { background: false } };
document.getElementById("recent-runs")?.append(runTable(recent).element);
