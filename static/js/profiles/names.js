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

/** Without a Java package, or a C++ return type, template arguments and parameters. */
export function shortName(name) {
  let short = splitName(name)[0];
  const builtIn = /^<(?:built-in method |method ')([\w.]+)(?:' of '([\w.]+)')?/.exec(short);
  if (builtIn) return [builtIn[2], builtIn[1].replace("builtins.", "")].filter(Boolean).join(".");
  if (/^[\w$]+(\/[\w$]+)+[:;]/.test(short))
    return short.replace(/^.*\/|_\[j\]$/g, "").replace(/[:;]+\.?/, ".");
  if (!short.includes("::") || /operator ?[<>]|^</.test(short)) return short;
  const operator = short.includes("::operator()") ? "::operator()" : "";
  for (let pass = 0; pass < 6; pass++) short = short.replace(/<[^<>]*>/g, "");
  const words = short
    .replaceAll("(anonymous namespace)::", "")
    .replace(/(::operator)?\(.*/, operator)
    .split(" ");
  return words.findLast((word) => word.includes("::")) ?? words.at(-1);
}

/** The short name leads, since a narrow column would cut a C++ or Java name before it. */
export function functionLabel(name) {
  const [symbol, file] = splitName(name);
  const short = shortName(name);
  const rest = file || (short !== symbol && !symbol.startsWith("<") && symbol);
  const text = h(
    "span.clip",
    { dir: "auto" },
    h("span.mono", short),
    rest && h("span.muted", ` ${rest}`),
  );
  return h("span.function-label", { title: name }, text);
}

export const nameInSentence = (name) => h("bdi", shortened(shortName(name), LONGEST_IN_SENTENCE));
