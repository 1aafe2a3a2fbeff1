// All that is not allocated in the cluster, split by cause.
import { card } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { downloadButton, downloadCsv } from "../ui/download.js";
import { amount } from "../ui/format.js";
import { causeChip, splitBar } from "./causes.js";

export function idleCard({ result, causes }) {
  const resources = Object.entries(result.idle);
  const note =
    "All that is not allocated at the end of this round, whichever framework waits for it.";
  const rows = resources.flatMap(([name, parts]) =>
    Object.entries(parts).map((part) => [name, ...part]),
  );
  const save = downloadButton("Idle capacity", () =>
    downloadCsv("Idle capacity", ["resource", "cause", "amount"], rows),
  );
  return card(
    { title: "Idle capacity", note, actions: rows.length > 0 && save },
    h("p", result.idle_sentence),
    rows.length > 0 &&
      h(
        "dl.idle",
        resources.map(([name, parts]) => resourceRow(name, parts, causes)),
      ),
  );
}

function resourceRow(name, parts, causes) {
  const total = Object.values(parts).reduce((sum, part) => sum + part, 0);
  const legend = Object.entries(parts).map(([cause, part]) =>
    h("span", causeChip(cause, causes), " ", h("strong", amount(name, part))),
  );
  const describe = (cause, part) => `${causes[cause].label}: ${amount(name, part)}`;
  const bar = splitBar(parts, causes, describe);
  return h(
    "div",
    h("dt", h("strong", amount(name, total)), " ", name),
    h("dd", bar, h(".legend", legend)),
  );
}
