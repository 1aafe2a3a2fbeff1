// A row for each setting, with a link to the run on each seed.
import { badge, clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { table } from "../ui/table.js";
import { figureText, valueText } from "./grid.js";

const MOST_LINKS = 10;

export function settingsTable(element, axes) {
  let figure;
  const shown = (value) => figureText(figure, value);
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
  const columns = [
    ...axes.map(({ field, values }) => {
      const numeric = values.every((value) => typeof value === "number");
      const format = (value) => (numeric ? String(value) : clipped(value));
      return {
        key: field,
        title: h("span.clip.start", { title: field }, h("bdi", field)),
        numeric,
        format,
      };
    }),
    { key: "mean", title: "Mean", numeric: true, format: shown },
    { key: "least", title: "Least", numeric: true, format: shown },
    { key: "most", title: "Most", numeric: true, format: shown },
    { key: "runs", title: "Run on each seed", sortable: false, format: links },
    {
      key: "verdict",
      title: "Verdict",
      format: (text, { best }) => text && badge(text, best ? "good" : ""),
    },
  ];
  const view = table({ label: "Settings", rows: [], columns, urlKey: "settings" });

  const row = (setting) => {
    const values = axes.map(({ field, values: all }, place) => {
      const value = all[setting.places[place]];
      return [field, typeof value === "number" ? value : valueText(value)];
    });
    const verdict = setting.best ? "best" : setting.rival ? "not clearly worse" : null;
    const runs = setting.points.map((point) => point.run).join(" ");
    return { ...Object.fromEntries(values), ...setting, verdict, runs };
  };
  return (settings, chosen) => {
    figure = chosen;
    view.setRows(settings.map(row));
    if (!view.element.isConnected) element.append(view.element);
    element.hidden = false;
  };
}
