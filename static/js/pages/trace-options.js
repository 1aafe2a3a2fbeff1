// The choices that an import of a workload trace takes, as a form. A blank leaves it to the importer.
import { field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/**
 * @param {string} name
 * @param {Record<string, string>} labels by the value that is sent
 */
function choice(name, labels) {
  const options = Object.entries(labels).map(([value, label]) => ({ value, label }));
  return Object.assign(select(options, ""), { name });
}

/**
 * @param {string} name
 * @param {string} placeholder
 */
function time(name, placeholder) {
  return h("input", { name, placeholder, size: 13 });
}

/** @returns {HTMLFormElement} */
export function traceOptionsForm() {
  const mode = choice("mode", { "": "Chosen for you", direct: "Direct", offers: "Mesos offers" });
  const interval = time("interval", "only for offers");
  mode.addEventListener("change", () => (interval.disabled = mode.value === "direct"));
  const estimates = choice("estimates", { "": "As requested", exact: "True run times" });
  const qos = choice("qos", { "": "Roles", priorities: "Also priorities" });
  return h(
    "form.form-row",
    field("Scheduling", mode),
    field("Estimates", estimates),
    field("QoS classes", qos),
    field("Round interval", interval),
    field("From", time("from", "the start, or 2h")),
    field("Until", time("until", "the end, or 3d")),
  );
}
