// The editor with a scenario's errors and warnings under it, checked as they are typed.
import { api } from "../../ui/api.js";
import { badge } from "../../ui/controls.js";
import { debounce, fill, h } from "../../ui/dom.js";
import { plural } from "../../ui/format.js";
import { codeEditor } from "./code-editor.js";

/** A larger text is checked on saving rather than while typing. */
export const LARGE_TEXT = 2 ** 19;

/**
 * @typedef {{message: string, line: number | null, field: string | null}} Problem
 * @typedef {{problems: Problem[], warnings?: Problem[]}} Review
 * @typedef {Awaited<ReturnType<typeof checkedEditor>>} CheckedEditor
 */

/**
 * @param {HTMLElement} holder The editor and the list of problems are added to it.
 * @param {object} options
 * @param {string} options.text
 * @param {AbortSignal} options.signal
 * @param {() => void} options.onChange
 * @param {() => void} options.onChecked
 * @param {() => void} options.onSave
 */
export async function checkedEditor(holder, { text, signal, onChange, onChecked, onSave }) {
  const area = h(".editor");
  const list = h("ul.problems", { "aria-label": "Problems", tabindex: 0, hidden: true });
  holder.append(area, list);
  let errors = 0;
  let checking = new AbortController();
  const checkSoon = debounce(check, 450);
  const changed = () => {
    onChange();
    checkSoon();
  };
  const code = await codeEditor(area, { text, signal, onChange: changed, onSave });

  async function check() {
    if (signal.aborted) return;
    checking.abort();
    checking = new AbortController();
    const options = { signal: AbortSignal.any([signal, checking.signal]), readOnly: true };
    const { text } = code;
    // Saving checks again and reports, so a text that cannot be checked here has no known problems.
    const review =
      text.length <= LARGE_TEXT &&
      (await api.post("scenarios/validate/", { text }, options).catch(() => null));
    if (!options.signal.aborted && text === code.text) show(review || { problems: [] });
  }

  /** @param {Review} review */
  function show({ problems, warnings = [] }) {
    const all = [
      ...problems.map((each) => ({ ...each, tone: "bad" })),
      ...warnings.map((each) => ({ ...each, tone: "warn" })),
    ];
    errors = problems.length;
    code.mark(all);
    fill(list, all.map(item)).hidden = !all.length;
    onChecked();
  }

  /** @param {Problem & {tone: string}} problem */
  function item({ line, field, message, tone }) {
    const kind = tone === "bad" ? "error" : "warning";
    const props = { type: "button", onclick: () => code.goTo(line) };
    const place = line ? h(`button.badge.${tone}`, props, `${kind}, line ${line}`) : badge(kind, tone);
    return h("li", place, h("span", field && [h("code", field), " "], message));
  }

  return {
    code,
    check,
    /** The sentence that counts the errors, or false if none is known. */
    errorSentence: () =>
      errors > 0 && [h("strong", plural(errors, "error")), " must be fixed before this can be saved."],
    /**
     * Shows a refused save's problems, and goes to the first. False if none has a line.
     * @param {{problems?: Problem[]}} error
     */
    showRefusal({ problems = [] }) {
      const line = problems.find((each) => each.line)?.line;
      if (!line) return false;
      show({ problems });
      code.goTo(line);
      return true;
    },
  };
}
