// What a cell of the picture says, and the colour that it gets.
import { cssColor, mixed } from "../../../ui/colors.js";
import { quantities } from "../../../ui/format.js";

/** @import {Cell, Colouring, Group, Picture} from "./types.js" */

const [ABSENT, NO_KEY, FIRST_KEY] = [0, 1, 3];
const [LACKS_RESOURCE, INACTIVE] = [101, 128];

/**
 * Shares run from 0 to 1. `allocated` is null on an agent without the resource that is shown.
 * @param {Picture} picture
 * @returns {Cell[]}
 */
export function cellsOf(picture) {
  const bytes = atob(picture.cells);
  return Array.from({ length: bytes.length / 3 }, (_, cell) => {
    const key = bytes.charCodeAt(3 * cell);
    const allocated = bytes.charCodeAt(3 * cell + 1);
    const rest = bytes.charCodeAt(3 * cell + 2);
    return {
      absent: key === ABSENT,
      key,
      allocated: allocated === LACKS_RESOURCE ? null : allocated / 100,
      offered: (rest % INACTIVE) / 100,
      inactive: rest >= INACTIVE,
    };
  });
}

/**
 * From pale to the full accent, which only a full agent gets.
 * @param {number} share
 * @returns {string}
 */
export const fullnessColour = (share) =>
  mixed(cssColor("--sunken"), cssColor("--accent"), share < 1 ? 0.15 + 0.6 * share : 1);

/**
 * @param {Picture} picture
 * @param {Colouring} colouring
 * @returns {(cell: Cell) => string | null} Null leaves a cell empty.
 */
export function painter(picture, colouring) {
  if (colouring.by === "full") {
    const shades = Array.from({ length: 101 }, (_, percent) => fullnessColour(percent / 100));
    return ({ allocated }) => (allocated ? shades[Math.round(allocated * 100)] : null);
  }
  const colours = picture.keys.map(({ name }) => colouring.colourOf(name));
  const other = cssColor("--muted");
  return ({ key }) => (key <= NO_KEY ? null : (colours[key - FIRST_KEY] ?? other));
}

/**
 * @param {Picture} picture
 * @param {Cell} cell
 */
export const keyOf = (picture, cell) => picture.keys[cell.key - FIRST_KEY]?.name;

/**
 * @param {Group} group
 * @param {string} by
 * @returns {string}
 */
export function groupName({ value, size, rest }, by) {
  if (rest) return "All others";
  if (size) return quantities(size);
  return value ?? (by === "@none" ? "" : `No ${by.replace("@", "")}`);
}
