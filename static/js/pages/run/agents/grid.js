// Every agent of a large cluster as one cell on a canvas, in a block for each group.
import { cssColor, mixed } from "../../../ui/colors.js";
import { h } from "../../../ui/dom.js";
import { number } from "../../../ui/format.js";
import { onThemeChange } from "../../../ui/theme.js";
import { cellsOf, groupName, painter } from "./cells.js";
import { Pixels } from "./pixels.js";

/** @import {Cell, Colouring, Picture} from "./types.js" */
/** @typedef {{x: number, y: number, width: number, columns: number, first: number, count: number}} Block */

const LABEL_HEIGHT = 20;
const BLOCK_GAP = 14;
const NARROWEST_BLOCK = 72;
const [SMALLEST_CELL, LARGEST_CELL] = [2, 36];
const WANTED_HEIGHT = 520;
const NAME_WIDTH_PER_LETTER = 6.6;

/**
 * Blocks run left to right, and wrap.
 * @param {{count: number, name: string}[]} groups
 * @param {number} width
 * @param {number} pitch The side of a cell, with the gap after it.
 */
function layOut(groups, width, pitch) {
  const across = Math.max(1, Math.floor(width / pitch));
  const top = groups.some(({ name }) => name) ? LABEL_HEIGHT : 0;
  const largest = Math.max(...groups.map(({ count }) => count));
  const rows = Math.max(1, Math.min(8, Math.round(largest ** 0.5 / 2)));
  let [x, y, bottom, first] = [0, 0, 0, 0];
  const blocks = groups.map(({ count, name }) => {
    const named = Math.max(NARROWEST_BLOCK, Math.min(300, name.length * NAME_WIDTH_PER_LETTER + 44));
    const wanted = top ? Math.max(Math.ceil(count / rows), Math.ceil(named / pitch)) : across;
    const columns = Math.min(across, wanted);
    if (x && x + columns * pitch > width) [x, y] = [0, bottom + BLOCK_GAP];
    const block = { x, y: y + top, width: columns * pitch, columns, first, count };
    bottom = Math.max(bottom, block.y + Math.ceil(count / columns) * pitch);
    [x, first] = [x + block.width + BLOCK_GAP, first + count];
    return block;
  });
  return { blocks, pitch, height: bottom };
}

/** @param {number} pitch */
const sideOf = (pitch) => pitch - (pitch > 14 ? 2 : pitch > 3 ? 1 : 0);

export class AgentGrid {
  /** @type {Pixels | undefined} */
  #pixels;
  /** @type {{picture: Picture, colouring: Colouring, cells: Cell[]} | null} */
  #shown = null;
  /** @type {{blocks: Block[], pitch: number, height: number}} */
  #layout = { blocks: [], pitch: 1, height: 0 };

  /**
   * @param {object} options
   * @param {(cell: number) => void} options.onPick
   * @param {(cell: number | null, event: PointerEvent) => void} options.onHover
   * @param {AbortSignal} options.signal
   */
  constructor({ onPick, onHover, signal }) {
    const label = "The agents, one cell each. The arrow keys pick one; the table below lists them.";
    /** @type {HTMLCanvasElement} */
    this.canvas = h("canvas.agent-grid", { role: "img", "aria-label": label, tabindex: 0 });
    this.canvas.addEventListener("pointermove", (event) => onHover(this.#cellAt(event), event));
    this.canvas.addEventListener("pointerleave", (event) => onHover(null, event));
    this.canvas.addEventListener("click", (event) => {
      const cell = this.#cellAt(event);
      if (cell !== null) onPick(cell);
    });
    this.canvas.addEventListener("keydown", (event) => this.#onKey(event, onPick));
    this.element = h("div", this.canvas);
    let width = 0;
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width !== width) requestAnimationFrame(() => this.#draw());
      width = contentRect.width;
    }).observe(this.element);
    onThemeChange(() => this.#draw(), signal);
  }

  /**
   * @param {Picture} picture
   * @param {Colouring} colouring
   */
  show(picture, colouring) {
    this.#shown = { picture, colouring, cells: cellsOf(picture) };
    this.#draw();
  }

  /** @param {number} cell */
  cell = (cell) => this.#shown?.cells[cell];

  #draw() {
    const width = this.element.clientWidth;
    // This option has it painted in memory, which is far quicker than by an emulated graphics card.
    const pen = this.canvas.getContext("2d", { willReadFrequently: true });
    if (!this.#shown || !width || !pen) return;
    const { picture, cells } = this.#shown;
    const groups = picture.groups.map((each) => ({ ...each, name: groupName(each, picture.group) }));
    const labels = groups.length * LABEL_HEIGHT * Math.min(1, (2 * NARROWEST_BLOCK) / width);
    let pitch = Math.min(LARGEST_CELL, Math.ceil(((width * WANTED_HEIGHT) / cells.length) ** 0.5));
    do this.#layout = layOut(groups, width, Math.max(pitch, SMALLEST_CELL));
    while (this.#layout.height > WANTED_HEIGHT + labels && --pitch >= SMALLEST_CELL);
    const pixels = this.#blankPixels(width, this.#layout.height + 4);
    const crosses = this.#paintCells(pixels, this.#shown);
    pen.putImageData(pixels.image, 0, 0);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.font = `12px ${getComputedStyle(this.canvas).fontFamily}`;
    pen.fillStyle = cssColor("--muted");
    this.#layout.blocks.forEach((block, at) => drawLabel(pen, block, groups[at].name));
    pen.strokeStyle = cssColor("--ink");
    pen.lineWidth = 1;
    pen.stroke(crosses);
    const block = this.#blockOf(picture.selected);
    if (block && picture.selected !== null) {
      const [x, y] = this.#corner(block, picture.selected - block.first);
      const side = sideOf(this.#layout.pitch);
      pen.lineWidth = 2;
      pen.strokeRect(x - 1, y - 1, side + 2, side + 2);
    }
  }

  /**
   * Resizing a canvas is slow, so one frame's is used for the next.
   * @param {number} cssWidth
   * @param {number} cssHeight
   */
  #blankPixels(cssWidth, cssHeight) {
    const [width, height] = [cssWidth, cssHeight].map((each) => Math.round(each * devicePixelRatio));
    if (this.#pixels?.image.width !== width || this.#pixels.image.height !== height) {
      this.canvas.style.height = `${cssHeight}px`;
      Object.assign(this.canvas, { width, height });
      this.#pixels = new Pixels(width, height, devicePixelRatio);
    }
    this.#pixels.words.fill(0);
    return this.#pixels;
  }

  /**
   * A cell fills from the bottom with what is allocated, and then, paler, with what is on offer.
   * Returns the strokes that cross out inactive agents.
   * @param {Pixels} pixels
   * @param {{picture: Picture, colouring: Colouring, cells: Cell[]}} shown
   */
  #paintCells(pixels, { picture, colouring, cells }) {
    const { blocks, pitch } = this.#layout;
    const side = sideOf(pitch);
    const [empty, line, surface] = ["--line", "--line-strong", "--surface"].map(cssColor);
    const colourOf = painter(picture, colouring);
    const paint = pixels.box.bind(pixels);
    const pale = new Map();
    const crosses = new Path2D();
    for (const block of blocks) {
      for (let at = 0; at < block.count; at++) {
        const cell = cells[block.first + at];
        const [x, y] = this.#corner(block, at);
        const colour = colourOf(cell);
        if (cell.absent) continue;
        if (cell.allocated === null && colouring.by !== "cause") {
          paint(line, x + side * 0.4, y + side * 0.4, side * 0.2, side * 0.2);
        } else if (colour && colouring.by === "holder") {
          const used = Math.ceil(side * (cell.allocated ?? 0));
          const offered = Math.min(side - used, Math.ceil(side * cell.offered));
          if (!pale.has(colour)) pale.set(colour, mixed(colour, surface, 0.55));
          if (used + offered < side) paint(empty, x, y, side, side - used - offered);
          if (offered) paint(pale.get(colour), x, y + side - used - offered, side, offered);
          if (used) paint(colour, x, y + side - used, side, used);
        } else paint(colour ?? empty, x, y, side, side);
        if (cell.inactive) {
          crosses.moveTo(x, y + side);
          crosses.lineTo(x + side, y);
        }
      }
    }
    return crosses;
  }

  /**
   * @param {Block} block
   * @param {number} at
   */
  #corner({ x, y, columns }, at) {
    const { pitch } = this.#layout;
    return [x + (at % columns) * pitch, y + Math.floor(at / columns) * pitch];
  }

  /** @param {number | null} cell */
  #blockOf = (cell) =>
    cell === null ? undefined : this.#layout.blocks.findLast(({ first }) => first <= cell);

  /** @param {MouseEvent} event */
  #cellAt({ offsetX, offsetY }) {
    const { blocks, pitch } = this.#layout;
    for (const { x, y, columns, first, count } of blocks) {
      const [column, row] = [offsetX - x, offsetY - y].map((along) => Math.floor(along / pitch));
      const at = row * columns + column;
      if (column >= 0 && column < columns && row >= 0 && at < count) return first + at;
    }
    return null;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {(cell: number) => void} onPick
   */
  #onKey(event, onPick) {
    const from = this.#shown?.picture.selected ?? null;
    const down = this.#blockOf(from)?.columns ?? 1;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -down, ArrowDown: down }[event.key];
    if (!step || !this.#shown) return;
    event.preventDefault();
    onPick(from === null ? 0 : Math.max(0, Math.min(this.#shown.cells.length - 1, from + step)));
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Block} block
 * @param {string} name
 */
function drawLabel(pen, { x, y, width, count }, name) {
  if (!name) return;
  let text = name.slice(0, 60);
  const label = () => `${text}${text === name ? "" : "…"} · ${number(count)}`;
  while (text && pen.measureText(label()).width > width + BLOCK_GAP / 2) text = text.slice(0, -1);
  pen.fillText(label(), x, y - 6);
}
