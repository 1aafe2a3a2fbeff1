// An agent as a name and a bar for each resource: a small cluster's picture, and any agent's card.
import { clipped } from "../../../ui/controls.js";
import { h } from "../../../ui/dom.js";
import { amount, number, resourceName } from "../../../ui/format.js";
import { roleColor } from "../../../ui/roles.js";
import { url } from "../../../ui/url.js";
import { cellsOf, fullnessColour, groupName, keyOf } from "./cells.js";

/** @import {Agent, Colouring, Picture} from "./types.js" */

/**
 * @param {Agent} agent
 * @param {string[]} resources
 * @param {boolean} byRole Whether to divide each bar among the roles, where those are known.
 * @returns {HTMLElement}
 */
export function resourceBars(agent, resources, byRole) {
  /** @param {string} name */
  function bar(name) {
    const [total, allocated] = [agent.total[name], agent.allocated[name] ?? 0];
    const shares = byRole ? agent.shares : [];
    const plain = shares.length ? "var(--muted)" : fullnessColour(Math.max(0.6, allocated / total));
    /** @param {"allocated" | "offered"} how */
    const parts = (how) => {
      const known = shares.map((share) => ({ size: share[how][name] ?? 0, role: share.role }));
      const rest = (agent[how][name] ?? 0) - known.reduce((sum, { size }) => sum + size, 0);
      return [...known, { size: rest, role: null }]
        .filter(({ size }) => size > total * 1e-6)
        .map(({ size, role }) =>
          h(`i.${how}`, {
            title: `${role ? `${role}: ` : ""}${amount(name, size)} ${how}`,
            style: { width: `${(100 * size) / total}%`, "--color": role ? roleColor(role) : plain },
          }),
        );
    };
    return [
      clipped(resourceName(name)),
      h("span.agent-bar", parts("allocated"), parts("offered")),
      h("span.num", partOf(amount(name, allocated), amount(name, total))),
    ];
  }
  return h("span.agent-bars", resources.filter((name) => agent.total[name]).map(bar));
}

/**
 * "256 of 512 GB", with the unit once where it is the same.
 * @param {string} part
 * @param {string} whole
 */
function partOf(part, whole) {
  const [size, unit] = part.split(/\s/);
  return `${unit === whole.split(/\s/)[1] ? size : part} of ${whole}`;
}

/**
 * @param {Picture} picture
 * @param {Colouring} colouring
 * @param {string[]} resources
 */
export function tiles(picture, colouring, resources) {
  const cells = cellsOf(picture);
  const all = (picture.tiles ?? []).map((agent, at) => {
    const cause = colouring.by === "cause" && keyOf(picture, cells[at]);
    const status = { active: "", inactive: "inactive", absent: "not in the cluster" }[agent.status];
    return h(
      `button.agent-tile.${agent.status}`,
      {
        type: "button",
        "aria-pressed": at === picture.selected,
        dataset: { agent: agent.agent },
        style: cause ? { "--cause": colouring.colourOf(cause) } : {},
        onclick: () => url.set({ agent: agent.agent }),
      },
      h("span.agent-tile-name", h("strong", clipped(agent.agent)), status && h("small", status)),
      cause && colouring.chip(cause),
      resourceBars(agent, resources, colouring.by === "holder"),
    );
  });
  return picture.groups.map((group) => {
    const name = groupName(group, picture.group);
    const heading = name && h("h3", { dir: "auto" }, `${name} · ${number(group.count)}`);
    return h(".stack.close", heading, h(".agent-tiles", all.splice(0, group.count)));
  });
}
