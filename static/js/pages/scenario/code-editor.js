// Ace, set up for YAML, with each problem marked on its line.
import { loadScript, staticUrl } from "../../ui/assets.js";

const ACE = "django_ace/ace";

export async function codeEditor(element, { text, onChange, onSave, signal }) {
  await loadScript(`${ACE}/ace.js`);
  signal.throwIfAborted();
  ace.config.set("basePath", staticUrl(ACE));
  const editor = ace.edit(element, {
    value: text,
    mode: "ace/mode/yaml",
    useWorker: false,
    tabSize: 2,
    useSoftTabs: true,
    wrap: true,
    showPrintMargin: false,
    showFoldWidgets: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Scenario text",
  });
  const { session } = editor;
  let markers = [];
  editor.renderer.setScrollMargin(8, 8);
  editor.commands.addCommand({
    name: "save",
    bindKey: { win: "Ctrl-S", mac: "Command-S" },
    exec: onSave,
  });
  session.on("change", onChange);
  signal.addEventListener("abort", () => editor.destroy());

  return {
    get text() {
      return session.getValue();
    },
    /** Unlike loading a new document, this can be undone. */
    replace: (next) => editor.setValue(next, -1),
    get line() {
      return editor.getCursorPosition().row + 1;
    },
    /** Tints these lines, which stay tinted as the text around them is edited. */
    highlight(lines) {
      for (const line of lines) {
        const range = new ace.Range(line - 1, 0, line - 1, 1);
        range.start = session.doc.createAnchor(range.start);
        range.end = session.doc.createAnchor(range.end);
        session.addMarker(range, "problem-line info", "fullLine");
      }
    },
    goTo(line) {
      editor.gotoLine(line, 0);
      editor.focus();
    },
    mark(problems) {
      const placed = problems.filter(({ line }) => line);
      markers.forEach((marker) => session.removeMarker(marker));
      markers = placed.map(({ line, tone }) =>
        session.addMarker(
          new ace.Range(line - 1, 0, line - 1, Infinity),
          `problem-line ${tone}`,
          "fullLine",
        ),
      );
      session.setAnnotations(
        placed.map(({ line, message, tone }) => ({
          row: line - 1,
          text: message,
          type: tone === "bad" ? "error" : "warning",
        })),
      );
    },
  };
}
