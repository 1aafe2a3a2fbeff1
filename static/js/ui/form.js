// Forms that stay as they were typed when the server refuses them, and say why.
import { fill, h } from "./dom.js";
import { errorMessage } from "./states.js";
import { url } from "./url.js";

/** Runs `submit` once at a time. Gives the element that shows its failure. */
export function onSubmit(form, accept, submit) {
  const problem = h(".notice.bad", { role: "alert", hidden: true });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (accept.ariaDisabled || url.leaving) return;
    accept.ariaDisabled = "true";
    problem.hidden = true;
    try {
      await submit();
    } catch (error) {
      fill(problem, errorMessage(error)).hidden = false;
    }
    accept.ariaDisabled = null;
  });
  return problem;
}

export function actionForm({ label, confirm, submit, beside }, ...fields) {
  const accept = h("button.button.primary", confirm);
  const form = h("form.stack.close", { "aria-label": label });
  return fill(form, h(".form-row", fields, accept, beside), onSubmit(form, accept, submit));
}
