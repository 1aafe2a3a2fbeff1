// Which values of a chart lie under the pointer. Plotly would give those of the nearest point, but
// a series lists only its changes, and each value holds until the next.

/**
 * @typedef {object} Line
 * @property {number[]} x
 * @property {number[]} rounds
 * @property {(number | null)[]} values
 */

// A spike is thinner than a pixel, so the pointer need only come this near to it.
const REACH_PIXELS = 4;

/**
 * @param {Line} line
 * @param {number} round
 */
export const valueIn = ({ rounds, values }, round) =>
  values[rounds.findLastIndex((at) => at <= round)] ?? null;

/**
 * @param {Line} line
 * @param {number} x
 */
export const valueAt = (line, x) => line.values[line.x.findLastIndex((at) => at <= x)] ?? null;

/**
 * The highest point within the pointer's reach, if it is too thin to aim at.
 * @param {Line[]} lines
 * @param {number} x
 * @param {number} pixel The width of a pixel, in the units of x.
 * @returns {{x: number, round: number} | null}
 */
export function spikeNear(lines, x, pixel) {
  const reach = REACH_PIXELS * pixel;
  let spike = null;
  let highest = -Infinity;
  for (const line of lines) {
    const here = valueAt(line, x) ?? 0;
    for (const [index, at] of line.x.entries()) {
      const value = line.values[index] ?? 0;
      const thin = (line.x[index + 1] ?? at) - at < reach;
      const peaks = value > (line.values[index - 1] ?? 0) && value > (line.values[index + 1] ?? 0);
      if (Math.abs(at - x) <= reach && thin && peaks && value >= here && value > highest) {
        [spike, highest] = [{ x: at, round: line.rounds[index] }, value];
      }
    }
  }
  return spike;
}

/**
 * Lines that share their points, as the one line that their stack draws.
 * @param {Line[]} lines
 * @returns {Line}
 */
export function stackOf(lines) {
  /** @param {number} index */
  const height = (index) => lines.reduce((sum, { values }) => sum + (values[index] ?? 0), 0);
  return { ...lines[0], values: lines[0].x.map((_, index) => height(index)) };
}
