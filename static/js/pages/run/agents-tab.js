// Where is everything, and what is left? The whole cluster at the slider's round.
import { api, isAbort } from "../../ui/api.js";
import { card, field, segmented, select } from "../../ui/controls.js";
import { reportFailure } from "../../ui/dialog.js";
import { debounce, fill, h } from "../../ui/dom.js";
import { percent, quantities, resourceName } from "../../ui/format.js";
import { roleChip, roleColor } from "../../ui/roles.js";
import { table } from "../../ui/table.js";
import { onThemeChange } from "../../ui/theme.js";
import { url } from "../../ui/url.js";
import { askForCauses } from "./agents/causes.js";
import { keyOf } from "./agents/cells.js";
import { agentDetail } from "./agents/detail.js";
import { AgentGrid } from "./agents/grid.js";
import { resourceBars, tiles } from "./agents/tiles.js";
import { agentLink, answerFor, legend, roomTable } from "./agents/words.js";
import { detailedRecording } from "./rerecording.js";

/** @import {Agent, Colouring, Picture} from "./agents/types.js" */

const STATE = ["group", "colour", "resource", "agent", "framework", "cause_job"];
const COLOURINGS = [
  { value: "holder", label: "Who holds most" },
  { value: "full", label: "How full" },
  { value: "cause", label: "Why a job waits" },
];
const MOST_TILE_RESOURCES = 4;
const POINTER_REST_MS = 50;
// Listing thousands of agents costs several frames, so it waits until playing has surely stopped.
const SLIDER_REST_MS = { tiles: 250, grid: 1200 };

/**
 * @param {HTMLElement} root
 * @param {any} view
 */
export async function mount(root, view) {
  const { run, signal } = view;
  const path = `runs/${run.id}/`;
  const differs = await detailedRecording(root, view);
  const sentence = h("p.answer.steady");
  const [controls, question, keys] = [h(".form-row"), h(".agent-question"), h(".legend")];
  const [drawing, room] = [h(".stack"), h(".agent-room")];
  const hover = h(".agent-hover", { hidden: true, "aria-hidden": true });
  const detail = agentDetail(view);
  /** @type {{picture: Picture, colouring: Colouring}} */
  let shown;
  /** @type {AbortController | undefined} */
  let asking;
  /** @type {{query: string, picture: Promise<Picture>} | undefined} */
  let ahead;
  /** @type {number | null} */
  let hovered = null;

  /**
   * @param {number} cell
   * @returns {Promise<Agent>}
   */
  const agentIn = (cell) =>
    api.get(`${path}agent/`, { round: view.round, group: shown.picture.group, cell }, { signal });
  const describeHovered = debounce(async () => {
    const cell = hovered;
    const agent = cell === null ? null : await agentIn(cell).catch(() => null);
    if (!agent || cell === null || cell !== hovered) return;
    const marks = grid.cell(cell);
    const key = marks && keyOf(shown.picture, marks);
    const bars = resourceBars(agent, run.resources.slice(0, MOST_TILE_RESOURCES), false);
    fill(hover, h("strong.clip", agent.agent), key && shown.colouring.chip(key), bars);
    hover.hidden = false;
  }, POINTER_REST_MS);
  const grid = new AgentGrid({
    onPick: (cell) => agentIn(cell).then(({ agent }) => url.set({ agent }), reportFailure),
    onHover(cell, { clientX, clientY }) {
      hover.style.left = `${Math.min(clientX + 14, innerWidth - 290)}px`;
      hover.style.top = `${clientY + 16}px`;
      if (cell === null) hover.hidden = true;
      else if (cell !== hovered) describeHovered();
      hovered = cell;
    },
    signal,
  });

  function draw() {
    const { picture, colouring } = shown;
    const resources = run.resources.slice(0, MOST_TILE_RESOURCES);
    const focused = drawing.contains(document.activeElement);
    if (picture.tiles) {
      fill(drawing, tiles(picture, colouring, resources));
      if (focused) drawing.querySelector("[aria-pressed=true]")?.focus({ preventScroll: true });
    } else {
      if (drawing.firstChild !== grid.element) fill(drawing, grid.element);
      grid.show(picture, colouring);
    }
    fill(keys, legend(picture, colouring));
  }

  /** @type {(query: object, signal: AbortSignal) => Promise<Picture>} */
  const pictureFor = (query, signal) =>
    ahead?.query === JSON.stringify(query)
      ? ahead.picture
      : api.get(`${path}agent-picture/`, query, { signal });

  /** @param {{round: number}} query */
  function askAhead(query) {
    const asked = (ahead = { query: JSON.stringify(query), picture: pictureFor(query, signal) });
    asked.picture.catch(() => ahead === asked && (ahead = undefined));
    view.expectTime(query.round, asked.picture);
  }

  async function show() {
    asking?.abort();
    const request = (asking = new AbortController());
    const either = AbortSignal.any([signal, request.signal]);
    const by = chosenColouring();
    question.hidden = by !== "cause";
    try {
      const causes = by === "cause" ? await askForCauses(question, view, either) : null;
      const [group, resource, agent] = ["group", "resource", "agent"].map(url.get);
      const query = { round: view.round, group, resource, agent, explanation: causes?.explanation };
      const [picture] = await Promise.all([pictureFor(query, either), detail.update()]);
      either.throwIfAborted();
      // The server works on the next frame while this one is painted.
      if (view.nextRound && !causes) askAhead({ ...query, round: view.nextRound });
      shown = { picture, colouring: causes?.colouring ?? { by, colourOf: roleColor, chip: roleChip } };
    } catch (error) {
      if (isAbort(error)) return;
      throw error;
    }
    draw();
    fill(sentence, answerFor(shown.picture, url.get("resource")));
    fill(room, roomTable(shown.picture));
    showControls(controls, shown.picture, run);
    root.dataset.round = String(shown.picture.round);
  }

  view.onRound(show);
  url.watch(STATE, () => show().catch(reportFailure), signal);
  const reveal = () => detail.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
  url.watch(["agent"], () => document.activeElement === grid.canvas || setTimeout(reveal), signal);
  onThemeChange(() => shown && draw(), signal);
  fill(
    root,
    differs,
    sentence,
    card({}, controls, question, drawing, keys, hover),
    detail.element,
    card({ title: "What is left" }, room),
  );
  await show();
  // Only now, so that the picture does not wait for the server to list every agent.
  const list = agentTable(view);
  const rest = drawing.contains(grid.element) ? SLIDER_REST_MS.grid : SLIDER_REST_MS.tiles;
  view.onRound(debounce(() => list.setParams({ round: view.round }), rest));
  root.append(card({ title: "All agents", note: "At the end of this round." }, list.element));
}

/** @returns {Colouring["by"]} */
function chosenColouring() {
  const chosen = url.get("colour");
  return chosen === "full" || chosen === "cause" ? chosen : "holder";
}

/**
 * They are made once, so that an open menu stays open while the run plays.
 * @param {HTMLElement} element
 * @param {Picture} picture
 * @param {{resources: string[]}} run
 */
function showControls(element, { attributes, group, tiles }, { resources }) {
  const values = { colour: chosenColouring(), group, resource: url.get("resource") ?? "" };
  /** @type {(name: string) => (value: string) => void} */
  const set = (name) => (value) => url.set({ [name]: value });
  if (!element.firstChild) {
    const groups = [
      { value: "@none", label: "Nothing" },
      { value: "@size", label: "Size" },
      ...attributes.map((value) => ({ value, label: value })),
    ];
    const fills = [
      { value: "", label: "The fullest resource" },
      ...resources.map((value) => ({ value, label: resourceName(value) })),
    ];
    const colours = segmented(COLOURINGS, values.colour, set("colour"), "Colour by");
    fill(
      element,
      h(".field.agent-colours", h("span", "Colour by"), colours),
      field("Group by", select(groups, group, set("group"))),
      !tiles && field("Fill with", select(fills, values.resource, set("resource"))),
    );
  }
  const inputs = element.querySelectorAll(".segmented, select");
  Object.values(values).forEach((value, at) => Object.assign(inputs[at] ?? {}, { value }));
}

/** @param {any} view */
function agentTable({ run, round, signal }) {
  /** @type {(key: string, title: string, minor: boolean) => object} */
  const amounts = (key, title, minor) => ({ key, title, minor, sortable: false, format: quantities });
  return table({
    label: "Agents",
    source: `runs/${run.id}/agents/`,
    params: { round },
    columns: [
      { key: "agent", title: "Agent", format: (/** @type {string} */ id) => agentLink(id) },
      {
        key: "holder",
        title: "Holds most",
        format: (/** @type {string | null} */ role) => role && roleChip(role),
      },
      {
        ...{ key: "full", title: "Full", numeric: true },
        format: (/** @type {number} */ share) => percent(share, 0),
      },
      amounts("allocated", "Allocated", true),
      !run.direct && amounts("offered", "On offer", true),
      amounts("free", "Free", false),
    ].filter(Boolean),
    pageSize: 8,
    urlKey: "cluster",
    signal,
  });
}
