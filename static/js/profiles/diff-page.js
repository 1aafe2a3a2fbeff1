// The page that picks any two profiles and shows their difference.
import { api } from "../ui/api.js";
import { answer, button, card, clipped } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { load } from "../ui/states.js";
import { url } from "../ui/url.js";
import { mountDiff } from "./diff.js";
import { extent } from "./figures.js";
import { profileDrop, profileTable } from "./profile-list.js";

const SIDES = { before: "Before", after: "After" };
const [intro, sides, difference] = ["intro", "sides", "difference"].map((id) =>
  document.getElementById(id),
);
const swap = document.getElementById("swap");
let showing;

function choose(values) {
  url.set({ ...values, zoom: null, row: null, fns_page: null });
}

/** The control that was pressed goes, so the keyboard's focus moves to the card that replaces it. */
function chooseFor(side, id) {
  choose({ [side]: id });
  const chosen = sides.children[Object.keys(SIDES).indexOf(side)];
  chosen.tabIndex = -1;
  chosen.focus();
}

function chosenCard(side, id) {
  const about = h("div");
  load(about, async (signal) => {
    const profile = await api.get(`profiles/${id}/`, null, { signal });
    return [
      h("p.clip", clipped(profile.name, profile.page)),
      h("p.note.clip", [profile.event, extent(profile)].filter(Boolean).join(" · ")),
    ];
  });
  const change = button("Change", () => chooseFor(side, null), "small");
  change.ariaLabel = `Change the profile for ${side}`;
  return card({ title: SIDES[side], actions: change }, about);
}

function chooserCard(side) {
  const action = ({ id }) => button("Choose", () => chooseFor(side, id), "small");
  const list = profileTable({
    action,
    onSelect: ({ id }) => chooseFor(side, id),
    narrow: true,
    pageSize: 8,
  });
  return card(
    { title: SIDES[side] },
    list.element,
    profileDrop("Drop a profile here", ({ id }) => chooseFor(side, id)),
  );
}

function show() {
  const [before, after] = Object.keys(SIDES).map((side) => url.number(side));
  showing?.abort();
  showing = new AbortController();
  fill(difference);
  fill(
    sides,
    Object.keys(SIDES).map((side) =>
      url.number(side) ? chosenCard(side, url.number(side)) : chooserCard(side),
    ),
  );
  if (before && after) mountDiff(difference, { before, after, signal: showing.signal });
  const lead = before || after ? "Choose the other profile" : "Choose two profiles";
  fill(
    intro,
    answer(`${lead} to see `, h("strong", "which functions grew, shrank or vanished"), "."),
  );
  intro.hidden = Boolean(before && after);
  swap.hidden = !intro.hidden;
}

swap.addEventListener("click", () =>
  choose({ before: url.get("after"), after: url.get("before") }),
);
url.watch(Object.keys(SIDES), show);
show();
