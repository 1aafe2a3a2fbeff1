// The scenario page: what can be done with a revision, and its tabs.
import { api, apiUrl } from "../../ui/api.js";
import { button, field } from "../../ui/controls.js";
import { deleteAfterAsking } from "../../ui/deletion.js";
import { confirmDialog, formDialog } from "../../ui/dialog.js";
import { h, pageData } from "../../ui/dom.js";
import { askHowToRun, compareRevisions, startRun } from "../start-run.js";
import { showTabs } from "../tabs.js";
import { Draft } from "./draft.js";

const TABS = {
  cluster: { title: "Cluster", module: () => import("./cluster-tab.js") },
  editor: { title: "Editor", module: () => import("./editor-tab.js") },
  history: { title: "Revisions and runs", module: () => import("./history-tab.js") },
};

const scenario = pageData();
const { id, revision, latest } = scenario;
const path = `scenarios/${id}/`;
const draft = new Draft(scenario);

async function run() {
  const body =
    "The editor holds changes that are not saved. They stay there, and this run will not include them.";
  if (
    draft.saved &&
    !(await confirmDialog({ title: `Run revision ${revision}?`, body, confirm: "Run" }))
  )
    return;
  await startRun({ scenario: id, revision });
}

function fork() {
  const name = h("input", {
    value: `${scenario.name.slice(0, 190)} (fork)`,
    required: true,
    maxlength: 200,
  });
  const submit = async () =>
    location.assign((await api.post(`${path}fork/`, { revision, name: name.value })).url);
  const body = field(
    "Name",
    name,
    `A new scenario that starts from revision ${revision}, with revisions and runs of its own.`,
  );
  return formDialog({ title: "Fork this scenario", body, confirm: "Fork", submit });
}

function compare() {
  const pick = (value) =>
    h("input", { type: "number", min: 1, max: latest, value, required: true });
  const [before, after] = [pick(Math.max(1, revision - 1)), pick(Math.max(2, revision))];
  const others = h("a", { href: "/compare/" }, "compare any two runs");
  if (latest === 1) {
    const body = h(
      "p",
      "There is only one revision so far. Change something in the editor and press Save and compare, or ",
      others,
      ".",
    );
    return formDialog({
      title: "Compare a what-if",
      body,
      confirm: "Open the editor",
      submit: () => location.assign("?tab=editor"),
    });
  }
  const submit = () => compareRevisions(id, before.valueAsNumber, after.valueAsNumber);
  const body = [
    h(".form-row", field("Revision before", before), field("Revision after", after)),
    h("p.note", "Both are run on the same seeds. You can also ", others, "."),
  ];
  return formDialog({ title: "Compare two revisions", body, confirm: "Compare", submit });
}

document.getElementById("scenario-actions").append(
  button("Run", run, "primary"),
  button("Run with…", () => askHowToRun({ scenario: id, revision })),
  button("Compare", compare),
  h("a.button", { href: `/sweeps/new/?scenario=${id}` }, "Sweep"),
  button("Fork", fork),
  h("a.button", { href: apiUrl(`${path}download/`, { revision }) }, "Download"),
  button(
    "Delete",
    () => deleteAfterAsking({ path, what: "this scenario", then: "/scenarios/" }),
    "quiet",
  ),
);

const viewFor = (signal) => ({ scenario, path, draft, signal });
showTabs(document.getElementById("scenario"), {
  label: "Views of this scenario",
  tabs: TABS,
  viewFor,
});
