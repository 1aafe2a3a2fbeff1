// Unsaved edits that are not on screen: typed in another tab, or on another revision.
import { button, notice } from "../../ui/controls.js";
import { confirmDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { ago } from "../../ui/format.js";

/** @import { Drafts, StoredDraft } from "./drafts.js" */

export function confirmDiscarding() {
  return confirmDialog({
    title: "Discard your changes?",
    body: "What you typed since the last save will be gone.",
    confirm: "Discard",
    danger: true,
  });
}

/**
 * @param {Drafts} drafts
 * @param {string[]} known Texts that are on screen or saved. A draft that equals one is no news.
 * @param {(draft: StoredDraft) => unknown} open
 * @returns {HTMLElement[]}
 */
export function otherDrafts(drafts, known, open) {
  const news = drafts.others.filter(({ text }) => !known.includes(text ?? ""));
  return news.map((draft) => {
    const { base, note, at } = draft;
    const what = base ? `an unsaved edit of revision ${base}` : "another file that is not stored";
    const when = at ? `, from ${ago(new Date(at).toISOString())}` : "";
    const discard = async () => {
      if (!(await confirmDiscarding())) return;
      drafts.discard(draft);
      element.remove();
    };
    /** @type {HTMLElement} */
    const element = notice(
      "info row",
      h("span", `You also have ${what}${note && ` (${note})`}${when}.`),
      button("Open it", () => open(draft), "small"),
      button("Discard it", discard, "quiet small"),
    );
    return element;
  });
}
