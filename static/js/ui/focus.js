// Drawing controls anew would drop the keyboard's focus.

/** Runs `redraw`, and focuses the control that takes the place of the one that had the focus. */
export async function keepingFocus(element, redraw) {
  const controls = () => [...element.querySelectorAll("button, select, input")];
  const place = controls().indexOf(document.activeElement);
  await redraw();
  if (document.activeElement === document.body) controls()[place]?.focus({ preventScroll: true });
}
