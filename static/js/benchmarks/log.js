// An imported Mesos benchmark log: its series side by side, with a ratio for each round.
import { api, apiUrl } from "../ui/api.js";
import { answer, button, card, notice, select } from "../ui/controls.js";
import { deleteButton } from "../ui/deletion.js";
import { fill, h, pageData } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { number, plural, seconds } from "../ui/format.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { url } from "../ui/url.js";
import { ratiosCard, timesCard } from "./log-charts.js";
import { times } from "./wording.js";

const path = `benchmark-logs/${pageData().id}/`;
const view = document.getElementById("view");
const SIMILAR = 0.05;

function ratioCell(ratio) {
  if (!ratio || Math.abs(ratio - 1) <= SIMILAR) return times(ratio);
  return h(`span.toned.${ratio < 1 ? "good" : "bad"}`, times(ratio));
}

function rowsCard({ series, settings }, comparison, signal) {
  const offers = (_, row) =>
    [...new Set(Object.values(row.offers).filter((count) => count != null))]
      .map((count) => number(count))
      .join(" / ");
  const columns = [
    ...(settings.length > 1
      ? [{ key: "setting", title: "Set-up", format: (setting) => h("span.muted", setting) }]
      : []),
    { key: "step", title: "Step" },
    { key: "offers", title: "Offers", numeric: true, minor: true, format: offers },
    ...series.flatMap((name, index) => [
      {
        key: `seconds.${name}`,
        title: name,
        numeric: true,
        format: (_, row) => seconds(row.seconds[name]),
      },
      ...(index
        ? [
            {
              key: `ratio.${name}`,
              title: "Ratio",
              numeric: true,
              format: (_, row) => ratioCell(row.ratio[name]),
            },
          ]
        : []),
    ]),
  ].map((column) => ({ ...column, sortable: false }));
  const rows = table({
    label: "Steps",
    source: `${path}rows/`,
    params: { comparison, baseline: series[0] },
    columns,
    urlKey: "steps",
    pageSize: 25,
    signal,
  });
  const note =
    "A ratio is a time divided by the first series' time. A log has one sample of each step, so a ratio within 5% of 1 means little.";
  const heading = series.length > 1 ? { title: "Side by side", note } : { title: "Steps" };
  return card(heading, h(".long-headings", rows.element));
}

function baselineChoice(series) {
  const choose = (baseline) => url.set({ baseline });
  if (series.length === 2) return button("Swap sides", () => choose(series[1]), "small");
  return h("label.check.small", "Compare with", select(series.toSorted(), series[0], choose));
}

function choices({ comparisons, series, settings, setting, title }, comparison) {
  if (comparisons <= 1 && series.length <= 1 && settings.length <= 1 && !setting) return null;
  const numbered = Array.from({ length: Math.min(comparisons, 500) }, (_, index) => ({
    value: index + 1,
    label: `Comparison ${index + 1} of ${comparisons}`,
  }));
  const options = settings.map((value) => ({ value, label: value || "No set-up named" }));
  return h(
    ".toolbar.log-choice",
    series.length > 1 && baselineChoice(series),
    comparisons > 1 &&
      select(
        numbered,
        comparison,
        (value) => url.set({ comparison: value, baseline: null, setting: null, steps_page: null }),
        "Comparison",
      ),
    settings.length > 1
      ? select(options, setting, (value) => url.set({ setting: value }), "Set-up to chart")
      : h("span.muted", setting),
    comparisons > 1 && title && h("span.muted", title),
  );
}

function unreadCard({ count }, signal) {
  const columns = [
    { key: "line", title: "Line", numeric: true },
    { key: "written", title: "Duration" },
    { key: "text", title: "Where it stands", format: (text) => `…${text}…` },
  ];
  const rows = table({
    label: "Durations left out",
    source: `${path}unread/`,
    columns: columns.map((column) => ({ ...column, sortable: false })),
    search: false,
    signal,
  });
  return card(
    {
      title: `${plural(count, "duration")} left out`,
      note: "These are in the text, but not in a line that a benchmark prints.",
    },
    rows.element,
  );
}

async function show(signal) {
  const comparison = url.number("comparison", 1);
  const asked = { comparison, baseline: url.get("baseline"), setting: url.get("setting") };
  const [found, unread] = await Promise.all([
    api.get(`${path}comparison/`, asked, { signal }),
    api.get(`${path}unread/`, { page_size: 1 }, { signal }),
  ]);
  const compared = found.chart.some((row) => row.ratios.slice(1).some(Boolean));
  return [
    answer(
      found.findings.join(" ") ||
        "This log holds one series. Put headings such as “Before:” and “After:” above two, and they will be compared.",
    ),
    pageData().warnings.map((warning) => notice("warn", warning)),
    choices(found, comparison),
    found.chart.length > 0 &&
      (compared ? h(".columns.level", timesCard(found), ratiosCard(found)) : timesCard(found)),
    rowsCard(found, comparison, signal),
    unread.count > 0 && unreadCard(unread, signal),
  ];
}

fill(
  document.getElementById("actions"),
  h(
    "a.button",
    { href: apiUrl(`${path}measurements/`, { format: "csv" }), download: "" },
    "Download CSV",
  ),
  deleteButton({ path, what: "this log", then: "/benchmarks/" }),
);
url.watch(["comparison", "baseline", "setting"], () =>
  keepingFocus(view, () => load(view, show, { keep: true })),
);
load(view, show);
