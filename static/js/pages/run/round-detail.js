// One round's offers or jobs, and its flamegraph. Only the jobs are stored; the rest takes a rerun.
import { makeProfile } from "../../profiles/run-profile.js";
import { api } from "../../ui/api.js";
import { badge, card, clipped, notice } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { number, quantities, seconds } from "../../ui/format.js";
import { followJob } from "../../ui/jobs.js";
import { ROLE_COLUMN } from "../../ui/roles.js";
import { load } from "../../ui/states.js";
import { table } from "../../ui/table.js";
import { stateLink } from "../tabs.js";

const TONES = { started: "good", evicted: "bad", displaced: "warn" };
const COLUMNS = [
  { key: "agent", title: "Agent", term: "agent", format: (name) => clipped(name) },
  { key: "framework", title: "Framework", term: "framework", format: whyLink },
  { ...ROLE_COLUMN, term: "role" },
  { key: "amounts", title: "Amounts", sortable: false, format: quantities },
  {
    key: "resources",
    title: "As Mesos writes it",
    sortable: false,
    format: (text) => h("span.clip.mono.muted", { title: text }, text),
  },
];

function whyLink(framework) {
  const link = stateLink("a.clip", { tab: "why", framework }, framework);
  return Object.assign(link, { title: framework, dir: "auto" });
}

export function openRound(view) {
  const { round, signal } = view;
  const [offers, flamegraph] = [h(".stack.close"), h("div")];
  const { direct } = view.run;
  if (direct) fill(offers, jobEvents(view, round));
  else load(offers, () => offerList(offers, view, round), { signal });
  load(flamegraph, () => showProfile(flamegraph, view, round), { signal });
  const actions = stateLink(
    "a.button.small",
    { tab: "profile", from: round, to: round },
    "Open in the profile tab",
  );
  return [
    card({ title: `${direct ? "Jobs at the time of" : "Offers in"} round ${number(round)}` }, offers),
    h(".card-head", h("h2", `Where round ${number(round)} spends its time`), actions),
    flamegraph,
  ];
}

export function jobEvents({ run, signal }, round) {
  const event = (name, { evicted_by: by }) => [badge(name, TONES[name]), by && ` for ${by}`];
  const after = (time, row) => `${row.event === "started" ? "waiting" : "running"} ${seconds(time)}`;
  const columns = [
    { key: "event", title: "Event", format: event },
    { key: "framework", title: "Framework", term: "framework", format: whyLink },
    { key: "job", title: "Job", numeric: true, term: "job" },
    { ...ROLE_COLUMN, term: "role" },
    { key: "tasks", title: "Tasks", numeric: true },
    { key: "resources", title: "Each of", sortable: false, format: quantities },
    { key: "agents", title: "Agents", term: "agent", format: (names) => clipped(names) },
    { key: "seconds", title: "After", numeric: true, format: after },
  ];
  const source = `runs/${run.id}/rounds/${round}/jobs/`;
  const empty = "No job started or stopped.";
  return table({ label: "Jobs", source, columns, pageSize: 10, urlKey: "offers", empty, signal })
    .element;
}

async function offerList(holder, { run, signal }, round) {
  const path = `runs/${run.id}/rounds/${round}/`;
  const job = await api.post(`${path}rerun/`, {}, { signal });
  await followJob(holder, job, { label: `Running up to round ${number(round)} again`, signal });
  const { mismatch } = await api.get(`${path}rerun/`, null, { signal });
  const options = {
    label: "Offers",
    source: `${path}offers/`,
    pageSize: 10,
    urlKey: "offers",
    empty: "This round made no offer.",
  };
  return [
    mismatch ? notice("warn", mismatch) : null,
    table({ ...options, columns: COLUMNS, signal }).element,
  ];
}

async function showProfile(holder, { run, signal }, round) {
  const label = `Profiling round ${number(round)}`;
  const profile = await makeProfile(
    holder,
    run.id,
    { first: round, last: round },
    { label, signal },
  );
  const { mountProfile } = await import("../../profiles/viewer.js");
  await mountProfile(fill(holder), { id: profile.id, prefix: "round_", signal });
}
