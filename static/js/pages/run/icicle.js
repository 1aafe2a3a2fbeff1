// The cluster by role, as an icicle: height is the amount held, and each column is a level.
import { button, card } from "../../ui/controls.js";
import { fill, h, patch } from "../../ui/dom.js";
import { amount, percent, plural, quantity } from "../../ui/format.js";
import { lineage, lookAlike, roleChip, roleColor, roleLabel } from "../../ui/roles.js";
import { url } from "../../ui/url.js";
import { fullName, lastName, ownerOf } from "./own-part.js";
import { resourcePicker } from "./resource-picker.js";

// The tree is the keyboard's way to every role, so thinner blocks than this are not tab stops.
const FOCUSABLE = 0.1;
// At the usual height a thinner block has no room for its name.
const NAMED = 0.03;
// With more such blocks in its first division, the icicle grows until all have room, and scrolls.
const MOST_UNNAMED = 3;

export function icicle(run) {
  const choice = resourcePicker(run.resources, null);
  const group = { role: "group", "aria-label": "The cluster by role", onclick: choose };
  const scroller = h(".icicle-scroll", group, h(".icicle"));
  const caption = h("p.note");
  const up = button(
    "‹ Zoom out",
    () => url.set({ within: lineage(url.get("within")).at(-2) }),
    "small",
  );
  const element = card({ title: "The cluster by role" }, h(".row", choice, up), caption, scroller);

  function show({ resource, within, whole, blocks }) {
    choice.value = resource;
    choice.hidden = run.resources.length < 2;
    up.hidden = !within;
    const unnamed = ({ level, size }) => level === (within ? 1 : 0) && size < NAMED * whole;
    const crowded = blocks.filter(unnamed).length > MOST_UNNAMED;
    fill(caption, subject(resource, within, whole, run), crowded && " Scroll it to see all.");
    element.classList.toggle("crowded", crowded);
    scroller.tabIndex = crowded ? 0 : -1;
    scroller.style.setProperty("--blocks", blocks.length);
    const levels = Math.max(1, ...blocks.map((block) => block.level + 1));
    const pale = palerBlocks(blocks);
    const frame = { resource, whole, levels };
    const drawn = blocks.map((block) => draw(block, frame, pale.has(block)));
    patch(scroller.firstChild, h(".icicle", drawn));
  }
  return { element, show };
}

function choose({ target }) {
  const block = target.closest("button");
  if (block) url.set({ ...block.dataset, roles_page: null });
}

function subject(resource, within, whole, { direct }) {
  const owner = within ? roleChip(within) : "the cluster";
  if (!whole) return [within ? owner : "The cluster", ` has no ${resource}.`];
  const how = direct ? "" : ", in tasks or offers";
  return [`Who holds the ${quantity(resource, whole)} of `, owner, `${how}.`];
}

/** Where a block would look like the one above it, every other one is drawn paler. */
function palerBlocks(blocks) {
  const pale = new Set();
  const lastInLevel = [];
  for (const block of blocks.filter(({ role }) => role)) {
    const above = lastInLevel[block.level];
    if (above && !pale.has(above) && lookAlike(ownerOf(above.role), ownerOf(block.role))) pale.add(block);
    lastInLevel[block.level] = block;
  }
  return pale;
}

function draw(block, { resource, whole, levels }, pale) {
  const { kind, role, level, start, size, divided, largest = [] } = block;
  const fraction = size / whole;
  const columns = divided ? 1 : levels - level;
  const style = {
    left: percentOf(level / levels),
    width: percentOf(columns / levels),
    top: percentOf(start / whole),
    height: percentOf(fraction),
  };
  const name = role ? shortName(role) : kind === "rest" ? plural(block.roles, "small role") : kind;
  const title = `${role ? fullName(role) : name}: ${quantity(resource, size)}, ${percent(fraction)}`;
  const label = h(
    "span.label",
    h("span.name.clip", { dir: "auto" }, name),
    h("span.amount.clip", amount(resource, size)),
    largest.map((path) => h("span.member.clip", { dir: "auto" }, shortName(path))),
  );
  if (!role) return h(`.${kind}`, { style, title }, label);
  const props = {
    type: "button",
    style: { ...style, "--color": roleColor(ownerOf(role)) },
    title,
    "aria-label": title,
    tabindex: fraction >= FOCUSABLE ? 0 : -1,
    dataset: block.subroles ? { role, within: role } : { role: ownerOf(role) },
  };
  return h(pale ? "button.pale" : "button", props, label);
}

const shortName = (path) => roleLabel(lastName(path));
const percentOf = (fraction) => `${fraction * 100}%`;
