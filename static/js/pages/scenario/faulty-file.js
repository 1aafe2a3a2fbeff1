// A dropped scenario with errors goes to the editor, where they can be corrected.
import { api, fileForm } from "../../ui/api.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { url } from "../../ui/url.js";
import { Drafts } from "./drafts.js";

// It gets to the editor through the browser's storage, which holds about five million characters.
const LARGEST_FILE = 2 ** 22;

/**
 * Opens a lone file at once. One of several gets a button, since the others' errors are on screen.
 * @param {HTMLElement} outcome Where the upload's errors are shown.
 * @param {File[]} files
 * @param {{problems?: {file: string | null}[]}} error
 */
export async function offerEditor(outcome, files, { problems = [] }) {
  const blamed = new Set(problems.map(({ file }) => file));
  const faulty = files.filter(({ name, size }) => blamed.has(name) && size <= LARGEST_FILE);
  if (!faulty.length) return;
  const { file, text } = await api.post("scenarios/read/", fileForm(faulty)).catch(() => ({}));
  if (!text) return;
  const open = () => {
    const drafts = new Drafts();
    drafts.hold(drafts.all.find((draft) => draft.text === text) ?? null);
    if (drafts.keep({ text, note: file, shown: 0, base: 0, latest: 0 })) url.open("/scenarios/new/");
    else drafts.discard();
  };
  if (files.length === 1) open();
  else outcome.append(h(".actions", button(`Correct ${file} in the editor`, open)));
}
