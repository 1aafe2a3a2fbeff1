// Editing a revision's text. What is saved is what is on screen, and what was typed is never lost.
import { api, apiUrl } from "../../ui/api.js";
import { answer, button, card, notice } from "../../ui/controls.js";
import { confirmDialog } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { bytes, plural } from "../../ui/format.js";
import { emptyState, errorMessage, load } from "../../ui/states.js";
import { url } from "../../ui/url.js";
import { compareRevisions, startRun } from "../start-run.js";
import { checkedEditor, LARGE_TEXT } from "./checked-editor.js";
import { confirmDiscarding, otherDrafts } from "./other-drafts.js";

const CONFLICT_MARKER = /^<{7}/;

export async function mount(root, view) {
  if (view.scenario.size <= LARGE_TEXT || view.drafts.current) return new Editing(view).open(root);
  const open = () => load(root, async () => new Editing(view).open(root), { signal: view.signal });
  const advice =
    "It may be easier to download it, change it in your own editor, and drop it on the home page.";
  const question = emptyState(
    `This scenario is about ${bytes(view.scenario.size)} of text`,
    advice,
    button("Open it here", open),
  );
  fill(root, card({}, question));
}

class Editing {
  constructor(view) {
    Object.assign(this, view);
    this.sentence = answer();
    this.news = h("div", { role: "status", hidden: true });
    this.note = h("input", {
      placeholder: "What changed? (optional)",
      "aria-label": "Note for this revision",
      maxlength: 1000,
      size: 30,
      oninput: () => this.changed(),
    });
  }

  /** Opens the revision, or a draft of it. The fields of a draft are described in drafts.js. */
  async open(root, draft = this.drafts.current) {
    const { id, revision, latest } = this.scenario;
    this.shown = revision;
    this.base = draft?.base ?? revision;
    this.latest = draft?.text == null ? latest : draft.latest;
    if (draft?.text == null) this.base = revision;
    this.original = await this.textOf(this.base);
    this.drafts.hold(draft);
    this.note.value = draft?.note ?? "";
    const text = draft?.text ?? this.original;

    const saveThen = (label, next, style) => button(label, () => this.save(next), style);
    const save = saveThen("Save", () => this.showSaved(), "primary");
    this.mergeButton = button("Merge with the latest", () => this.merge());
    this.buttons = [
      save,
      saveThen("Save and run", (saved) => startRun({ scenario: id, revision: saved })),
      saveThen("Save and compare", (saved, base) => compareRevisions(id, base, saved)),
      this.mergeButton,
      button("Discard", () => this.discard(root), "quiet"),
    ];
    const schema = h("a.small.push", { href: apiUrl("scenarios/schema/") }, "JSON Schema");
    const holder = card({}, h(".toolbar", this.note, this.buttons, schema));
    const others = otherDrafts(this.drafts, [text, this.original], (other) => this.reopen(root, other));
    fill(root, this.sentence, this.news, others, holder);

    this.closing = new AbortController();
    this.editor = await checkedEditor(holder, {
      text,
      signal: AbortSignal.any([this.signal, this.closing.signal]),
      onChange: () => this.changed(),
      onChecked: () => this.showState(),
      onSave: () => save.click(),
    });
    this.code = this.editor.code;
    if (this.edited) this.tell("info", `Your unsaved edit of revision ${this.base} is back.`);
    this.showState();
    if (url.number("line")) this.code.goTo(url.number("line"));
    await this.editor.check();
  }

  reopen(root, draft) {
    this.closing.abort();
    this.news.hidden = true;
    return this.open(root, draft);
  }

  textOf(revision) {
    return api.get(`${this.path}download/`, { revision }, { signal: this.signal });
  }

  get edited() {
    return this.code.text !== this.original;
  }

  changed() {
    const { shown, base, latest, edited } = this;
    const draft = { text: edited ? this.code.text : null, note: this.note.value };
    if (edited || draft.note) this.drafts.keep({ ...draft, shown, base, latest });
    else this.drafts.discard();
    this.showState();
  }

  showState() {
    const { base, edited } = this;
    const latest = Math.max(this.latest, this.scenario.latest);
    this.buttons.forEach((each) => (each.disabled = !edited));
    this.mergeButton.hidden = base >= latest;
    const state = edited
      ? ["You have ", h("strong", "unsaved changes"), ` to revision ${base}. `]
      : `This is revision ${base}. `;
    const consequence =
      base < latest
        ? `Saving stores exactly this text, without what changed up to revision ${latest}.`
        : edited
          ? "They are kept in this browser until you save or discard them."
          : "Saving makes a new one, and earlier runs keep theirs.";
    fill(this.sentence, this.editor.errorSentence() || [state, consequence]);
  }

  tell(tone, ...content) {
    fill(this.news, notice(tone, content)).hidden = false;
  }

  /** `next` gets the new revision's number and its base's, and leaves the page. */
  async save(next) {
    if (this.isSaving) return;
    this.isSaving = true;
    this.news.hidden = true;
    const { base, latest } = this;
    const edit = { base, latest, merge: false, text: this.code.text, note: this.note.value };
    try {
      const { number } = await api.post(`${this.path}revisions/`, edit);
      this.continueFrom(number, edit);
      await Promise.resolve(next(number, base)).catch((error) => this.showStranded(error));
    } catch (error) {
      if (error.status === 409) this.showConflict(error, next);
      else if (!this.editor.showRefusal(error))
        this.tell("bad", h("strong", "Not saved. Your text is still here."), errorMessage(error));
    }
    this.isSaving = false;
  }

  /** Whatever was typed during the save, or is typed before the page goes, edits the new revision. */
  continueFrom(revision, { text, note }) {
    this.shown = this.base = this.latest = revision;
    this.original = text;
    if (this.note.value === note) this.note.value = "";
    this.changed();
    url.set({ revision, line: null }, { replace: true });
  }

  showSaved() {
    const line = this.code.line > 1 ? this.code.line : null;
    url.open(url.href({ line }), { replace: true });
  }

  async showStranded(error) {
    const title = `Saved as revision ${this.base}, but not run`;
    await confirmDialog({ title, body: errorMessage(error) });
    this.showSaved();
  }

  showConflict({ message, details }, next) {
    const overrule = () => {
      this.latest = details.latest;
      return this.save(next);
    };
    const fork = async () => {
      const { text } = this.code;
      const copy = await api.post(`${this.path}fork/`, { revision: this.base, text });
      if (text === this.code.text) this.drafts.discard();
      url.open(copy.url);
    };
    const choices = h(
      ".actions",
      button("Show both edits", () => this.merge(), "small"),
      button("Save mine as it is", overrule, "small"),
      button("Save mine as a fork", fork, "small"),
    );
    this.tell("warn", h("strong", "Not saved yet. Neither edit is lost."), h("p", message), choices);
  }

  /** Puts the merge in the editor, where it can be read, corrected or undone before it is saved. */
  async merge() {
    const mine = this.code.text;
    const merged = await api.post(`${this.path}merge/`, { base: this.base, text: mine });
    const original = await this.textOf(merged.latest);
    if (mine !== this.code.text) return this.merge();
    this.original = original;
    this.base = this.latest = merged.latest;
    this.code.replace(merged.text);

    const lines = merged.text.split("\n");
    const known = new Set(mine.split("\n"));
    const brought = lines.flatMap((line, index) => (known.has(line) ? [] : [index + 1]));
    this.code.highlight(brought.slice(0, 1000));
    this.code.goTo(lines.findIndex((line) => CONFLICT_MARKER.test(line)) + 1 || (brought[0] ?? 1));
    const advice = merged.conflicts
      ? `Both changed ${plural(merged.conflicts, "place")}. Keep what you want between the markers, remove the markers, and save.`
      : "The lines that came from it are tinted. Look them over, and save.";
    this.tell("info", h("strong", `Merged with revision ${merged.latest}, and not saved. `), advice);
  }

  async discard(root) {
    if (!(await confirmDiscarding())) return;
    this.drafts.discard();
    await this.reopen(root, null);
  }
}
