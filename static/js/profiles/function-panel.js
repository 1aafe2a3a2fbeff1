// The selected function: its costs, who calls it, what it calls, and its source if it is ours.
import { api } from "../ui/api.js";
import { button, stats } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { number, plural } from "../ui/format.js";
import { emptyState, load } from "../ui/states.js";
import { cost, selfTerm, share, totalTerm } from "./figures.js";
import { splitName } from "./names.js";

export function functionPanel(profile, state, hottest) {
  const panel = h("section.card.function-panel", { "aria-label": "Selected function" });
  const produce = async (signal) => {
    const key = state.get("fn") ?? hottest;
    const reply =
      key &&
      (await api.get(`profiles/${profile.id}/functions/${encodeURIComponent(key)}/`, null, {
        signal,
      }));
    if (!reply?.function)
      return emptyState(
        "Not in this profile",
        "The function that was selected does not appear here. Pick another.",
      );
    return describe(reply.function, profile, state);
  };
  const show = () =>
    keepingFocus(panel, () => load(panel, produce, { signal: state.signal, keep: true }));
  state.watch(["fn"], show);
  show();
  return panel;
}

function describe(fn, profile, state) {
  const [symbol, file] = splitName(fn.name);
  const place = fn.source ? `${fn.source.file}, line ${fn.source.line}` : file || fn.package;
  const note = [!state.get("fn") && "The function with the most self cost", place]
    .filter(Boolean)
    .join(" · ");
  const figure = (label, value) => ({
    label,
    value: cost(value, profile.unit),
    hint: share(value, profile),
  });
  const calls = fn.counted && {
    label: "Calls",
    value: number(fn.counted.calls),
    hint: fn.counted.recursive > 0 && `${number(fn.counted.recursive)} recursive`,
  };
  return [
    h("div", h("h2.mono", symbol), h("p.note", note)),
    stats([figure(selfTerm(), fn.self), figure(totalTerm(), fn.total), calls]),
    h(
      ".columns",
      ["callers", "callees"].map((side) => neighbours(fn, side, profile, state)),
    ),
    fn.source && sourceListing(fn.source),
  ];
}

function neighbours(fn, side, profile, state) {
  const { count, dearest } = fn[side];
  const row = (other) => {
    const name = h(
      "button.clip.mono",
      { type: "button", title: other.name, onclick: () => state.select(other.key) },
      other.short,
    );
    return h(
      "li",
      name,
      h(
        "span.num.muted",
        other.calls ? `${number(other.calls)}×` : cost(other.total, profile.unit, { bare: true }),
      ),
    );
  };
  const showFlames = () => {
    state.showView(side, fn.key);
    document.querySelector(".flame")?.closest(".card").scrollIntoView({ block: "nearest" });
  };
  const flames = count > 0 && fn.total > 0 && button("Flamegraph", showFlames, "small");
  if (flames) flames.ariaLabel = `Flamegraph of its ${side}`;
  const more =
    count > dearest.length && h("li.muted", `and ${plural(count - dearest.length, "other")}`);
  const heading = h(".row", h("h3", side === "callers" ? "Callers" : "Callees"), flames);
  return h(
    ".neighbours",
    heading,
    h("ul", count ? [dearest.map(row), more] : h("li.muted", "None")),
  );
}

function sourceListing({ text, line }) {
  const lines = text.split("\n").map((content) => h("span", `${content}\n`));
  return h(
    "pre.code.source",
    {
      tabindex: 0,
      role: "region",
      "aria-label": "Source",
      style: { "counter-reset": `line ${line - 1}` },
    },
    lines,
  );
}
