// Draws the frames that are in view, and no others.
import { cssColor, translucent } from "../ui/colors.js";

export const ROW_HEIGHT = 20;
const PADDING = 5;
const NARROWEST_LABEL = 26;
const FADED = 0.3;

/** Sizes a canvas to its box in device pixels, clears it, and gives a context in CSS pixels. */
function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return { context, width, height };
}

/** `look` has the viewport, the scroll, the fill of a frame, and what is searched or picked. */
export function paintFrames(canvas, frames, look) {
  const { context, width, height } = freshContext(canvas);
  const { left, right } = look.viewport;
  const scale = width / (right - left);
  context.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  const letter = context.measureText("0").width;
  const firstRow = Math.max(0, Math.floor(look.scroll / ROW_HEIGHT) - 1);
  for (let index = firstRow; index * ROW_HEIGHT < look.scroll + height; index++) {
    const row = frames.row(index);
    const y = index * ROW_HEIGHT - look.scroll;
    for (let at = frames.firstAfter(index, left); at < row.length && row[at].start < right; at++) {
      const frame = row[at];
      const x = Math.max(0, (frame.start - left) * scale);
      const endOf = (span) => Math.min(width + 1, (frame.start + span - left) * scale);
      paintFrame(context, frame, { x, y, width: endOf(frame.width) - x, letter }, look);
      paintUnseen(context, x, y + ROW_HEIGHT, endOf(frame.below) - x);
    }
  }
}

/** A thin mark under a frame, left showing where what it calls is too narrow to draw. */
function paintUnseen(context, x, y, width) {
  if (width < 3) return;
  context.fillStyle = cssColor("--line-strong");
  context.fillRect(x, y, width - 1, 2);
}

function paintFrame(context, frame, { x, y, width, letter }, look) {
  const shown = Math.max(0.4, width > 3 ? width - 1 : width * 0.8);
  const selected = frame.fn.key === look.selected;
  const matched =
    look.search && frame.row + look.rootSearched > 0 && frame.fn.lower.includes(look.search);
  context.clearRect(x, y, width, 2);
  context.globalAlpha = look.search && !matched && !selected ? FADED : 1;
  context.fillStyle = look.fill(frame);
  context.fillRect(x, y, shown, ROW_HEIGHT - 1);
  if (frame.totals[1] === 0 && width > 4) paintHatching(context, x, y, shown);
  if (width > NARROWEST_LABEL) {
    context.globalAlpha = Math.min(1, context.globalAlpha * 2);
    context.fillStyle = cssColor("--ink");
    context.fillText(
      fitted(frame.fn.short, shown - 2 * PADDING, letter, context),
      x + PADDING,
      y + ROW_HEIGHT / 2,
    );
  }
  context.globalAlpha = 1;
  const pointedAt = look.pointed?.row === frame.row && look.pointed.start === frame.start;
  if (selected || pointedAt || matched) {
    const thickness = selected ? 2 : 1;
    context.lineWidth = thickness;
    context.strokeStyle = cssColor(selected || pointedAt ? "--ink" : "--accent");
    context.setLineDash(pointedAt && look.byKeyboard ? [4, 2] : []);
    context.strokeRect(
      x + thickness / 2,
      y + thickness / 2,
      Math.max(0.1, shown - thickness),
      ROW_HEIGHT - 1 - thickness,
    );
  }
}

/** Marks a frame that vanished by more than its colour. */
function paintHatching(context, x, y, width) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, ROW_HEIGHT - 1);
  context.clip();
  context.beginPath();
  for (let offset = -ROW_HEIGHT; offset < width; offset += 8) {
    context.moveTo(x + offset, y + ROW_HEIGHT);
    context.lineTo(x + offset + ROW_HEIGHT, y);
  }
  context.setLineDash([]);
  context.lineWidth = 2;
  context.strokeStyle = translucent(cssColor("--surface"), 0.35);
  context.stroke();
  context.restore();
}

/** Drops qualifiers from the front first, since the end of a name tells most. */
function fitted(name, room, letter, context) {
  const narrow = /^[ -~]*$/.test(name);
  const widthOf = (text) => (narrow ? text.length * letter : context.measureText(text).width);
  if (widthOf(name) <= room) return name;
  let last = name;
  for (const { index, 0: separator } of name.matchAll(/(?:::|[./])(?=.)/g)) {
    last = name.slice(index + separator.length);
    if (widthOf(last) <= room) return last;
  }
  const letters = [...last].slice(0, Math.floor(room / letter) - 1);
  while (letters.length && widthOf(`${letters.join("")}…`) > room) letters.pop();
  return `${letters.join("")}…`;
}

/** The whole graph in small, for the strip above it. */
export function paintOverview(canvas, frames, fill) {
  const { context, width, height } = freshContext(canvas);
  const rows = frames.overview.reduce((deepest, frame) => Math.max(deepest, frame.row + 1), 1);
  const rowHeight = Math.min(4, height / rows);
  for (const frame of frames.overview) {
    context.fillStyle = fill(frame);
    context.fillRect(frame.start * width, frame.row * rowHeight, frame.width * width, rowHeight);
  }
}
