// A row for each setting, with a link to the run on each seed.
import { startComparison } from "../pages/start-run.js";
import { badge, button, clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { amount, inUnit, percent, resourceName, timeUnit } from "../ui/format.js";
import { table } from "../ui/table.js";
import { figureText, valueText } from "./grid.js";

const MOST_LINKS = 10;
const SEEDS_READ_AT_A_GLANCE = 3;

export function settingsTable(element, { axes, seeds }) {
  let format;
  const shown = (value) => format(value);
  const link = ({ seed, run, status, value }) => {
    const text = status === "done" ? shown(value) : status;
    const title = `Seed ${seed}`;
    return run ? h("a", { href: `/runs/${run}/`, title }, text) : h("span.muted", { title }, text);
  };
  const links = (_, { points }) =>
    h(
      ".seed-links",
      points.slice(0, MOST_LINKS).map(link),
      points.length > MOST_LINKS && h("span.muted", `and ${points.length - MOST_LINKS} more`),
    );
  const total = (resource) => ({
    key: `total.${resource}`,
    title: `Total ${resourceName(resource)}`,
    numeric: true,
    format: (value) => amount(resource, value),
  });
  const spread = [
    { key: "least", title: "Least", numeric: true, format: shown },
    { key: "most", title: "Most", numeric: true, format: shown },
  ];
  const columns = (resources) => [
    ...axes.map(({ field, values }) => {
      const numeric = values.every((value) => typeof value === "number");
      return {
        key: field,
        title: h("span.clip.start", { title: field }, h("bdi", field)),
        numeric,
        format: (value) => (numeric ? String(value) : clipped(value)),
      };
    }),
    { key: "mean", title: "Mean", numeric: true, format: shown },
    {
      key: "verdict",
      title: "Verdict",
      format: (text, { best, rival, met }) =>
        best || rival || met ? badge(text, best ? "good" : "") : h("span.muted", text),
    },
    ...resources.map(total),
    ...(seeds.length > SEEDS_READ_AT_A_GLANCE ? spread : []),
    { key: "runs", title: "Run on each seed", sortable: false, format: links },
    { key: "comparison", label: "Compare", sortable: false, format: compareButton },
  ];
  let view, totalled, watching;

  const row = (setting, best, first) => {
    const values = axes.map(({ field, values: all }, place) => {
      const value = all[setting.places[place]];
      return [field, typeof value === "number" ? value : valueText(value)];
    });
    const verdict = standing(setting, best);
    const runs = setting.points.map((point) => point.run).join(" ");
    const [before, after] = best ? [setting, best] : [first, setting];
    const comparable = before !== after && before.mean != null && after.mean != null;
    const comparison = comparable ? `${before.run} ${after.run}` : null;
    const totals = Object.entries(setting.totals).map(([name, each]) => [`total.${name}`, each]);
    return { ...Object.fromEntries([...values, ...totals]), ...setting, verdict, runs, comparison };
  };
  return (settings, figure) => {
    format = columnFormat(figure, settings);
    // Which totals differ between settings is known only as their points finish.
    const resources = Object.keys(settings[0].totals);
    if (String(resources) !== totalled) {
      totalled = String(resources);
      view?.element.remove();
      watching?.abort();
      watching = new AbortController();
      const options = { label: "Settings", urlKey: "settings", signal: watching.signal };
      view = table({ ...options, rows: [], columns: columns(resources) });
    }
    const best = settings.find((setting) => setting.best);
    view.setRows(settings.map((setting) => row(setting, best, settings[0])));
    if (!view.element.isConnected) element.append(view.element);
    element.hidden = false;
  };
}

function compareButton(runs) {
  if (!runs) return null;
  const [before, after] = runs.split(" ");
  const compare = () => startComparison({ before_run: before, after_run: after });
  const title = "With the starred setting, or else the first: who gains and who loses";
  return Object.assign(button("Compare", compare, "small"), { title });
}

/** A setting that is clearly worse may be so by very little, so it says how much. */
function standing({ best, rival, met, settled, mean, points }, leader) {
  if (met && best && !settled) return "least so far";
  if (met) return best ? "least that is enough" : "enough";
  if (met === false) return points.every(({ status }) => status === "done") ? "not enough" : null;
  if (best || rival) return best ? "best" : "not clearly worse";
  if (!leader || points.some((point) => point.value == null)) return null;
  return leader.mean ? `${percent(Math.abs(mean / leader.mean - 1), 0)} worse` : "worse";
}

/** Times share the unit of the shortest, so that a column compares at a glance. */
function columnFormat(figure, settings) {
  const means = settings.map((setting) => setting.mean).filter(Boolean);
  const unit = means.length > 0 && timeUnit(Math.min(...means));
  const shared = figure.unit === "seconds" && unit && Math.max(...means) / unit.size < 10000;
  return (value) => (shared && value ? inUnit(value, unit) : figureText(figure, value));
}
