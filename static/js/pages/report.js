// The button that has a report made, and then saves it.
import { api, apiUrl } from "../ui/api.js";
import { button } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { followJob } from "../ui/jobs.js";

/** @param {{run: number} | {comparison: number}} subject */
export function reportButton(subject) {
  return button("Report…", () => askForReport(subject));
}

/** @param {{run: number} | {comparison: number}} subject */
async function askForReport(subject) {
  const remedies = h("input", { type: "checkbox", checked: true });
  const progress = h("div");
  const body = [
    h(
      "p",
      "One HTML file with the findings, the role tree, the charts and the assumptions. It opens without Offerscope or a network, and prints well.",
    ),
    "run" in subject &&
      h("label.check", remedies, "Search for remedies too, which repeats the run many times"),
    progress,
  ];
  const closed = new AbortController();
  const submit = async () => {
    const job = await api.post("reports/", { ...subject, remedies: remedies.checked });
    try {
      await followJob(progress, job, { label: "Making the report", signal: closed.signal });
    } catch (error) {
      if (closed.signal.aborted) return api.post(`reports/${job.id}/cancel/`);
      throw error;
    }
    return h("a", { href: apiUrl(`reports/${job.id}/file/`), download: "" }).click();
  };
  await formDialog({ title: "Save a report", body, confirm: "Download", submit });
  closed.abort();
}
