// The part of the sweep form that turns it into a search: a figure, and the bound that it must keep.
import { field, segmented, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { figureChoices } from "./choices.js";

const GOALS = [
  { value: "best", label: "The best setting" },
  { value: "least", label: "The least that is enough" },
];
const COMPARISONS = [
  { value: "<=", label: "At most" },
  { value: ">=", label: "At least" },
];

export class TargetRow {
  figure = "p95_wait";

  /** @param {() => void} onChange Called when the goal or the figure changes. */
  constructor(onChange) {
    this.onChange = onChange;
    this.goal = segmented(GOALS, "best", () => this.show(), "What to find");
    this.figures = h(".contents");
    this.comparison = select(COMPARISONS, "<=");
    this.bound = h("input", { type: "text", required: true, autocomplete: "off", size: 8 });
    this.bound.placeholder = "10m";
    const bounds = [field("Must be", this.comparison), field("Target", this.bound)];
    const note = h(
      "p.note",
      "The first field with several values is searched for the least that meets this on every " +
        "seed. Write a time as 10m or 2h, and a share as 90%.",
    );
    this.fields = h(".stack.close", h(".form-row.sweep-choices", this.figures, bounds), note);
    this.element = h(".stack.close", h(".field", h("span", "Find"), h("div", this.goal)), this.fields);
    this.fields.hidden = this.bound.disabled = true;
  }

  get searching() {
    return this.goal.value === "least";
  }

  /** As the API takes it, such as `p95_wait<=10m`. Empty if the sweep tries every value. */
  get text() {
    return this.searching ? this.figure + this.comparison.value + this.bound.value : "";
  }

  set text(text) {
    const [, figure, sign, bound] = text.match(/^(.+?)\s*([<>≤≥])=?\s*([^<>=≤≥]*)$/) ?? [];
    if (!figure) return;
    this.figure = figure;
    this.comparison.value = "<≤".includes(sign) ? "<=" : ">=";
    this.bound.value = bound;
    this.search();
  }

  search() {
    this.goal.value = "least";
    this.show();
  }

  /** @param {Record<string, any>} known The figures of the chosen scenario. */
  offer(known) {
    this.known = known;
    const choose = (/** @type {string} */ figure) => {
      this.figure = figure;
      this.show();
    };
    keepingFocus(this.figures, () => fill(this.figures, figureChoices(known, this.figure, choose)));
  }

  show() {
    this.fields.hidden = this.bound.disabled = !this.searching;
    if (this.known) this.offer(this.known);
    this.onChange();
  }
}
