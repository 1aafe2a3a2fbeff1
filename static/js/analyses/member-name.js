// An agent's or a framework's name in a table.
import { clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";

const LONG_AND_NUMBERED = /^(.{12,})(-\d+)$/;

/** The members of a group differ only in their numbers, so a long name is cut before its number. */
export function memberName(name) {
  const [, stem, number] = name.match(LONG_AND_NUMBERED) ?? [];
  if (!stem) return clipped(name);
  return h("span.clip.numbered", { title: name, dir: "auto" }, h("span.clip", stem), number);
}
