// What the embeddable viewers share: their styles and their state.
import { loadStyles } from "../ui/assets.js";
import { h } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { load } from "../ui/states.js";
import { viewerState } from "./state.js";

/** Fills `element` with what `build(state)` gives, and again when a key in `rebuildOn` changes. */
export function mountViewer(element, { prefix = "", signal, label, rebuildOn = [] }, build) {
  const produce = async (showing) => {
    await loadStyles("css/profiles.css");
    return h(".stack", await build(viewerState(prefix, showing)));
  };
  const show = (keep) => load(element, produce, { label, signal, keep });
  viewerState(prefix, signal).watch(rebuildOn, () => keepingFocus(element, () => show(true)));
  show(false);
}
