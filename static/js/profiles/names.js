// Functions' names, as people read them.
import { h } from "../ui/dom.js";
import { shortened } from "../ui/text.js";

const LONGEST_IN_SENTENCE = 60;
const PLACE = / \(([^()]+\.\w+|<[\w .]+>)(:\d+)*\)$/;

/** "Sorter.order (allocator/engine/sorter.py)" gives the function and its file. */
export function splitName(name) {
  const place = name.length < 2000 && PLACE.exec(name);
  return place ? [name.slice(0, place.index), place[0].slice(2, -1)] : [name, ""];
}

/** The short name leads, since a narrow column would cut a C++ or Java name before it. */
export function functionLabel({ name, short }) {
  const [symbol, file] = splitName(name);
  const rest = file || (short !== symbol && !symbol.startsWith("<") && symbol);
  const text = h(
    "span.clip",
    { dir: "auto" },
    h("span.mono", short),
    rest && h("span.muted", ` ${rest}`),
  );
  return h("span.function-label", { title: name }, text);
}

export const nameInSentence = (fn) => h("bdi", shortened(fn.short, LONGEST_IN_SENTENCE));
