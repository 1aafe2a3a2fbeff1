// What the chart shows: which figure, over which fields, with the others held at which values.
import { field, segmented, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { capitalised } from "../ui/text.js";
import { url } from "../ui/url.js";
import { valueText } from "./grid.js";

const MOST_LINES = 8;
const CLUSTER = "";

export const viewKeys = (axes) => ["x", "y", "chart", ...axes.map((_, place) => `hold${place}`)];

/** A field that is not drawn is held where the address says, or else at the best setting. */
export function readView({ axes, target }, best) {
  const varied = [...axes.keys()].filter((place) => axes[place].values.length > 1);
  const among = (name, places) => places.find((n) => String(n) === url.get(name)) ?? places[0];
  const x = among("x", varied) ?? 0;
  const others = varied.filter((place) => place !== x);
  const y = among("y", others) ?? null;
  const held = others
    .filter((place) => place !== y)
    .map((place) => {
      const values = [best?.places[place] ?? 0, ...axes[place].values.keys()];
      return { place, value: among(`hold${place}`, values) };
    });
  const lineable = y != null && axes[y].values.length <= MOST_LINES;
  // A search tries other values on each line, which would leave a heat map mostly empty.
  const chart = url.get("chart") ?? (target ? "lines" : "heat");
  const heat = y != null && !(lineable && chart === "lines");
  const words = !axes[x].values.some((value) => /^-?[\d.]/.test(valueText(value)));
  return { x, y, varied, held, lineable, heat, words };
}

export function viewChoices(axes, { x, y, varied, held, lineable, heat, words }) {
  const choose = (label, key, options, value) =>
    field(
      label,
      select(options, String(value), (chosen) => url.set({ [key]: chosen })),
    );
  const fields = (places) => places.map((n) => ({ value: String(n), label: axes[n].field }));
  const values = (axis) => axis.values.map((v, n) => ({ value: String(n), label: valueText(v) }));
  const kinds = [
    { value: "heat", label: "Heat map" },
    { value: "lines", label: words ? "Bars" : "Lines" },
  ];
  return [
    y != null && choose("Across", "x", fields(varied), x),
    held.length > 0 && choose("Against", "y", fields(varied.filter((n) => n !== x)), y),
    held.map(({ place, value }) =>
      choose(axes[place].field, `hold${place}`, values(axes[place]), value),
    ),
    lineable && segmented(kinds, heat ? "heat" : "lines", (chart) => url.set({ chart }), "Chart"),
  ];
}

/** `known` is the reply of `figures/`. A role's figure is named like `roles.eng/ml.launched`. */
export function figureChoices(known, name, onChoose) {
  const [, subject = CLUSTER, key = name] = name.match(/^((?:roles|frameworks)\..+)\.(\w+)$/) ?? [];
  const measuresOf = (whom) => (whom === CLUSTER ? known.cluster : known.each);
  const choose = () => {
    const whom = subjects.value;
    const measure = figures.value in measuresOf(whom) ? figures.value : "p95_wait";
    onChoose(whom === CLUSTER ? measure : `${whom}.${measure}`);
  };
  const group = (label, table) =>
    h(
      "optgroup",
      { label },
      known[table].map((each) => h("option", { value: `${table}.${each}` }, each)),
    );
  const subjects = h(
    "select",
    { onchange: choose },
    h("option", { value: CLUSTER }, "The whole cluster"),
    group("Roles", "roles"),
    group("Frameworks", "frameworks"),
  );
  subjects.value = subject;
  const measures = Object.entries(measuresOf(subject)).map(([value, label]) => ({
    value,
    label: capitalised(label),
  }));
  const figures = select(measures, key, choose);
  return [field("Figure", figures), field("For", subjects)];
}
