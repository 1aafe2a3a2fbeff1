// Questions that need an answer, and news that needs none.
import { isAbort } from "./api.js";
import { fill, h } from "./dom.js";
import { onSubmit } from "./form.js";

const TOAST_MS = { good: 4000, bad: 12000 };
const toasts = document.body.appendChild(h(".toasts", { role: "status" }));

export function toast(message, tone = "good") {
  // Dragging the slider against a lost server fails again and again in the same words.
  [...toasts.children].find((shown) => shown.textContent === message)?.remove();
  const element = toasts.appendChild(h(`.notice.message.${tone}`, message));
  element.addEventListener("click", () => element.remove());
  setTimeout(() => element.remove(), TOAST_MS[tone] ?? TOAST_MS.good);
}

/** For work that nobody awaits. Leaving a page or a tab is not a failure. */
export function reportFailure(error) {
  if (!isAbort(error)) toast(error.message, "bad");
}

export async function confirmDialog(options) {
  return (await formDialog({ ...options, submit: () => true })) === true;
}

/** Resolves with what `submit` gives, or null if dismissed. If it throws, the form stays open. */
export function formDialog({ title, body, confirm = "OK", danger = false, submit }) {
  const accept = h(`button.button.primary${danger ? ".danger" : ""}`, confirm);
  const dismiss = h("button.button", { type: "button", autofocus: danger }, "Cancel");
  const content = typeof body === "string" ? h("p", body) : body;
  const form = h("form.stack");
  const dialog = document.body.appendChild(h("dialog", { "aria-label": title }, form));
  let result = null;

  dismiss.addEventListener("click", () => dialog.close());
  const problem = onSubmit(form, accept, async () => {
    result = await submit(form);
    dialog.close();
  });
  fill(form, h("h2", title), content, problem, h(".actions", dismiss, accept));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(result);
    });
  });
}
