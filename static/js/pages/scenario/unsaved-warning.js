// Whatever uses a saved revision asks first while the editor holds other text.
import { confirmDialog } from "../../ui/dialog.js";

/** @import { Drafts } from "./drafts.js" */

/**
 * @param {string} verb
 * @param {number} revision
 * @returns {Promise<boolean>}
 */
function confirm(verb, revision) {
  return confirmDialog({
    title: `${verb} revision ${revision}?`,
    body: "The editor holds changes that are not saved. They stay there, and this will not include them.",
    confirm: verb,
  });
}

/**
 * @param {Drafts} drafts
 * @param {string} verb What `action` does with the revision, such as "Run".
 * @param {number} revision
 * @param {() => unknown} action
 * @returns {() => Promise<void>}
 */
export function askingFirst(drafts, verb, revision, action) {
  return async () => {
    if (!drafts.hasEdits || (await confirm(verb, revision))) await action();
  };
}

/**
 * @param {Drafts} drafts
 * @param {number} revision
 * @param {HTMLAnchorElement} link Its text is a verb.
 */
export function linkAskingFirst(drafts, revision, link) {
  link.addEventListener("click", async (event) => {
    if (!drafts.hasEdits) return;
    event.preventDefault();
    if (await confirm(link.text, revision)) location.assign(link.href);
  });
  return link;
}
