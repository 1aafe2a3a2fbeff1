// The bars in the role tree: what each shows, and where they all end.
import { h } from "../../ui/dom.js";
import { amount } from "../../ui/format.js";
import { roleColor } from "../../ui/roles.js";
import { meter } from "./meter.js";
import { ownerOf } from "./own-part.js";

export function barCell(row, resource, scale) {
  const [allocated, offered, reserved] = [row.allocated, row.offered, row.reserved].map(
    (held) => held[resource] ?? 0,
  );
  const figures = {
    allocated,
    offered,
    reserved,
    guarantee: row.guarantees[resource],
    limit: row.limits[resource],
  };
  const label = h(
    allocated ? "span.meter-label" : "span.meter-label.muted",
    offered && !allocated ? `${amount(resource, offered)} offered` : amount(resource, allocated),
    offered > 0 && allocated > 0 && h("span.muted", ` + ${amount(resource, offered)}`),
  );
  return h("td.bar-cell", label, meter(resource, figures, { scale, color: roleColor(ownerOf(row.role)) }));
}

/** The cluster's total, or a tenth of it, or a hundredth: the least that holds every bar. */
export function scaleOf(resource, { total, results }) {
  const reach = (row) => [
    (row.allocated[resource] ?? 0) + (row.offered[resource] ?? 0),
    ...[row.reserved, row.guarantees, row.limits].map((amounts) => amounts[resource] ?? 0),
  ];
  const longest = Math.max(0, ...results.flatMap(reach));
  const whole = total[resource] ?? 0;
  if (!longest || longest >= whole) return whole;
  return whole / 10 ** Math.floor(Math.log10(whole / longest));
}

/** The kinds of mark that these rows' bars have, for a legend that explains nothing else. */
export function marksIn(rows) {
  const fields = {
    offered: "offered",
    reserved: "reserved",
    guarantee: "guarantees",
    limit: "limits",
  };
  const drawn = (mark) => rows.some((row) => Object.keys(row[fields[mark]]).length);
  return ["allocated", ...Object.keys(fields).filter(drawn)];
}
