// One agent in a round. Its amounts are in the recording; what is on it needs the run repeated.
import { api, isAbort } from "../../../ui/api.js";
import { badge, button, card, clipped, notice } from "../../../ui/controls.js";
import { debounce, fill, h } from "../../../ui/dom.js";
import { clock, number, percent, plural, quantities } from "../../../ui/format.js";
import { ROLE_COLUMN } from "../../../ui/roles.js";
import { failedState, load } from "../../../ui/states.js";
import { table } from "../../../ui/table.js";
import { term } from "../../../ui/terms.js";
import { url } from "../../../ui/url.js";
import { costOfRepeating, isSlowToRepeat } from "../long-run.js";
import { resourceBars } from "./tiles.js";

/** @import {Agent} from "./types.js" */

const SLIDER_REST_MS = 350;

/**
 * Follows the address's `agent`. `update` is for after the round or the agent has changed.
 * @param {any} view
 */
export function agentDetail(view) {
  const { run, signal } = view;
  const [title, about, amounts, contents] = [h("span"), h("span"), h(".stack.close"), h(".stack")];
  const close = button("Close", () => url.set({ agent: null }), "quiet small");
  const element = card({ title, note: about, actions: close }, amounts, contents);
  element.classList.add("agent-card");
  element.hidden = true;

  /** @param {AbortSignal} inner */
  async function replay(inner) {
    const query = { round: view.round, agent: url.get("agent") };
    const waiting = { signal: inner, progress: contents, label: "Repeating the run" };
    const reply = await api.get(`runs/${run.id}/agent/contents/`, query, waiting);
    contents.ariaBusy = null;
    return listsOf(reply);
  }

  /** @param {AbortSignal} inner */
  function recorded(inner) {
    const ask = button("Show all that is on it", () => void load(contents, replay, { signal }), "small");
    const rest = run.direct ? "Reservations and GPU cards" : "Offers, filters and reservations";
    contents.ariaBusy = null;
    return [
      h(".stack.close", h("h3", "Jobs"), runningJobs(run.id, view.round, inner)),
      h(".row", h("p.note", `${rest} are not stored. ${costOfRepeating(run, view.round)}`), ask),
    ];
  }

  const replaySoon = debounce(() => {
    const produce = isSlowToRepeat(run) ? recorded : replay;
    if (url.get("agent") && !signal.aborted) load(contents, produce, { signal, keep: true });
  }, SLIDER_REST_MS);

  async function update() {
    const id = url.get("agent");
    element.hidden = !id;
    if (!id) return;
    if (title.textContent !== id) fill(contents);
    fill(title, clipped(id));
    try {
      /** @type {Agent} */
      const agent = await api.get(`runs/${run.id}/agent/`, { round: view.round, agent: id }, view);
      if (id !== url.get("agent")) return;
      const host = agent.hostname !== id && agent.hostname;
      fill(about, [host, ...agent.attributes.split(";")].filter(Boolean).join(" · "));
      fill(amounts, resourceBars(agent, run.resources, true), fits(agent));
      contents.ariaBusy = "true";
      replaySoon();
    } catch (error) {
      if (!isAbort(error)) fill(amounts, failedState(error));
    }
  }
  return { element, update };
}

/**
 * @param {number} run
 * @param {number} round
 * @param {AbortSignal} signal
 */
function runningJobs(run, round, signal) {
  return table({
    label: "Jobs on this agent",
    source: `runs/${run}/jobs/`,
    params: { round, agent: url.get("agent"), state: "running" },
    columns: [
      { key: "framework", title: "Framework", sortable: false, format: cell(clipped) },
      { ...ROLE_COLUMN, minor: true },
      { key: "job", title: "Job", numeric: true },
      { key: "resources", title: "Each task", sortable: false, format: cell(quantities) },
      { key: "arrival", title: "Arrived", numeric: true, minor: true, format: cell(clock) },
    ],
    ...{ pageSize: 6, empty: "No job runs here in this round.", signal },
  }).element;
}

/** @param {Agent} agent */
function fits({ status, usable }) {
  if (status === "absent") return h("p.note", "It is not in the cluster in this round.");
  if (status === "inactive") return h("p", badge("inactive", "warn"), " Nothing starts here.");
  if (!Object.keys(usable).length) return h("p.note", "No further task of any role fits here.");
  return h("p.note", `The largest task that still fits: ${quantities(usable)}.`);
}

/** @param {{contents: any, left_out: number, mismatch: string | null}} reply */
function listsOf({ contents, left_out: leftOut, mismatch }) {
  const framework = { key: "framework", title: "Framework", format: cell(clipped) };
  const size = { key: "amounts", title: "Resources", sortable: false, format: cell(quantities) };
  /** @type {(key: string, title: string) => object} */
  const time = (key, title) => ({
    ...{ key, title, numeric: true, minor: key === "started" },
    format: cell((value) => (value === null ? "never" : clock(value))),
  });
  const onCards = contents.tasks.some((/** @type {any} */ task) => task.cards);
  /** @type {(label: string, title: unknown, rows: object[], columns: unknown[]) => unknown} */
  const list = (label, title, rows, columns) =>
    rows.length > 0 &&
    h(
      ".stack.close",
      h("h3", title),
      table({ label, rows, columns: columns.filter(Boolean), pageSize: 6 }).element,
    );
  const lists = [
    contents.cards.length > 0 && gpuCards(contents.cards),
    list("Tasks", "Tasks", contents.tasks, [
      framework,
      { ...ROLE_COLUMN, minor: true },
      { key: "job", title: "Job", numeric: true, format: cell((job) => job ?? "executor") },
      { key: "tasks", title: "Tasks", numeric: true, minor: true },
      size,
      onCards && { key: "cards", title: "Cards", minor: true },
      time("started", "Started"),
      time("ends", "Ends"),
    ]),
    list("Offers", term("offer", "Unanswered offers"), contents.offers, [framework, ROLE_COLUMN, size]),
    list("Filters", term("filter", "Filters"), contents.filters, [
      ...[framework, { ...ROLE_COLUMN, minor: true }, { ...size, title: "Refused" }],
      time("until", "Until"),
    ]),
    list("Reservations", term("reserved", "Reservations"), contents.reservations, [
      ...[ROLE_COLUMN, size],
      { ...size, key: "free", title: "Of which free" },
    ]),
  ].filter(Boolean);
  return [
    mismatch && notice("warn", mismatch),
    lists.length ? lists : h("p.note", "It has no tasks, offers, filters or reservations."),
    leftOut > 0 && h("p.note", `${plural(leftOut, "more row")} not shown.`),
  ];
}

/**
 * A column's format is also given the whole row, which these functions must not see.
 * @param {(value: any) => unknown} format
 */
const cell = (format) => (/** @type {unknown} */ value) => format(value);

/** @param {number[]} cards */
function gpuCards(cards) {
  const each = cards.map((used, at) =>
    h(
      "li",
      { style: { "--used": `${Math.min(100, used * 100)}%` } },
      h("span.muted", number(at + 1)),
      used ? percent(used, 0) : "free",
    ),
  );
  return h(".stack.close", h("h3", "GPU cards"), h("ol.gpu-cards", each));
}
