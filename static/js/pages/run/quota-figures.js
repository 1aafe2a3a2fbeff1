// Quota in figures. A zero limit, an absent one and an exceeded one each read differently.
import { badge, clipped, stats } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { amount, clock, number, quantities, seconds, work } from "../../ui/format.js";
import { ROLE_COLUMN, roleChip, roleColor } from "../../ui/roles.js";
import { table } from "../../ui/table.js";
import { explained, term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { meter } from "./meter.js";

const STATES = {
  over_limit: ["over its limit", "bad"],
  short: ["below, tasks waiting", "bad"],
  unused: ["below, none waiting", "warn"],
  forbidden: ["forbidden", ""],
  at_limit: ["at its limit", "info"],
  met: ["guarantee met", "good"],
  within_limit: ["within its limit", "good"],
  no_quota: ["no quota", ""],
};
export const stateBadge = (state) => badge(...STATES[state]);

const coversSubroles = ({ quota_model: model, roles }) =>
  model === "hierarchical" && roles.some((path) => path.includes("/"));
const guaranteeText = (value, { resource }) =>
  value == null ? h("span.muted", "none") : amount(resource, value);
const limitText = (value, { resource }) =>
  value == null ? h("span.muted", "no limit") : amount(resource, value);

function reachedText({ guarantee, unmet, set_round: set, reached_after: after }) {
  if (guarantee == null) return "–";
  if (after == null) {
    const why = "The guarantee of this resource is met, but never together with all the others.";
    return unmet > 0 ? "never" : explained("never in full", why);
  }
  if (after) return set > 1 ? `${clock(after)} after the change` : clock(after);
  return unmet > 0 ? "at once, but lost since" : "at once";
}

const BREACHES = { over_limit: "over_limit", under_guarantee: "short" };

export function breachTable({ run, signal }, onPage) {
  const rounds = (first, { last_round: last }) =>
    first === last ? number(first) : `${number(first)} to ${number(last)}`;
  const columns = [
    ROLE_COLUMN,
    { key: "kind", title: "Breach", format: (kind) => stateBadge(BREACHES[kind]) },
    { key: "size", title: "By up to", numeric: true, format: (_, row) => quantities(row.amount) },
    { key: "start", title: "From", numeric: true, format: clock },
    { key: "seconds", title: "For", numeric: true, format: seconds },
    { key: "first_round", title: "Rounds", numeric: true, format: rounds },
  ];
  return table({
    label: "Breaches",
    source: `runs/${run.id}/breaches/`,
    columns,
    sort: "-size",
    pageSize: 6,
    urlKey: "breaches",
    onPage,
    onSelect: (breach) => url.set(placeOf(breach)),
    signal,
  });
}

/** The state of the page that shows a breach. */
export const placeOf = ({ role, amount, first_round: round }) => ({
  role,
  resource: Object.keys(amount)[0],
  round,
  span: null,
});

export function quotaTable({ run, round, signal }, chosen) {
  const bar = (_, { role, resource, consumed, guarantee, limit }) => {
    const scale = 1.08 * Math.max(consumed, guarantee ?? 0, limit ?? 0);
    return meter(resource, { consumed, guarantee, limit }, { scale, color: roleColor(role) });
  };
  const inUnits = (value, { resource }) => amount(resource, value);
  const subtree = [
    {
      key: "promised_below",
      title: "To subroles",
      numeric: true,
      term: "promised to subroles",
      format: guaranteeText,
    },
    { key: "unmet", title: "Unmet", numeric: true, term: "unmet guarantee", format: inUnits },
  ];
  const columns = [
    ROLE_COLUMN,
    { key: "resource", title: "Resource", format: (name) => clipped(name) },
    { key: "consumed", title: "Consumed", numeric: true, term: "consumed", format: inUnits },
    {
      key: "guarantee",
      title: "Guarantee",
      numeric: true,
      term: "guarantee",
      format: guaranteeText,
    },
    { key: "limit", title: "Limit", numeric: true, term: "limit", format: limitText },
    ...(coversSubroles(run) ? subtree : []),
    { key: "bar", label: "Consumption against quota", format: bar },
    { key: "state", title: "State", sortable: false, format: stateBadge },
    {
      key: "reached_after",
      title: "Reached",
      numeric: true,
      term: "time to guarantee",
      format: (_, row) => reachedText(row),
    },
  ];
  return table({
    label: "Quotas",
    source: `runs/${run.id}/quotas/`,
    params: { round },
    columns,
    pageSize: 8,
    urlKey: "quotas",
    empty: "No role has a quota in this round.",
    selected: (row) => row.role === chosen().role && row.resource === chosen().resource,
    onSelect: ({ role, resource }) => url.set({ role, resource }),
    signal,
  });
}

export function roleFigures(row, run) {
  const { resource } = row;
  const room = explained(
    "Room to grow",
    "What the role may still consume under its own limit and its ancestors', less what their other branches are promised.",
  );
  const subtree = [
    {
      label: term("promised to subroles", "Promised to subroles"),
      value: guaranteeText(row.promised_below, row),
    },
    {
      label: room,
      value: limitText(row.room, row),
      hint: row.room_under && ["under the limit of ", roleChip(row.room_under)],
    },
  ];
  return stats([
    {
      label: term("consumed", "Consumed"),
      value: amount(resource, row.consumed),
      hint: row.consumed_below > 0 && `${amount(resource, row.consumed_below)} by subroles`,
    },
    {
      label: term("guarantee", "Guarantee"),
      value: guaranteeText(row.guarantee, row),
      hint: row.unmet > 0 && `${amount(resource, row.unmet)} unmet`,
    },
    { label: term("limit", "Limit"), value: limitText(row.limit, row) },
    {
      label: term("time to guarantee", "Time to guarantee"),
      value: reachedText(row),
    },
    ...(coversSubroles(run) ? subtree : []),
    run.direct && { label: term("lent", "Lent"), value: amount(resource, row.lent) },
    run.direct && { label: term("borrowed", "Borrowed"), value: amount(resource, row.borrowed) },
  ]);
}

export function lendingTable({ run, signal }, resource) {
  const inWork = (value) => work(resource, value);
  const columns = [
    ROLE_COLUMN,
    { key: "lent", title: "Lent", numeric: true, term: "lent", format: inWork },
    { key: "borrowed", title: "Borrowed", numeric: true, term: "borrowed", format: inWork },
    { key: "evictions", title: "Jobs evicted", numeric: true, term: "evicted" },
    { key: "p95_wait", title: "p95 wait", numeric: true, term: "percentile", format: seconds },
  ];
  return table({
    label: "Lending",
    source: `runs/${run.id}/role-outcomes/`,
    params: { resource },
    columns,
    sort: "-lent",
    pageSize: 8,
    urlKey: "lending",
    selected: ({ role }) => role === url.get("role"),
    onSelect: ({ role }) => url.set({ role }),
    signal,
  }).element;
}

export function headroomFigures(reply, run) {
  const { chosen, available, required, kept_back: keptBack, lent } = reply;
  const { resource } = chosen;
  const figure = (label, amounts) => ({ label, value: amount(resource, amounts[resource] ?? 0) });
  return stats([
    figure("Available", available),
    figure("Required by guarantees", required),
    figure(term("kept back", "Kept back"), keptBack),
    run.direct && figure(term("lent", "Lent"), lent),
  ]);
}
