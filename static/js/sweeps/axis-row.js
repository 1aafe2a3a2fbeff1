// One field of the sweep form, with the values to try in it.
import { field } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { shortened } from "../ui/text.js";
import { valueText } from "./grid.js";

export const OTHER = "";

export class AxisRow {
  constructor(onRemove) {
    const text = { type: "text", required: true, spellcheck: false, autocomplete: "off" };
    this.choice = h("select", { onchange: () => this.propose() });
    this.choice.addEventListener("change", () => (this.chosen = true));
    this.path = h("input", { ...text, placeholder: "frameworks[*].behavior.hold_offers" });
    this.values = h("input", { ...text, oninput: () => (this.typed = true) });
    this.pathField = field("Path of the field", this.path);
    this.pathField.classList.add("path");
    this.remove = h("button.button.quiet", { type: "button", onclick: onRemove }, "Remove");
    const fields = [field("Field", this.choice), field("Values", this.values), this.pathField];
    this.element = h(".axis", fields, this.remove);
  }

  get field() {
    return this.choice.value === OTHER ? this.path.value : this.choice.value;
  }

  offer(suggestions, chosen) {
    this.suggestions = suggestions;
    const option = ({ field: path, value }) =>
      h("option", { value: path }, `${shortened(path)} (now ${valueText(value)})`);
    fill(this.choice, suggestions.map(option), h("option", { value: OTHER }, "Another field…"));
    const known = suggestions.some((each) => each.field === chosen);
    this.choice.value = known ? chosen : OTHER;
    this.path.value = known ? "" : chosen;
    this.propose();
  }

  /** Fills in values, unless the user has: many for a field that is `searched`, or else a few. */
  propose() {
    const suggestion = this.suggestions.find((each) => each.field === this.choice.value);
    this.pathField.hidden = this.path.disabled = Boolean(suggestion);
    if (!this.typed) this.values.value = (this.searched && suggestion?.range) || (suggestion?.values ?? "");
  }
}
