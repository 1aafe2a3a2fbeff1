// The Sweep page: fills in as the points finish.
import { api, apiUrl } from "../ui/api.js";
import { chart } from "../ui/chart.js";
import { button, whenClicked } from "../ui/controls.js";
import { deleteAfterAsking } from "../ui/deletion.js";
import { fill, h, pageData } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { number } from "../ui/format.js";
import { isActive } from "../ui/jobs.js";
import { emptyState, failedState } from "../ui/states.js";
import { onThemeChange } from "../ui/theme.js";
import { url } from "../ui/url.js";
import { figureChoices, readView, viewChoices, viewKeys } from "./choices.js";
import { figureText, settingsOf } from "./grid.js";
import { bars, ceilingFor, heatMap, lines } from "./plots.js";
import { settingsTable } from "./settings-table.js";
import { standing } from "./standing.js";
import { verdict } from "./verdict.js";

const ESTIMATE_FIELD = "allocator.estimate_cost";

const byId = (id) => document.getElementById(id);

let sweep = pageData();
let known, results, timer, latest, choicesShown;
const { axes } = sweep;
const path = `sweeps/${sweep.id}/`;
const pollEvery = 400 + sweep.points / 2;
const act = (action) => () => api.post(`${path}${action}/`).then(refresh);
const showStanding = standing(byId("standing"), { cancel: act("cancel"), resume: act("resume") });
const showSettings = settingsTable(byId("settings"), sweep);
const plot = chart({
  label: `Sweep ${sweep.id}`,
  height: 380,
  csv: byId("download").href,
  onClick: ({ customdata: run }) => run && location.assign(`/runs/${run}/`),
});

async function refresh() {
  clearTimeout(timer);
  const request = (latest = Symbol());
  try {
    const figure = url.get("figure");
    // The status comes first: results fetched after a final status are final too.
    const now = await api.get(path);
    const unchanged =
      now.status === sweep.status && JSON.stringify(now.counts) === JSON.stringify(sweep.counts);
    const kept = unchanged && results?.asked === figure;
    const [fresh, names] = await Promise.all([
      kept ? results : api.get(`${path}results/`, { figure }),
      known?.roles.length ? known : api.get(`${path}figures/`),
    ]);
    if (request !== latest) return;
    [sweep, known, results] = [now, names, { ...fresh, asked: figure }];
    showStanding(sweep, results.errors);
    if (!kept) draw();
  } catch (error) {
    if (request !== latest) return;
    results = null;
    byId("verdict").textContent = "The points could not be read.";
    byId("legend").hidden = true;
    fill(byId("plot"), failedState(error, refresh));
    if (error.status < 500 && error.code !== "unreachable") return;
  }
  if (isActive(sweep)) timer = setTimeout(refresh, pollEvery);
}

function draw() {
  if (!results) return;
  const { figure } = results;
  const all = settingsOf(sweep, results);
  const view = readView(
    sweep,
    all.find((setting) => setting.best),
  );
  const inView = ({ places }) => view.held.every(({ place, value }) => places[place] === value);
  const settings = all.filter(inView);
  fill(byId("verdict"), verdict(sweep, results, all));
  const remarks = results.remarks.map((remark) => h("li", remark));
  fill(byId("remarks"), remarks).hidden = !remarks.length;
  if (sweep.target)
    byId("extent").textContent = `${number(sweep.points)} of ${number(results.values.length)}`;
  showChoices(view, figure);
  showSettings(all, figure);
  showPlot(view, settings, figure);
  const csv = apiUrl(`${path}points/`, { figure: figure.name, format: "csv" });
  byId("report").href = apiUrl(`${path}report/`, { figure: figure.name });
  byId("download").href = plot.element.querySelector(":scope > a").href = csv;
}

function showPlot(view, settings, figure) {
  byId("legend").hidden = settings.every((setting) => setting.mean == null);
  if (byId("legend").hidden && lacksEstimate(figure)) {
    const again = button("Sweep again with the estimate", sweepWithEstimate, "primary");
    fill(byId("plot"), emptyState("Not estimated", `It takes ${ESTIMATE_FIELD}, which was off.`, again));
    byId("verdict").textContent = "These runs did not estimate what a round would cost Mesos.";
    return;
  }
  if (byId("legend").hidden) {
    const why = isActive(sweep)
      ? "The chart fills in as points finish."
      : "No point here has a value for this figure.";
    fill(byId("plot"), emptyState("Nothing to draw", why));
    return;
  }
  if (!plot.element.isConnected) fill(byId("plot"), plot.element);
  const bound = results.sizing?.figure === figure.name ? results.sizing.bound : null;
  const kind = view.heat ? heatMap : view.words ? bars : lines;
  const ceiling = kind === lines && bound != null ? ceilingFor(settings, bound) : null;
  plot.draw(...kind({ axes, ...view, settings, figure, bound, ceiling }));
  const cut = ceiling ? ` What is over ${figureText(figure, ceiling)} is only in the table.` : "";
  byId("legend").textContent = legend(view, settings, figure) + cut;
}

const lacksEstimate = (figure) =>
  figure.name === "mesos_round" &&
  sweep.counts.done > 0 &&
  !axes.some(({ field }) => field === ESTIMATE_FIELD);

async function sweepWithEstimate() {
  const { scenario, revision, engine, target, seeds } = sweep;
  const grid = { axes: [...axes, { field: ESTIMATE_FIELD, values: [true] }], seeds: seeds.length };
  const again = await api.post("sweeps/", { scenario, revision, engine, target, ...grid });
  url.open(`${again.url}?figure=mesos_round`);
}

// Only when they differ, or an open list would close each time that a point finishes.
function showChoices(view, figure) {
  const state = JSON.stringify([view, figure.name, known.roles.length]);
  if (state === choicesShown) return;
  choicesShown = state;
  const choices = byId("choices");
  keepingFocus(choices, () =>
    fill(choices, figureChoices(known, figure.name, (name) => url.set({ figure: name })), viewChoices(axes, view)),
  );
}

function legend({ heat, words }, settings, figure) {
  const spread = heat
    ? "A cell is the mean over the seeds; point at it for the least and the most."
    : words
      ? "A bar is the mean over the seeds, and its whisker runs from the least to the most."
      : "A line is the mean over the seeds, and its band runs from the least to the most.";
  const starred = sweep.target ? "the least that is enough" : "the best";
  const star = settings.some((setting) => setting.best) ? `; a star marks ${starred}` : "";
  const better = sweep.target
    ? `Only the values that the search tried are drawn${star}.`
    : `${figure.higher_is_better ? "Higher" : "Lower"} is better${star}.`;
  return `${sweep.seeds.length > 1 ? spread : ""} ${better} A click opens the run.`;
}

whenClicked(byId("delete"), () =>
  deleteAfterAsking({ path, what: `sweep ${sweep.id}`, then: "/sweeps/" }),
);
url.watch(["figure"], refresh);
url.watch(viewKeys(axes), draw);
onThemeChange(draw);
refresh();
