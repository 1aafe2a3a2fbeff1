// What else "Is there room for more?" can say about the tasks. A blank field keeps its default.
import { field, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

const TESTS = ["equals", "not_equals", "matches", "not_matches", "exists", "not_exists"];

/** @param {string} placeholder @param {number} size @returns {HTMLInputElement} */
const text = (placeholder, size) => h("input.mono", { placeholder, size });

/** @param {string} placeholder @param {number} [min] @returns {HTMLInputElement} */
const whole = (placeholder, min) => h("input", { type: "number", placeholder, min });

/** @returns {{element: HTMLElement, values: () => Record<string, unknown>}} */
export function questionDetails() {
  /** @type {Record<string, HTMLInputElement | HTMLSelectElement>} */
  const plain = {
    gang: whole("1", 1),
    priority: whole("0"),
    arrival: text("0s", 8),
    duration: text("forever", 8),
    accepts: select(["any", "reserved", "unreserved"], "any"),
    disk: select(["any", "root", "path", "mount"], "any"),
    executor: text("as it is", 18),
  };
  const [most, per] = [whole("any", 1), text("@hostname", 12)];
  const [attribute, value] = [text("any agent", 12), text("", 12)];
  const test = select(TESTS, TESTS[0]);

  function values() {
    const typed = Object.entries(plain).map(([name, input]) => [name, input.value.trim()]);
    const chosen = Object.fromEntries(typed.filter(([, each]) => each));
    if (most.value) chosen.max_per = { [per.value.trim() || "@hostname"]: most.valueAsNumber };
    if (attribute.value.trim() || value.value) {
      const operand = value.value ? { value: value.value } : {};
      chosen.constraints = [[{ attribute: attribute.value.trim(), test: test.value, ...operand }]];
    }
    return chosen;
  }

  const rows = [
    [
      field("Tasks that start together", plain.gang),
      field("Priority", plain.priority),
      field("Arriving at", plain.arrival),
      field("Each running for", plain.duration),
    ],
    [
      field("Resources that they accept", plain.accepts),
      field("Kind of disk", plain.disk),
      field("The framework's executor", plain.executor),
    ],
    [field("At most", most), field("for each", per)],
    [field("Only where the attribute", attribute), field("passes", test), field("value", value)],
  ].map((fields) => h(".form-row", fields));
  const summary = h("summary", "Gangs, timing and placement");
  return { element: h("details.fold", summary, h(".stack.close", rows)), values };
}
