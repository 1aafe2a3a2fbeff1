// Round numbers along an axis.

/**
 * Steps are 1, 2 or 5 times a power of ten.
 * @param {number} from
 * @param {number} to
 * @param {number} most How many steps there is room for.
 * @param {number} [least] The smallest step that makes sense.
 * @returns {{values: number[], decimals: number}}
 */
export function ticksBetween(from, to, most, least = 0) {
  const rough = Math.max((to - from) / most, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10);
  const first = Math.ceil(from / step);
  const length = Math.floor(to / step + 1e-9) - first + 1;
  return {
    values: Array.from({ length }, (_, at) => (first + at) * step),
    decimals: Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)),
  };
}

/** @param {number} fraction */
export const along = (fraction) => `${100 * fraction}%`;
