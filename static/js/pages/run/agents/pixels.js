// Boxes painted pixel by pixel, which for 20,000 small ones is far quicker than a canvas's own calls.

export class Pixels {
  /** @type {Map<string, number>} */
  #packed = new Map();

  /**
   * @param {number} width In the canvas's own pixels.
   * @param {number} height
   * @param {number} scale How many of those make one of CSS.
   */
  constructor(width, height, scale) {
    this.image = new ImageData(width, height);
    this.words = new Uint32Array(this.image.data.buffer);
    this.scale = scale;
  }

  /**
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  box(colour, x, y, width, height) {
    const { words, scale } = this;
    const [across, word] = [this.image.width, this.#packed.get(colour) ?? this.#pack(colour)];
    const left = Math.round(x * scale);
    const top = Math.round(y * scale);
    const right = Math.min(across, Math.max(left + 1, Math.round((x + width) * scale)));
    const bottom = Math.max(top + 1, Math.round((y + height) * scale));
    for (let row = top * across; row < bottom * across; row += across) {
      for (let at = row + left; at < row + right; at++) words[at] = word;
    }
  }

  /** @param {string} colour */
  #pack(colour) {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!pen) return 0;
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [word] = new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer);
    this.#packed.set(colour, word);
    return word;
  }
}
