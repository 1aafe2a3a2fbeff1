// The role hierarchy as a table. The server sends only the rows that are open, one page at a time.
import { clipped, select } from "../../ui/controls.js";
import { fill, h, patch } from "../../ui/dom.js";
import { amount, number, percent } from "../../ui/format.js";
import { roleChip } from "../../ui/roles.js";
import { url } from "../../ui/url.js";
import { fullName, lastName, ownerOf } from "./own-part.js";
import { barCell, scaleOf } from "./role-bars.js";
import { whatIfForm } from "./what-if.js";

// The last of these columns shows whichever of the other resources is chosen.
const MOST_RESOURCES = 8;
const SERVICES = {
  guarantee: "guarantee",
  not_asking: "not asking",
  at_limit: "at limit",
  kept_back: "kept back",
};
const columnsOf = ({ direct }) => [
  { sort: "role", title: "Role" },
  { sort: "-weight", title: "Weight", term: "weight" },
  { sort: "-share", title: "Share", term: "dominant share" },
  direct
    ? { sort: "-running", title: "Running" }
    : { sort: "place", title: "Order", term: "offer order" },
  { sort: "-pending", title: "Pending", term: "pending" },
];

// A trace has hundreds of users, of whom few hold anything at one time.
const FEW_ROLES = 30;
export const chosenSort = ({ direct, roles }) =>
  url.get("roles_sort") ?? (direct && roles.length > FEW_ROLES ? "-share" : "role");

export class RoleTree {
  constructor(view) {
    this.run = view.run;
    this.columns = columnsOf(this.run);
    this.headings = this.columns.map((column, index) => heading(this.run, column, index));
    this.resources = this.run.resources.slice(0, MOST_RESOURCES);
    this.scales = this.resources.map(() => h("small"));
    const others = this.run.resources.slice(MOST_RESOURCES - 1);
    const choose = (resource) => url.set({ resource });
    this.others = others.length > 1 && select(others, others[0], choose, "More resources");
    const resources = this.resources.map((name, index) => {
      const title = (index === MOST_RESOURCES - 1 && this.others) || clipped(name);
      return h("th", { scope: "col" }, title, this.scales[index]);
    });
    this.body = h("tbody");
    const grid = h(
      this.run.roles.some((path) => path.includes("/"))
        ? "table.data.tree"
        : "table.data.tree.flat",
      { "aria-label": "Roles" },
      h("thead", h("tr", this.headings, resources)),
      this.body,
    );
    this.element = h(".table-scroll", grid);
    this.editing = null;
  }

  show(reply) {
    this.reply = reply;
    const sort = chosenSort(this.run);
    this.columns.forEach((column, index) => {
      const direction = sort.startsWith("-") ? "descending" : "ascending";
      this.headings[index].ariaSort =
        sort.replace("-", "") === column.sort.replace("-", "") ? direction : null;
    });
    const { resource } = reply.icicle;
    if (this.others && this.run.resources.indexOf(resource) >= MOST_RESOURCES - 1) {
      this.others.value = this.resources[MOST_RESOURCES - 1] = resource;
    }
    const edited = reply.results.find((row) => row.role === this.editing?.role);
    if (edited) this.editing.show(reply.round, edited);
    const scales = this.resources.map((name) => scaleOf(name, reply));
    this.resources.forEach((name, index) => {
      const whole = scales[index] === reply.total[name];
      this.scales[index].textContent = `${whole ? "of" : "0 to"} ${amount(name, scales[index])}`;
    });
    const shape = this.shapeOf(reply);
    if (shape === this.shape) this.updateFigures(reply, scales);
    else this.rebuild(reply, scales);
    this.shape = shape;
  }

  /** All that the rows' controls depend on. While it holds, a new round changes only figures. */
  shapeOf({ results, open_by_default: openByDefault }) {
    const rows = results.map((row) => [row.role, row.open, row.weight, row.guarantees, row.limits]);
    const chosen = [url.get("role"), url.get("roles_search"), this.editing?.role];
    return JSON.stringify([rows, openByDefault, chosen]);
  }

  updateFigures({ results }, scales) {
    const rows = [...this.body.rows].filter((row) => row !== this.editing?.row);
    results.forEach((row, index) => {
      const cells = this.figures(row, scales);
      [...rows[index].cells].slice(-cells.length).forEach((cell, at) => patch(cell, cells[at]));
    });
  }

  rebuild(reply, scales) {
    const focused = this.body.contains(document.activeElement) ? document.activeElement : null;
    const shown = new Set(reply.results.map((row) => row.role));
    const rows = reply.results.map((row) => [
      this.row(row, scales, shown),
      this.editing?.role === row.role && this.editing.row,
    ]);
    const none = url.get("roles_search") ? "No role matches." : "This run has no roles.";
    fill(this.body, rows.length ? rows : this.wideRow("td.muted", none));
    this.restoreFocus(focused);
  }

  // Replacing the rows must not cost the keyboard its place.
  restoreFocus(element) {
    if (!element) return;
    const twin = element.isConnected
      ? element
      : this.body.querySelector(`[aria-label="${CSS.escape(element.ariaLabel)}"]`);
    twin?.focus({ preventScroll: true });
  }

  row(row, scales, shown) {
    const selected = row.role === url.get("role");
    const weight = {
      type: "button",
      "aria-label": `Weight ${row.weight}: try another weight or quota for ${row.role}`,
      "aria-expanded": this.editing?.role === row.role,
      onclick: () => this.edit(this.editing?.role === row.role ? null : row),
    };
    return h(
      "tr",
      { "aria-current": selected ? "true" : null },
      h("th", { scope: "row" }, name(row, selected, shown, this.reply.open_by_default)),
      h("td.num", row.own ? number(row.weight) : h("button.weight", weight, number(row.weight))),
      this.figures(row, scales),
    );
  }

  figures(row, scales) {
    const note = SERVICES[row.service];
    return [
      h("td.num", percent(row.share), row.dominant && h("small", `of ${row.dominant}`)),
      h("td.num", number(this.run.direct ? row.running : row.place), note && h("small", note)),
      h(row.pending ? "td.num" : "td.num.muted", number(row.pending)),
      ...this.resources.map((resource, index) => barCell(row, resource, scales[index])),
    ];
  }

  wideRow(selector, content) {
    const colspan = this.columns.length + this.resources.length;
    return h("tr", h(selector, { colspan }, content));
  }

  edit(row) {
    const { form, show } = row
      ? whatIfForm(this.run, this.reply.round, row, () => this.edit(null))
      : {};
    this.editing = row && { role: row.role, row: this.wideRow("td.what-if", form), show };
    this.show(this.reply);
    form?.querySelector("input").select();
  }
}

function heading(run, { sort, title, term }, index) {
  const reversed = sort.startsWith("-") ? sort.slice(1) : `-${sort}`;
  const onclick = () =>
    url.set({
      roles_sort: chosenSort(run) === sort ? reversed : sort,
      roles_page: null,
    });
  return h(
    index ? "th.num" : "th",
    { scope: "col" },
    h("button.sort", { type: "button", "data-term": term, onclick }, title),
  );
}

function name(row, selected, shown, openByDefault) {
  const cut = row.role.lastIndexOf("/");
  // At the top of a page a row may lack its parent, and then needs its whole path.
  const underParent = cut > 0 && shown.has(row.role.slice(0, cut));
  const text = underParent ? lastName(row.role) : fullName(row.role);
  const twist = {
    type: "button",
    "aria-label": `Subroles of ${row.role}`,
    "aria-expanded": row.open,
    onclick: () => toggle(row, openByDefault),
  };
  const pick = {
    type: "button",
    "aria-label": fullName(row.role),
    "aria-pressed": selected,
    onclick: () => url.set({ role: selected ? null : ownerOf(row.role) }),
  };
  return h(
    ".tree-name",
    { style: { "--depth": row.depth } },
    row.subroles ? h("button.twist", twist) : h("span.twist"),
    h("button.pick", pick, roleChip(ownerOf(row.role), text)),
  );
}

// The URL lists the roles whose state is not the default. Role names hold no spaces.
function toggle({ role, open }, openByDefault) {
  const toggled = new Set((url.get("toggled") ?? "").split(" ").filter(Boolean));
  if (open === openByDefault) toggled.add(role);
  else toggled.delete(role);
  const hidesSelection = open && url.get("role")?.startsWith(`${role}/`);
  url.set({ toggled: [...toggled].join(" "), ...(hidesSelection && { role: null }) });
}
