// The drop zone for a master's log, its metrics and its dumps.
import { api, fileForm } from "../ui/api.js";
import { dropZone, notice } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { errorMessage, loadingState } from "../ui/states.js";
import { url } from "../ui/url.js";

/**
 * @param {{title: string, hint: string, master?: number}} options `master` is the report to add to.
 * @returns {HTMLElement[]}
 */
export function masterDropZone({ title, hint, master }) {
  const outcome = h(".stack.close", { "aria-live": "polite", hidden: true });

  /** @param {File[]} files */
  async function upload(files) {
    const label = "Reading the files";
    fill(outcome, loadingState(label)).hidden = false;
    try {
      const body = fileForm(files, { master });
      const { created, problems } = await api.post("uploads/", body, { progress: outcome, label });
      if (problems.length) throw new Error(problems.join("\n"));
      url.open(created[0].url);
    } catch (error) {
      fill(outcome, notice("bad", errorMessage(error)));
    }
  }
  return [dropZone({ title, hint, onFiles: upload }), outcome];
}
