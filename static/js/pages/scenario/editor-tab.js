// Editing a scenario's text. Whatever goes wrong, what was typed stays in the editor.
import { api, apiUrl } from "../../ui/api.js";
import { answer, badge, button, card, notice } from "../../ui/controls.js";
import { confirmDialog } from "../../ui/dialog.js";
import { debounce, fill, h } from "../../ui/dom.js";
import { bytes, plural } from "../../ui/format.js";
import { emptyState, errorMessage, load } from "../../ui/states.js";
import { url } from "../../ui/url.js";
import { compareRevisions, startRun } from "../start-run.js";
import { codeEditor } from "./code-editor.js";

// A larger text opens on request, and is checked on saving rather than while typing.
const LARGE_TEXT = 2 ** 19;
const CONFLICT_MARKER = /^<{7}/;

export async function mount(root, view) {
  if (view.scenario.size <= LARGE_TEXT || view.draft.saved) return new Editing(view).open(root);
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
    this.base = this.draft.saved?.base ?? this.scenario.revision;
    this.sentence = answer();
    this.news = h("div", { role: "status", hidden: true });
    this.problems = h("ul.problems", { "aria-label": "Problems", tabindex: 0, hidden: true });
    this.note = h("input", {
      placeholder: "What changed? (optional)",
      "aria-label": "Note for this revision",
      maxlength: 1000,
      size: 30,
    });
    this.checkSoon = debounce(() => this.check(), 450);
  }

  async open(root) {
    const { signal } = this;
    this.original = await this.textOf(this.base);
    const area = h(".editor");
    const save = button("Save", () => this.attempt(() => this.saveAndShow()), "primary");
    this.saving = [
      save,
      button("Save and run", () => this.attempt(() => this.saveAndRun())),
      button("Save and compare", () => this.attempt(() => this.saveAndCompare())),
      button("Discard", () => this.discard(), "quiet"),
    ];
    const schema = h("a.small.push", { href: apiUrl("scenarios/schema/") }, "JSON Schema");
    fill(
      root,
      this.sentence,
      this.news,
      card({}, h(".toolbar", this.note, this.saving, schema), area, this.problems),
    );
    const text = this.draft.saved?.text ?? this.original;
    this.editor = await codeEditor(area, {
      text,
      signal,
      onChange: () => this.changed(),
      onSave: () => save.click(),
    });
    if (this.draft.saved) this.tell("info", `Your unsaved edit of revision ${this.base} is back.`);
    this.showState();
    if (url.number("line")) this.editor.goTo(url.number("line"));
    await this.check();
  }

  textOf(revision) {
    return api.get(`${this.path}download/`, { revision }, { signal: this.signal });
  }

  get edited() {
    return this.editor.text !== this.original;
  }

  changed() {
    if (this.edited) this.draft.keep(this.editor.text, this.base);
    else this.draft.discard();
    this.showState();
    this.checkSoon();
  }

  showState() {
    this.saving.forEach((each) => (each.disabled = !this.edited));
    const errors = this.errorCount > 0 && [
      h("strong", plural(this.errorCount, "error")),
      " must be fixed before this can be saved.",
    ];
    const unsaved = this.edited && [
      "You have ",
      h("strong", "unsaved changes"),
      ". They are kept in this browser until you save or discard them.",
    ];
    fill(
      this.sentence,
      errors ||
        unsaved ||
        `This is revision ${this.base}. Saving makes a new one, and earlier runs keep theirs.`,
    );
  }

  async check() {
    const { text } = this.editor;
    if (this.signal.aborted || text.length > LARGE_TEXT) return;
    // Saving checks again and reports, so a check that fails here needs no message of its own.
    const review = await api
      .post("scenarios/validate/", { text }, { signal: this.signal })
      .catch(() => null);
    if (review && !this.signal.aborted && text === this.editor.text) this.showProblems(review);
  }

  showProblems({ problems, warnings = [] }) {
    const all = [
      ...problems.map((each) => ({ ...each, tone: "bad" })),
      ...warnings.map((each) => ({ ...each, tone: "warn" })),
    ];
    const item = ({ line, field, message, tone }) => {
      const kind = tone === "bad" ? "error" : "warning";
      const place = line
        ? h(
            `button.badge.${tone}`,
            { type: "button", onclick: () => this.editor.goTo(line) },
            `${kind}, line ${line}`,
          )
        : badge(kind, tone);
      return h("li", place, h("span", field && [h("code", field), " "], message));
    };
    this.errorCount = problems.length;
    this.editor.mark(all);
    fill(this.problems, all.map(item)).hidden = !all.length;
    this.showState();
  }

  tell(tone, ...content) {
    fill(this.news, notice(tone, content)).hidden = false;
  }

  async attempt(action) {
    this.news.hidden = true;
    try {
      await action();
    } catch (error) {
      if (error.status === 409 && error.details.text) return this.showConflict(error);
      if (error.problems?.length) this.showProblems(error);
      const firstLine = error.problems?.find(({ line }) => line)?.line;
      if (firstLine) this.editor.goTo(firstLine);
      else
        this.tell("bad", h("strong", "Not saved. Your text is still here."), errorMessage(error));
    }
  }

  async save() {
    const revision = await api.post(`${this.path}revisions/`, {
      base: this.base,
      text: this.editor.text,
      note: this.note.value,
    });
    this.draft.discard();
    return revision;
  }

  async saveAndShow() {
    const { merged } = await this.save();
    location.assign(`${location.pathname}?tab=${merged ? "history" : "editor"}`);
  }

  async saveAndRun() {
    await startRun({ scenario: this.scenario.id, revision: (await this.save()).number });
  }

  async saveAndCompare() {
    const { number, merged } = await this.save();
    // After a merge, the revision just before this one is the text without this edit alone.
    await compareRevisions(this.scenario.id, merged ? number - 1 : this.base, number);
  }

  showConflict({ message, details: { latest, text } }) {
    const merge = async () => {
      this.original = await this.textOf(latest);
      this.base = latest;
      this.editor.replace(text);
      this.editor.goTo(text.split("\n").findIndex((line) => CONFLICT_MARKER.test(line)) + 1);
      this.tell("info", "Keep what you want between the markers, remove the markers, and save.");
    };
    const fork = async () => {
      const copy = await api.post(`${this.path}fork/`, {
        revision: this.base,
        text: this.editor.text,
      });
      this.draft.discard();
      location.assign(copy.url);
    };
    const choices = h(
      ".actions",
      button("Show both edits", merge, "small"),
      button("Save mine as a fork", fork, "small"),
    );
    this.tell(
      "warn",
      h("strong", "Someone else saved first. Neither edit is lost."),
      h("p", message),
      choices,
    );
  }

  async discard() {
    const sure = await confirmDialog({
      title: "Discard your changes?",
      body: "What you typed since the last save will be gone.",
      confirm: "Discard",
      danger: true,
    });
    if (!sure) return;
    this.draft.discard();
    location.reload();
  }
}
