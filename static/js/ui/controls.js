// The design system's small parts, as functions.
import { reportFailure } from "./dialog.js";
import { debounce, h, svg } from "./dom.js";
import { url } from "./url.js";

const classes = (names = "") =>
  names
    .split(" ")
    .map((name) => `.${name}`)
    .join("");
const asOption = (option) =>
  typeof option === "object" ? option : { value: option, label: option };

export const answer = (...children) => h("p.answer", children);
export const badge = (text, tone) => h(`span.badge${classes(tone ?? "")}`, text);
export const notice = (tone, ...children) => h(`.notice${classes(tone ?? "")}`, children);
/** A name that may be long: cut with an ellipsis, and whole on hover. */
export const clipped = (text, href) =>
  h(href ? "a.clip" : "span.clip", { href, title: text, dir: "auto" }, text);

export function card({ title, note, actions } = {}, ...children) {
  const heading = h("div", h("h2", title), note && h("p.note", note));
  const head = title && h(".card-head", heading, actions && h(".actions", actions));
  return h("section.card", head, children);
}

export function stats(figures) {
  const figure = ({ label, value, hint }) =>
    h("div", h("dt", label), h("dd", value, hint && h("small", hint)));
  return h("dl.stats", figures.filter(Boolean).map(figure));
}

/** While an async `action` runs, the button ignores clicks. A failure becomes a toast. */
export function whenClicked(element, action) {
  element.addEventListener("click", async (event) => {
    if (element.ariaDisabled || url.leaving) return;
    // Not `disabled`, which would drop the keyboard's focus.
    element.ariaDisabled = "true";
    try {
      await action(event);
    } catch (error) {
      reportFailure(error);
    } finally {
      element.ariaDisabled = null;
    }
  });
  return element;
}

export function button(text, action, style) {
  return whenClicked(h(`button.button${classes(style)}`, { type: "button" }, text), action);
}

export function field(label, input, hint) {
  return h("label.field", h("span", label), input, hint && h("small", hint));
}

export function select(options, value, onchange, label) {
  const choices = options
    .map(asOption)
    .map((each) => h("option", { value: each.value }, each.label));
  const props = { value, "aria-label": label, onchange: (event) => onchange?.(event.target.value) };
  return h("select", props, choices);
}

export function segmented(options, value, onchange, label) {
  const choices = options.map(asOption);
  const buttons = choices.map((choice) => {
    const onclick = () => {
      group.value = choice.value;
      onchange?.(choice.value);
    };
    return h("button.clip", { type: "button", onclick }, choice.label);
  });
  const group = h(".segmented", { role: "group", "aria-label": label }, buttons);
  Object.defineProperty(group, "value", {
    get: () => value,
    set(next) {
      value = next;
      buttons.forEach((each, index) => (each.ariaPressed = String(choices[index].value === next)));
    },
  });
  group.value = value;
  return group;
}

/** `oninput` gets the text once typing pauses. */
export function searchBox({ label = "Search", value, oninput }) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, value });
  input.addEventListener(
    "input",
    debounce(() => input.isConnected && oninput(input.value), 150),
  );
  return input;
}

export function dropZone({ title, hint, multiple = true, onFiles }) {
  const input = h("input.visually-hidden", { type: "file", multiple });
  const arrow = svg("path", {
    d: "M14 18V5m-5 5 5-5 5 5M5 17v4a2 2 0 0 0 2 2h14a2 2 0 0 0 2-2v-4",
  });
  const pen = {
    fill: "none",
    stroke: "currentColor",
    "stroke-width": 1.7,
    "stroke-linecap": "round",
  };
  const icon = svg("svg", { width: 28, height: 28, "aria-hidden": true, ...pen }, arrow);
  const zone = h("label.dropzone", input, icon, h("strong", title), hint && h("small", hint));
  const take = (files) => files.length && onFiles(multiple ? [...files] : [files[0]]);

  input.addEventListener("change", () => {
    take(input.files);
    input.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(type, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files);
    });
  }
  return zone;
}
