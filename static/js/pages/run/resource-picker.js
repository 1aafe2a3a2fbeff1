// The choice of one of a run's resources.
import { segmented, select } from "../../ui/controls.js";
import { url } from "../../ui/url.js";

const MOST_BUTTONS = 4;

/**
 * Buttons for a few resources, and a menu for more. Either has a `value`.
 * @param {string[]} resources
 * @param {string | null} chosen
 */
export function resourcePicker(resources, chosen) {
  const control = resources.length > MOST_BUTTONS ? select : segmented;
  /** @param {string} resource */
  const choose = (resource) => url.set({ resource });
  return control(resources, chosen, choose, "Resource");
}
