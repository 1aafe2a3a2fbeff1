// Pasting or uploading a Mesos benchmark log, and the list of those already imported.
import { api, fileForm } from "../ui/api.js";
import { button, card, clipped, dropZone, field, notice } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { ago } from "../ui/format.js";
import { errorMessage } from "../ui/states.js";
import { table } from "../ui/table.js";
import { url } from "../ui/url.js";

const EXAMPLE = `Before:
round 0 allocate() took 3.18secs to make 10000 offers
After:
round 0 allocate() took 1.06secs to make 10000 offers`;

const COLUMNS = [
  { key: "name", title: "Log", format: (name, row) => clipped(name, row.url) },
  { key: "finding", title: "What it shows", sortable: false },
  { key: "timings", title: "Timings", numeric: true, minor: true },
  { key: "created", title: "Imported", numeric: true, minor: true, format: ago },
];

export function logsCard() {
  const text = h("textarea", { placeholder: EXAMPLE, spellcheck: "false" });
  const name = h("input", { type: "text", maxlength: 200, placeholder: "Pasted log" });
  const problems = h("div", { role: "alert", hidden: true });

  async function send(body) {
    try {
      url.open((await api.post("benchmark-logs/", body)).url);
    } catch (error) {
      fill(problems, notice("bad", errorMessage(error))).hidden = false;
    }
  }

  const read = button(
    "Read the log",
    () => send({ name: name.value, text: text.value }),
    "primary",
  );
  const paste = h(
    ".stack.log-form",
    field("Paste a log", text),
    h(".form-row", field("Name", name), read),
  );
  const drop = dropZone({
    title: "Or drop a log here",
    hint: "Two files, such as before.txt and after.txt, are compared with each other.",
    onFiles: (files) => send(fileForm(files)),
  });
  const imported = table({
    label: "Logs",
    source: "benchmark-logs/",
    columns: COLUMNS,
    urlKey: "logs",
    pageSize: 10,
    empty: "No log has been imported yet.",
  });
  const note =
    "The output of Mesos's own benchmarks, straight from a review, a ticket or a terminal. You get its Before and After side by side, with a ratio for each round.";
  return card(
    { title: "Mesos benchmark logs", note },
    h(".columns.wide-left.level", paste, drop),
    problems,
    imported.element,
  );
}
