// Every master report, and the way to make one.
import { clipped } from "../ui/controls.js";
import { ago } from "../ui/format.js";
import { table } from "../ui/table.js";
import { masterDropZone } from "./upload.js";

/** @type {(name: string, row: {url: string}) => HTMLElement} */
const link = (name, row) => clipped(name, row.url);
const COLUMNS = [
  { key: "name", title: "Files", format: link },
  { key: "headline", title: "What they show", sortable: false },
  { key: "created", title: "Imported", numeric: true, minor: true, format: ago },
];

const hint = "Rotated and gzipped files go together, in any order. Other programs' lines are skipped.";
document
  .getElementById("upload")
  ?.append(...masterDropZone({ title: "Drop a master's log or metrics here", hint }));
const reports = { label: "Reports", source: "masters/", columns: COLUMNS, urlKey: "masters" };
document.getElementById("masters")?.append(table(reports).element);
