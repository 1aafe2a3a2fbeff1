// The editor for a dropped file that has errors, and so is not a stored scenario yet.
import { api } from "../../ui/api.js";
import { answer, button, card, notice } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { emptyState, errorMessage, load } from "../../ui/states.js";
import { url } from "../../ui/url.js";
import { startRun } from "../start-run.js";
import { checkedEditor } from "./checked-editor.js";
import { Drafts } from "./drafts.js";
import { confirmDiscarding, otherDrafts } from "./other-drafts.js";

/** @import { StoredDraft } from "./drafts.js" */

const root = /** @type {HTMLElement} */ (document.getElementById("scenario"));
const drafts = new Drafts();

/** @param {StoredDraft | null} draft */
function show(draft) {
  drafts.hold(draft);
  const home = h("a.button", { href: "/" }, "Drop a file on Home");
  if (!draft) fill(root, card({}, emptyState("No file is waiting to be corrected", home)));
  else load(root, (/** @type {AbortSignal} */ signal) => edit(draft, signal));
}

/**
 * @param {StoredDraft} draft Its note is the file's name.
 * @param {AbortSignal} signal
 */
async function edit(draft, signal) {
  const sentence = answer();
  const news = h("div", { role: "status", hidden: true });
  const text = draft.text ?? "";
  let isSaving = false;

  /** @param {boolean} andRun */
  async function store(andRun) {
    if (isSaving) return;
    isSaving = news.hidden = true;
    const sent = editor.code.text;
    try {
      const scenario = await api.post("scenarios/", { text: sent });
      // What was typed meanwhile becomes an edit of the stored scenario.
      const typed = { text: editor.code.text, note: "", shown: 1, base: 1, latest: 1 };
      if (typed.text !== sent) new Drafts({ ...scenario, latest: 1 }).keep(typed);
      drafts.discard();
      history.replaceState(null, "", scenario.url);
      const open = () => url.open(scenario.url, { replace: true });
      if (andRun) await startRun({ scenario: scenario.id, revision: 1 }).catch(open);
      else open();
    } catch (error) {
      if (!editor.showRefusal(/** @type {{}} */ (error))) {
        const heading = h("strong", "Not saved. Your text is still here.");
        fill(news, notice("bad", heading, errorMessage(error))).hidden = false;
      }
    }
    isSaving = false;
  }

  async function discard() {
    if (!(await confirmDiscarding())) return;
    drafts.discard();
    url.open("/", { replace: true });
  }

  const save = button("Save", () => store(false), "primary");
  const actions = [save, button("Save and run", () => store(true)), button("Discard", discard, "quiet")];
  const holder = card({}, h(".toolbar", h("strong.clip", draft.note), actions));
  fill(root, sentence, news, otherDrafts(drafts, [text], show), holder);
  const editor = await checkedEditor(holder, {
    text,
    signal,
    onChange: () => drafts.keep({ ...draft, text: editor.code.text }),
    onChecked: () => fill(sentence, editor.errorSentence() || "Save it to make it a scenario."),
    onSave: () => save.click(),
  });
  await editor.check();
}

show(drafts.current);
