// What an import had to assume, and the ways to put each right.
import { api, fileForm } from "../../ui/api.js";
import { button, card, field, select } from "../../ui/controls.js";
import { formDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { scenarioUrl } from "../../ui/links.js";
import { url } from "../../ui/url.js";
import { stateLink } from "../tabs.js";

const SETTLED_BY_A_FILE = new Set(["quota", "weights"]);
// These name whole lists of tasks and resources, which are too long for a dialog.
const FOR_THE_EDITOR = new Set(["demand", "placement"]);
const MOST_FIELDS_IN_A_DIALOG = 12;
const EVERY_FRAMEWORK = "frameworks[*]";

/** Edits the revision on screen, and shows the result. `body` makes the request's body. */
async function revise({ scenario, path }, route, body) {
  const saving = { base: scenario.revision, merge: "false", latest: scenario.latest };
  try {
    const { number } = await api.post(`${path}${route}/`, body(saving));
    url.open(scenarioUrl(scenario.id, number), { replace: true });
  } catch (error) {
    if (error.status === 409) error.message += " Open the latest revision, and try again there.";
    throw error;
  }
}

export function assumptionCard(view, assumptions) {
  const item = (assumption, index) => {
    const { text, confirm } = assumption;
    const drop = () => save(view, { [`assumptions[${index}]`]: null }, `Confirmed: ${text}`);
    const confirmed = confirm && button("It is true", drop, "small");
    return h(
      "li",
      h("div", h("p", text), confirm && h("p.note", "To confirm: ", confirm)),
      h(".actions", confirmed, remedy(view, assumption, index)),
    );
  };
  const note =
    "The source did not say, so the scenario assumes these. Changing or confirming one makes a new revision.";
  const actions =
    assumptions.some(({ topic }) => topic === "behavior") &&
    button("Add the master's log or metrics", () => addMasterFiles(view), "small");
  return card({ title: "Assumptions", note, actions }, h("ul.assumptions", assumptions.map(item)));
}

function remedy(view, assumption, index) {
  const { topic, fields, alternative } = assumption;
  if (alternative) {
    const { label, text, changes } = alternative;
    const all = { ...changes, [`assumptions[${index}]`]: { topic, text } };
    return button(label, () => save(view, all, text), "small");
  }
  if (SETTLED_BY_A_FILE.has(topic)) return button("Add a file", () => addQuotaFile(view), "small");
  if (fields.length && fields.length <= MOST_FIELDS_IN_A_DIALOG && !FOR_THE_EDITOR.has(topic))
    return button("Change", () => change(view, assumption, index), "small");
  return stateLink("a.button.small", { tab: "editor" }, "Edit");
}

function save(view, changes, note = "") {
  return revise(view, "revisions", (saving) => ({ ...saving, changes, note: note.slice(0, 1000) }));
}

async function change(view, { text, fields }, index) {
  const controls = fields.map(control);
  const whose = fields.some(({ path }) => path.startsWith(EVERY_FRAMEWORK))
    ? await frameworkChoice(view)
    : null;
  const narrowed = (path) =>
    whose?.value ? path.replace(EVERY_FRAMEWORK, () => `frameworks[${JSON.stringify(whose.value)}]`) : path;

  function submit() {
    const edits = controls
      .filter(({ input, shown }) => input.value !== shown)
      .map(({ path, input }) => [narrowed(path), input.value.trim()]);
    if (!edits.length) throw new Error("Nothing has changed.");
    // Explanations quote the assumption, so it has to keep up with the scenario.
    const since = edits.map(([path, value]) => `${path} is ${value || "not set"}`).join(", ");
    return save(view, {
      ...Object.fromEntries(edits.map(([path, value]) => [path, typed(value)])),
      [`assumptions[${index}].text`]: `${text} Since changed: ${since}.`,
    }, `Changed an assumption: ${since}`);
  }
  const body = [
    h("p.muted", text),
    controls.map(({ path, input }) => field(h("span.mono", path), input)),
    whose && field("For", whose),
  ];
  return formDialog({ title: "Change this assumption", body, confirm: "Save", submit });
}

function control({ path, value, varies }) {
  const shown = value == null ? "" : typeof value === "string" ? value : JSON.stringify(value);
  const input =
    typeof value === "boolean"
      ? select(["true", "false"], shown)
      : h("input.mono", { value: shown, placeholder: varies ? "varies" : "not set" });
  return { path, input, shown };
}

async function frameworkChoice({ scenario, path }) {
  const { frameworks } = await api.get(`${path}revisions/${scenario.revision}/contents/`);
  const names = frameworks.map(({ framework }) => framework);
  return select([{ value: "", label: "Every framework" }, ...names], "");
}

/** Lists and maps are typed as JSON. Anything else goes as text, which the scenario's reader reads. */
function typed(text) {
  try {
    return JSON.parse(text || "null");
  } catch {
    return text;
  }
}

function addMasterFiles(view) {
  const input = h("input", { type: "file", multiple: true, required: true });
  const body = [
    h("p", "They show how each framework behaves, and how long rounds take. Save either, and add it here:"),
    h(
      "pre.code",
      "journalctl -u mesos-master --since -1h | gzip > master.log.gz\ncurl -f http://MASTER:5050/metrics/snapshot -o metrics.json",
    ),
    field("Files", input, "Only figures are kept, never a line of the log."),
  ];
  const submit = () => revise(view, "apply", (saving) => fileForm(input.files, saving));
  return formDialog({ title: "Add the master's log or metrics", body, confirm: "Apply", submit });
}

export function addQuotaFile(view) {
  const input = h("input", { type: "file", multiple: true, required: true });
  const body = [
    h(
      "p",
      "A master's ",
      h("code", "/state"),
      " holds no quota. Save one of these, and add it here:",
    ),
    h(
      "pre.code",
      "curl -L http://MASTER:5050/roles > roles.json\ncurl -L http://MASTER:5050/quota > quota.json\ncurl -L http://MASTER:5050/weights > weights.json",
    ),
    field("Files", input, "The v1 GET_ROLES, GET_QUOTA and GET_WEIGHTS replies work too."),
  ];
  const submit = () => revise(view, "apply", (saving) => fileForm(input.files, saving));
  return formDialog({ title: "Add a roles or quota file", body, confirm: "Apply", submit });
}
