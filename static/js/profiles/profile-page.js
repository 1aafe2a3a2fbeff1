// The page of one stored profile.
import { api } from "../ui/api.js";
import { button, field, select } from "../ui/controls.js";
import { deleteButton } from "../ui/deletion.js";
import { formDialog } from "../ui/dialog.js";
import { h, pageData } from "../ui/dom.js";
import { mountProfile } from "./viewer.js";

const { id, name, events } = pageData();
const path = `profiles/${id}/`;
const actions = document.getElementById("profile-actions");

function rename() {
  const input = h("input", { value: name, required: true, maxlength: 200 });
  const submit = () => api.patch(path, { name: input.value }).then(() => location.reload());
  return formDialog({
    title: "Rename this profile",
    body: field("Name", input),
    confirm: "Rename",
    submit,
  });
}

if (events.length > 1) {
  const options = events.map((each, index) => ({
    value: each.id,
    label: each.event || `Profile ${index + 1}`,
  }));
  const chooser = select(options, String(id), (other) => location.assign(`/profiles/${other}/`));
  actions.prepend(h("label.check.event-chooser", `${events.length} in this file`, chooser));
}
actions.append(
  button("Rename", rename),
  deleteButton({ path, what: "this profile", then: "/profiles/" }),
);
mountProfile(document.getElementById("viewer"), { id });
