// The scenario page: what can be done with a revision, and its tabs.
import { api, apiUrl } from "../../ui/api.js";
import { button, field } from "../../ui/controls.js";
import { deleteButton } from "../../ui/deletion.js";
import { formDialog } from "../../ui/dialog.js";
import { h, pageData } from "../../ui/dom.js";
import { url } from "../../ui/url.js";
import { askHowToRun, compareRevisions, startRun } from "../start-run.js";
import { showTabs } from "../tabs.js";
import { Drafts } from "./drafts.js";
import { askingFirst, linkAskingFirst } from "./unsaved-warning.js";

const TABS = {
  cluster: { title: "Cluster", module: () => import("./cluster-tab.js") },
  editor: { title: "Editor", module: () => import("./editor-tab.js") },
  history: { title: "Revisions and runs", module: () => import("./history-tab.js") },
};

const scenario = pageData();
const { id, revision, latest } = scenario;
const path = `scenarios/${id}/`;
const drafts = new Drafts(scenario);

// Saving changes the address, so Back may lead to another revision within this same page.
addEventListener("popstate", () => url.number("revision", latest) === revision || location.reload());

function fork() {
  const name = h("input", {
    value: `${scenario.name.slice(0, 190)} (fork)`,
    required: true,
    maxlength: 200,
  });
  const submit = async () =>
    url.open((await api.post(`${path}fork/`, { revision, name: name.value })).url);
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
      submit: () => url.set({ tab: "editor" }),
    });
  }
  const submit = () => compareRevisions(id, before.valueAsNumber, after.valueAsNumber);
  const body = [
    h(".form-row", field("Revision before", before), field("Revision after", after)),
    h("p.note", "Both are run on the same seeds. You can also ", others, "."),
  ];
  return formDialog({ title: "Compare two revisions", body, confirm: "Compare", submit });
}

const action = (label, verb, act, style) =>
  button(label, askingFirst(drafts, verb, revision, act), style);
const link = (label, href) => linkAskingFirst(drafts, revision, h("a.button", { href }, label));
document.getElementById("scenario-actions").append(
  action("Run", "Run", () => startRun({ scenario: id, revision }), "primary"),
  action("Run with…", "Run", () => askHowToRun({ scenario: id, revision })),
  action("Compare", "Compare", compare),
  link("Size", `/sweeps/new/?scenario=${id}&revision=${revision}&find=least`),
  link("Sweep", `/sweeps/new/?scenario=${id}&revision=${revision}`),
  action("Fork", "Fork", fork),
  link("Download", apiUrl(`${path}download/`, { revision })),
  deleteButton({ path, what: "this scenario", then: "/scenarios/" }),
);

const viewFor = (signal) => ({ scenario, path, drafts, signal });
showTabs(document.getElementById("scenario"), {
  label: "Views of this scenario",
  tabs: TABS,
  viewFor,
});
