// The drawing of jobs against time. It is plain SVG, since loading Plotly takes longer than all the rest.
import { fill, h, svg } from "../../../ui/dom.js";
import { clock, number, seconds, timeUnit } from "../../../ui/format.js";
import { roleColor } from "../../../ui/roles.js";
import { shortened } from "../../../ui/text.js";
import { onThemeChange } from "../../../ui/theme.js";
import { along, ticksBetween } from "./ticks.js";

/** @import {Lane, LaneAttempt, Timeline} from "./types.js" */

const MOST_NAMED_LANES = 32;
const [NAMED_LANE_PIXELS, CROWDED_PIXELS] = [20, 440];
const LONGEST_NAME = 16;
const PIXELS_FOR_A_TICK = 130;
const LEAST_DRAG_PIXELS = 6;
const CUT_SHORT = new Map([
  ["evicted", "was evicted"],
  ["displaced", "lost its agent"],
  ["abandoned", "lost its framework"],
]);

/** @param {LaneAttempt} attempt */
export const wasCutShort = ({ fate, start }) => start !== null && CUT_SHORT.has(fate);

/**
 * @param {Timeline} timeline
 * @param {object} options Times are in seconds.
 * @param {(time: number) => void} options.onPick
 * @param {(span: number[]) => void} options.onZoom
 * @param {AbortSignal} options.signal
 */
export function lanesChart({ since, until, lanes }, { onPick, onZoom, signal }) {
  const length = until > since ? until - since : 1;
  const named = lanes.length <= MOST_NAMED_LANES;
  /** @param {number} time */
  const place = (time) => Math.min(1, Math.max(0, (time - since) / length));
  const drawing = svg("svg", { role: "img", "aria-label": "Jobs against time" });
  const [cursor, chosen] = [h(".chart-cursor", { hidden: true }), h(".lanes-chosen", { hidden: true })];
  const guide = h(".chart-guide", { hidden: true }, h(".readout"));
  const style = { height: `${named ? lanes.length * NAMED_LANE_PIXELS : CROWDED_PIXELS}px` };
  const area = h(".lanes-area", { style }, timeTicks(since, length), drawing, cursor, chosen, guide);
  const draw = () => fill(drawing, lanes.map((lane, at) => marks(lane, at, lanes.length, place)));
  draw();
  onThemeChange(draw, signal);

  /** @type {{x: number, pixel: number} | null} */
  let pressed = null;
  /** @param {PointerEvent} event */
  function pointed({ clientX, clientY }) {
    const { left, top, width, height } = area.getBoundingClientRect();
    const x = Math.min(1, Math.max(0, (clientX - left) / width));
    return { x, y: (clientY - top) / height, pixel: clientX };
  }
  area.addEventListener("pointerdown", (/** @type {PointerEvent} */ event) => {
    if (event.button) return;
    pressed = pointed(event);
    area.setPointerCapture(event.pointerId);
  });
  area.addEventListener("pointermove", (/** @type {PointerEvent} */ event) => {
    const { x, y } = pointed(event);
    const lane = pressed ? undefined : lanes[Math.floor(y * lanes.length)];
    [guide.hidden, chosen.hidden] = [!lane, !pressed];
    if (pressed) {
      Object.assign(chosen.style, { left: along(Math.min(x, pressed.x)), width: along(Math.abs(x - pressed.x)) });
    } else if (lane) {
      fill(guide.firstChild, describe(lane, since + x * length));
      Object.assign(guide.style, { left: along(x), top: along(y) });
      guide.classList.toggle("leftward", x > 0.5);
    }
  });
  area.addEventListener("pointerup", (/** @type {PointerEvent} */ event) => {
    if (!pressed) return;
    const now = pointed(event);
    const span = [pressed.x, now.x].map((x) => since + x * length).sort((one, other) => one - other);
    if (Math.abs(now.pixel - pressed.pixel) < LEAST_DRAG_PIXELS) onPick(span[0]);
    else onZoom(span);
  });
  area.addEventListener("lostpointercapture", () => ([pressed, chosen.hidden] = [null, true]));
  area.addEventListener("pointerleave", () => (guide.hidden = true));

  const names = lanes.map(({ framework, job }) => h("bdi", `${shortened(framework, LONGEST_NAME)} #${job}`));
  return {
    element: h(named ? ".lanes.named" : ".lanes", named && h(".lane-names", names), area),
    /** @param {number} time */
    mark(time) {
      cursor.hidden = time < since || time > since + length;
      cursor.style.left = along(place(time));
    },
  };
}

/**
 * @param {number} since
 * @param {number} length
 */
function timeTicks(since, length) {
  const { size, name } = timeUnit(Math.max(since + length, 1));
  const most = Math.max(3, Math.min(8, innerWidth / PIXELS_FOR_A_TICK));
  const { values, decimals } = ticksBetween(since / size, (since + length) / size, most);
  return values.map((value) =>
    h(
      ".lanes-tick",
      { style: { left: along((value * size - since) / length) } },
      h("span", `${number(value, decimals)} ${name}`),
    ),
  );
}

/**
 * @param {Lane} lane
 * @param {number} at
 * @param {number} lanes
 * @param {(time: number) => number} place
 */
function marks({ role, attempts }, at, lanes, place) {
  const roomy = lanes <= MOST_NAMED_LANES;
  /** @type {(kind: string, from: number, to: number, thickness: number, style?: object) => unknown} */
  const bar = (kind, from, to, thickness, style) =>
    place(from) < 1 &&
    svg(`rect.${kind}`, {
      ...{ x: along(place(from)), width: along(Math.max(place(to) - place(from), 1e-4)) },
      ...{ y: along((at + (1 - thickness) / 2) / lanes), height: along(thickness / lanes), style },
    });
  return attempts.map((attempt) => {
    const { queued, start, stop } = attempt;
    const [waitEnd, cut] = [start ?? stop, wasCutShort(attempt)];
    const waited = queued !== null && waitEnd > queued && place(waitEnd) > 0;
    return [
      waited && bar("waits", queued, waitEnd, roomy ? 0.14 : 0.4),
      start !== null && bar(cut ? "runs.lost" : "runs", start, stop, 0.55, { "--color": roleColor(role) }),
      cut && place(stop) < 1 && svg("text", { x: along(place(stop)), y: along((at + 0.5) / lanes) }, "✕"),
    ];
  });
}

/**
 * The attempt under the pointer, or else the job's last.
 * @param {Lane} lane
 * @param {number} time
 */
function describe({ framework, job, attempts }, time) {
  const attempt = attempts.find(({ stop }) => stop >= time) ?? attempts[attempts.length - 1];
  const { queued, start, stop, fate, evicted_by: by } = attempt;
  return [
    h("strong", `${framework} #${job}`),
    queued !== null && h("p", `waited ${seconds((start ?? stop) - queued)} from ${clock(queued)}`),
    start !== null && h("p", `ran ${seconds(stop - start)} from ${clock(start)}`),
    wasCutShort(attempt) && h("p", CUT_SHORT.get(fate), by && ` for ${by}`),
  ];
}
