// Months of a direct run swing between extremes many times in each pixel. Their means show the trend.

/**
 * @typedef {{x: number[], means: number[] | null}} Line
 * @typedef {{line: object, y: (number | null)[], meta?: number}} Trace `meta` scales its values.
 */

/**
 * The trace's means as the line, over its extremes drawn faintly. With no means, the trace itself.
 * @param {Trace} trace
 * @param {Line} line
 */
export function withMeans(trace, { x, means }) {
  if (!means) return [trace];
  const width = (x[x.length - 1] - x[0]) / means.length;
  const held = [...means, means[means.length - 1]];
  const faint = { ...trace.line, width: 1, dash: "solid" };
  return [
    { ...trace, line: faint, fill: "none", opacity: 0.16, showlegend: false },
    {
      ...trace,
      x: held.map((_, stretch) => x[0] + stretch * width),
      y: held.map((mean) => mean * (trace.meta ?? 1)),
    },
  ];
}

/**
 * @param {Line} line
 * @param {number} at
 */
export function meanAt({ x, means }, at) {
  const along = (at - x[0]) / (x[x.length - 1] - x[0]);
  return means?.[Math.min(Math.floor(along * means.length), means.length - 1)] ?? null;
}
