// The Agents tab's answer, its legend, and the table of what room is left.
import { clipped } from "../../../ui/controls.js";
import { h } from "../../../ui/dom.js";
import { amount, number, plural, quantities, quantity, resourceName } from "../../../ui/format.js";
import { explained, term } from "../../../ui/terms.js";
import { stateLink } from "../../tabs.js";
import { fullnessColour } from "./cells.js";

/** @import {Colouring, Picture, Room} from "./types.js" */

const MOST_KEYS = 10;
const STRANDED = "Free, but on an agent that has run out of CPUs or memory, so no task can use it.";
const LARGEST =
  "The most that one task could take on one active agent, with all else that is free beside it. " +
  "Offers, reservations and the remains of several GPU cards do not count. Quota is not considered.";

/** @param {string} agent */
export const agentLink = (agent) =>
  stateLink("a.clip", { tab: "agents", agent }, h("span", { dir: "auto", title: agent }, agent));

/**
 * @param {Picture} picture
 * @param {string | null} resource By default GPUs, where there are any.
 */
export function answerFor({ agents, in_use: used, on_offer: offered, room }, resource) {
  if (!agents) return "There are no agents in this round.";
  const named = (/** @type {string | null} */ name) => room.find((each) => each.resource === name);
  const focus = named(resource) ?? named("gpus") ?? room[0];
  const share = used === agents ? "Every agent" : `${number(used)} of ${plural(agents, "agent")}`;
  return [
    h("strong", used ? share : "No agent"),
    used > 1 && used < agents ? " run tasks" : " runs tasks",
    offered > 0 && `, and ${plural(offered, "has", "have")} an unanswered offer`,
    ". ",
    focus && whatIsLeft(focus),
  ];
}

/** @param {Room} room */
function whatIsLeft({ resource, free, stranded, largest_task: task }) {
  if (!free) return `No ${resourceName(resource)} ${resource.endsWith("s") ? "are" : "is"} free.`;
  const most = task[resource];
  return [
    `Of the ${quantity(resource, free)} free, `,
    stranded > 0 && stranded < free && `${amount(resource, stranded)} cannot be used, and `,
    most ? ["one task could take ", h("strong", amount(resource, most))] : "no task could take any",
    ".",
  ];
}

/** @param {Picture} picture */
export function roomTable({ room }) {
  const head = h(
    "tr",
    h("th", "Resource"),
    h("th.num", "Free"),
    h("th.num", explained("Stranded", STRANDED)),
    h("th.largest", explained("Largest task that fits", LARGEST)),
    h("th.minor", "On"),
  );
  const rows = room.map(({ resource, total, free, stranded, agent, largest_task: task }) =>
    h(
      "tr",
      h("td", clipped(resourceName(resource))),
      h("td.num", amount(resource, free), h("span.muted.whole", ` of ${amount(resource, total)}`)),
      h("td.num", amount(resource, stranded)),
      h("td.largest", agent ? largestTask(resource, task) : h("span.muted", "None")),
      h("td.minor", agent && agentLink(agent)),
    ),
  );
  return h("table.data", { "aria-label": "What is left" }, h("thead", head), h("tbody", rows));
}

/**
 * @param {string} resource
 * @param {Record<string, number>} task
 */
function largestTask(resource, { [resource]: most, ...beside }) {
  const rest = Object.keys(beside).length > 0 && ` with ${quantities(beside)}`;
  return [h("strong", quantity(resource, most)), h("span.muted.whole", rest)];
}

/**
 * @param {Picture} picture
 * @param {Colouring} colouring
 */
export function legend(picture, colouring) {
  /** @type {(colour: string, ...label: unknown[]) => HTMLElement} */
  const key = (colour, ...label) =>
    h("span.key", h("span.swatch", { style: { "--color": colour } }), label);
  const inactive = picture.inactive > 0 && !picture.tiles && h("span.key", "╱ inactive");
  if (colouring.by === "full") {
    const steps = [0.25, 0.5, 0.75].map((share) => key(fullnessColour(share), `${share * 100}%`));
    return [key("var(--line)", "empty"), steps, key(fullnessColour(1), "full"), inactive];
  }
  const inTiles = picture.tiles?.flatMap(({ shares }) => shares.map(({ role }) => role));
  const keys =
    inTiles && colouring.by === "holder"
      ? [...new Set(inTiles)].sort().map((name) => h("span.key", colouring.chip(name)))
      : picture.keys.map(({ name, agents }) => h("span.key", colouring.chip(name), `(${number(agents)})`));
  const more = keys.length - MOST_KEYS;
  return [
    keys.slice(0, MOST_KEYS),
    more > 0 && h("span.key", `and ${number(more)} more`),
    colouring.by === "holder" && [
      key("var(--line)", "free"),
      picture.on_offer > 0 &&
        (picture.tiles ? h("span.key", h("span.swatch.offered"), term("offered")) : h("span.key", "fainter:", term("offered"))),
    ],
    inactive,
  ];
}
