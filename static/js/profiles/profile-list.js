// The stored profiles as a table, and the way to add one.
import { api, fileForm } from "../ui/api.js";
import { clipped, dropZone, field } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { ago, number } from "../ui/format.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { cost } from "./figures.js";

const NONE = "No profiles yet. Drop a file, or open the Profile tab of a run.";

/** `action(row)` gives the last cell. A narrow table keeps only the name and the total. */
export function profileTable({ action, narrow = false, ...options }) {
  const withEvent = (text, { event, format }) =>
    clipped(event && format !== "sampled" ? `${event} · ${text}` : text);
  const name = narrow ? withEvent : (text, row) => clipped(text, row.page);
  const details = [
    {
      key: "event",
      title: "Event",
      format: (event) => h("span.clip.event", { title: event }, event || "–"),
    },
    {
      key: "format",
      title: "Source",
      format: (format) => (format === "sampled" ? "Offerscope" : format.replace(" ", "\u00a0")),
    },
    { key: "samples", title: "Samples", numeric: true, format: (count) => number(count) },
    { key: "created", title: "Added", numeric: true, format: ago },
  ];
  const columns = [
    { key: "name", title: "Name", format: name },
    ...(narrow ? [] : details.map((column) => ({ ...column, minor: true }))),
    {
      key: "total",
      title: "Total",
      numeric: true,
      sortable: false,
      format: (total, row) => cost(total, row.unit),
    },
    { key: "id", numeric: true, format: (id, row) => action(row), minor: !narrow },
  ];
  const list = table({
    label: "Profiles",
    source: "profiles/",
    sort: "-created",
    empty: NONE,
    columns,
    ...options,
  });
  list.element.classList.add("profile-table");
  return list;
}

/** For a report copied out of a ticket. Gives the reply to the upload, or null if cancelled. */
export function pasteProfile() {
  const name = h("input", { value: "Pasted profile", required: true, maxlength: 200 });
  const text = h("textarea.mono", {
    rows: 12,
    required: true,
    wrap: "off",
    spellcheck: "false",
    autofocus: true,
  });
  const submit = () =>
    api.post("profiles/", fileForm([new File([text.value], name.value.replaceAll("/", " "))]));
  return formDialog({
    title: "Paste a profile",
    body: [field("Text", text), field("Name", name)],
    confirm: "Open",
    submit,
  });
}

/** `onStored` gets the reply to the upload. */
export function profileDrop(title, onStored) {
  const status = h("div");
  const onFiles = (files) => {
    const upload = async (signal) => {
      onStored(await api.post("profiles/", fileForm(files), { signal }), files);
      return "";
    };
    load(status, upload, { label: "Reading" });
  };
  const hint =
    "Folded stacks, speedscope JSON, or the text of perf script or perf report, gzipped or not.";
  return h("div", dropZone({ title, hint, onFiles }), status);
}
