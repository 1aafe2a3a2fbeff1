// One click from a run to a comparison with the same scenario, scheduled the other way.
import { startComparison } from "../pages/start-run.js";
import { button } from "../ui/controls.js";

/**
 * @param {{id: number, direct: boolean}} run
 * @returns {HTMLElement}
 */
export function otherModeButton({ id, direct: isDirect }) {
  const compare = () => startComparison({ run: id, other_mode: true, keep: false });
  const control = button(isDirect ? "Compare with offers" : "Compare with direct", compare);
  control.title = isDirect
    ? "Run the same cluster and jobs through Mesos's offers, and compare"
    : "Run the same cluster and jobs with a scheduler that sees the queue, and compare";
  return control;
}
