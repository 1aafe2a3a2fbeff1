// The page that lists profiles and takes new ones.
import { h } from "../ui/dom.js";
import { pasteProfile, profileDrop, profileTable } from "./profile-list.js";

const action = ({ id }) =>
  h("a.button.quiet.small", { href: `/profiles/diff/?before=${id}` }, "Compare");
const list = profileTable({ action, urlKey: "list" });

function open({ url, profiles }, files) {
  const second = profiles.find((profile) => profile.name !== profiles[0].name);
  if (files.length === 1) location.assign(url);
  else if (files.length === 2 && second)
    location.assign(`/profiles/diff/?before=${profiles[0].id}&after=${second.id}`);
  else list.refresh();
}

document.getElementById("drop").append(profileDrop("Drop a profile here, or two to compare", open));
document.getElementById("paste").addEventListener("click", async () => {
  const stored = await pasteProfile();
  if (stored) location.assign(stored.url);
});
document.getElementById("list").append(list.element);
