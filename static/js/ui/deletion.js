// Deleting asks first, and says what goes with it.
import { api } from "./api.js";
import { button } from "./controls.js";
import { formDialog } from "./dialog.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { url } from "./url.js";

/** `path` is the thing's API route. Once it is gone, the browser moves on to `then`. */
export async function deleteAfterAsking({ path, what, then }) {
  const { deletes } = await api.get(`${path}deletion/`);
  const casualties = Object.entries(deletes).filter(([, count]) => count > 0);
  const body = [
    casualties.length > 0 && h("p", "These go with it:"),
    casualties.length > 0 &&
      h(
        "ul",
        casualties.map(([name, count]) => h("li", `${name}: ${number(count)}`)),
      ),
    h("p.muted", "This cannot be undone."),
  ];
  const submit = () => api.delete(path).then(() => url.open(then, { replace: true }));
  await formDialog({ title: `Delete ${what}?`, body, confirm: "Delete", danger: true, submit });
}

export const deleteButton = (target) => button("Delete", () => deleteAfterAsking(target), "quiet");
