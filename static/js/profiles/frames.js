// The frames that the browser holds: an overview, and more detail wherever the user has zoomed.
// Starts and widths are fractions of the whole graph.
import { api } from "../ui/api.js";

const ROWS_ABOVE = 30;
const ROWS_BELOW = 90;
const DETAILS_KEPT = 3;

export async function fetchFrames(path, params, signal) {
  return new Frames(path, params, await api.get(path, params, { signal }));
}

class Frames {
  constructor(path, params, overview) {
    Object.assign(this, { path, params, totals: overview.totals, whole: overview.whole });
    this.rowCount = overview.rows;
    this.functions = new Map();
    this.overview = this.unpack(overview);
    this.details = [];
    this.index();
  }

  /** Fetches the frames of a viewport, and says whether there was anything to fetch. */
  async sharpen({ left, right }, topRow, signal) {
    if (this.whole || (left === 0 && right === 1 && topRow < ROWS_ABOVE)) return false;
    const margin = (right - left) / 4;
    const top = Math.max(0, (Math.floor(topRow / ROWS_ABOVE) - 1) * ROWS_ABOVE);
    const part = {
      left: Math.max(0, left - margin),
      right: Math.min(1, right + margin),
      top,
      bottom: top + ROWS_ABOVE + ROWS_BELOW,
    };
    const address = JSON.stringify(part);
    if (this.details.some((detail) => detail.address === address)) return false;
    const reply = await api.get(this.path, { ...this.params, ...part }, { signal });
    this.details = [
      ...this.details.slice(1 - DETAILS_KEPT),
      { address, frames: this.unpack(reply) },
    ];
    this.rowCount = Math.max(this.rowCount, reply.rows);
    this.index();
    return true;
  }

  unpack({ functions, frames, totals }) {
    const known = functions.map(([key, name, packageName, short]) => {
      if (!this.functions.has(key)) {
        this.functions.set(key, {
          key,
          name,
          package: packageName,
          short,
          lower: `${name}\n${short}`.toLowerCase(),
        });
      }
      return this.functions.get(key);
    });
    return frames.map(([row, fn, start, width, below, ...figures]) => {
      const selves = figures.splice(totals.length);
      return { row, fn: known[fn], start, width, below, totals: figures, selves };
    });
  }

  index() {
    const rows = [];
    for (const frame of [...this.details.flatMap((detail) => detail.frames), ...this.overview]) {
      (rows[frame.row] ??= new Map()).set(frame.start, frame);
    }
    this.rows = rows.map((row) => [...row.values()].sort((a, b) => a.start - b.start));
  }

  /** Where the widest frames that match a search are, whether or not the browser holds them. */
  async places(search, signal) {
    const path = this.path.replace(/flame\/$/, "matches/");
    return (await api.get(path, { ...this.params, search, places: true }, { signal })).places;
  }

  row(index) {
    return this.rows[index] ?? [];
  }

  /** The position in a row of the first frame that ends after `x`. */
  firstAfter(index, x) {
    const row = this.row(index);
    let [low, high] = [0, row.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (row[middle].start + row[middle].width <= x) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  at(index, x) {
    const frame = this.row(index)[this.firstAfter(index, x)];
    return frame?.start <= x ? frame : null;
  }

  /** The frame above, below or beside `frame`, or null. */
  neighbour(frame, rows, columns) {
    if (rows) return this.at(frame.row + rows, frame.start + frame.width * 1e-6);
    const here = this.firstAfter(frame.row, frame.start + frame.width / 2);
    return this.row(frame.row)[here + columns] ?? null;
  }

  /** Widest first. */
  matching(test) {
    return this.rows
      .flat()
      .filter((frame) => test(frame.fn))
      .sort((a, b) => b.width - a.width || a.row - b.row);
  }
}
