// What one viewer shows, kept in the URL. A prefix lets several viewers share a page.
import { url } from "../ui/url.js";

export const VIEWS = ["top-down", "bottom-up", "callers", "callees"];
export const needsFunction = (view) => view === "callers" || view === "callees";

export function viewerState(prefix, signal) {
  const state = {
    prefix,
    signal,
    get: (name) => url.get(prefix + name),
    watch: (names, listener) =>
      url.watch(
        names.map((name) => prefix + name),
        listener,
        signal,
      ),

    set(values, history) {
      const entries = Object.entries(values).map(([name, value]) => [prefix + name, value]);
      url.set(Object.fromEntries(entries), history);
    },

    /** The value in the URL if it is one of `choices`, or else the first of them. */
    choice: (name, choices) => choices.find((choice) => choice === state.get(name)) ?? choices[0],

    get view() {
      const view = state.choice("view", VIEWS);
      return needsFunction(view) && !state.get("of") ? VIEWS[0] : view;
    },

    showView(view, key = state.get("fn")) {
      const about = needsFunction(view) ? { of: key, fn: key } : { of: null };
      state.set({ view: view === VIEWS[0] ? null : view, ...about, zoom: null, row: null });
    },

    /** From outside the flamegraph, where a view of one function's callers follows the choice. */
    select(key) {
      if (needsFunction(state.view)) state.showView(state.view, key);
      else state.set({ fn: key });
    },
  };
  return state;
}
