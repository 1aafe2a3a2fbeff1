// Fitting names into sentences, headings and charts' labels, where CSS cannot clip them.

const WIDE = /[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uff60\u{1f000}-\u{3ffff}]/u;
const widthOf = (letter) => (WIDE.test(letter) ? 2 : 1);

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** Cuts out the middle, because the ends of a name say the most. A wide letter counts as two. */
export function shortened(text, room = 48) {
  const letters = [...text];
  if (fitting(letters, room).length === letters.length) return text;
  const end = fitting(letters.toReversed(), room / 2).reverse();
  return [...fitting(letters, room / 2), "…", ...end].join("");
}

function fitting(letters, room) {
  let used = 0;
  return letters.filter((letter) => (used += widthOf(letter)) <= room);
}
