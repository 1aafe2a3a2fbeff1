// The columns of a scenario's tables of roles, frameworks and agents.
import { clipped } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { quantities, seconds } from "../../ui/format.js";
import { ROLE_COLUMN, roleChip } from "../../ui/roles.js";

const orNone = (format) => (value) =>
  value && Object.keys(value).length ? format(value) : h("span.muted", "–");
const later = (time) => (time > 0 ? seconds(time) : h("span.muted", "at the start"));

export const ROLE_COLUMNS = [
  ROLE_COLUMN,
  { key: "weight", title: "Weight", numeric: true, term: "weight" },
  { key: "frameworks", title: "Frameworks", numeric: true },
  {
    key: "guarantees",
    title: "Guarantee",
    sortable: false,
    term: "guarantee",
    format: orNone(quantities),
  },
  { key: "limits", title: "Limit", sortable: false, term: "limit", format: orNone(quantities) },
  {
    key: "reserved",
    title: "Reserved",
    sortable: false,
    term: "reserved",
    format: orNone(quantities),
  },
  {
    key: "allocated",
    title: "Allocated at the start",
    sortable: false,
    term: "allocated",
    format: orNone(quantities),
  },
];

export const frameworkColumns = (direct) => [
  { key: "framework", title: "Framework", format: (name) => clipped(name) },
  {
    key: "roles",
    title: "Roles",
    format: (roles) => (roles && !roles.includes(" ") ? roleChip(roles) : clipped(roles)),
  },
  { key: "running", title: "Running", numeric: true },
  { key: "arriving", title: "Arriving", numeric: true },
  { key: "task", title: "First task", sortable: false, format: orNone(quantities) },
  ...(direct ? JOB_COLUMNS : OFFER_COLUMNS),
];

const JOB_COLUMNS = [
  { key: "jobs", title: "Jobs", numeric: true, term: "job" },
  { key: "largest_gang", title: "Most tasks in a job", numeric: true },
];

const OFFER_COLUMNS = [
  {
    key: "refuse",
    title: "Refuses for",
    numeric: true,
    term: "filter",
    format: (time) => (time == null ? "ever" : seconds(time)),
  },
  {
    key: "suppress_when_idle",
    title: "When idle",
    term: "suppress",
    format: (does) => (does ? "suppresses" : "declines"),
  },
];

export const AGENT_COLUMNS = [
  {
    key: "name",
    title: "Name",
    format: (name, { active }) => clipped(active ? name : `${name} (inactive)`),
  },
  { key: "count", title: "Copies", numeric: true },
  {
    key: "amounts",
    title: "Each has",
    sortable: false,
    format: (amounts, { resources }) => h("span", { title: resources }, quantities(amounts)),
  },
  { key: "reserved_to", title: "Reserved to", term: "reserved", format: orNone(clipped) },
  { key: "attributes", title: "Attributes", format: orNone(clipped) },
  {
    key: "joins",
    title: "Joins",
    numeric: true,
    format: (time) => (time == null ? "never" : later(time)),
  },
];
