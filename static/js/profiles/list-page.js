// The page that lists profiles and takes new ones.
import { h } from "../ui/dom.js";
import { url } from "../ui/url.js";
import { pasteProfile, profileDrop, profileTable } from "./profile-list.js";

const action = ({ id }) =>
  h("a.button.quiet.small", { href: `/profiles/diff/?before=${id}` }, "Compare");
const list = profileTable({ action, urlKey: "list" });

function open(stored, files) {
  if (files.length > 2) list.refresh();
  else url.open(stored.difference ?? stored.url);
}

document.getElementById("drop").append(profileDrop("Drop a profile here, or two to compare", open));
document.getElementById("paste").addEventListener("click", async () => {
  const stored = await pasteProfile();
  if (stored) url.open(stored.url);
});
document.getElementById("list").append(list.element);
