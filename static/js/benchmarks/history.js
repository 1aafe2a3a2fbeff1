// One benchmark: its history, its latest growth curve, and a form to run it again.
import { api } from "../ui/api.js";
import { seriesColor } from "../ui/colors.js";
import { answer, card } from "../ui/controls.js";
import { fill, h, pageData } from "../ui/dom.js";
import { dateTime, seconds } from "../ui/format.js";
import { load } from "../ui/states.js";
import { drawn, logTicks, timeLine, timeTicks } from "./charts.js";
import { growthCard, resultAnswer } from "./results.js";
import { runsCard } from "./runs-card.js";
import { startCard } from "./start.js";
import { changeText, setupText, strong } from "./wording.js";

const CHARTED_RUNS = 300;
const CHARTED_SETUPS = 6;
const benchmark = pageData();

function lead(latest) {
  if (!latest)
    return answer("This benchmark has no history yet. Time it now, and again after each change.");
  const { previous, change } = latest.summary;
  const since = previous && ["Against the run before: ", strong(changeText(change)), "."];
  return resultAnswer({ ...latest.summary, size: latest.size }, since);
}

/** A line for each set-up, since times at other sizes or on other machines are not a trend. */
function historyCard(runs) {
  const hosts = new Set(runs.map((run) => run.hardware.host));
  const groups = Map.groupBy(
    runs,
    (run) => setupText(run) + (hosts.size > 1 && hosts.size <= 3 ? ` · ${run.hardware.host}` : ""),
  );
  const shown = [...groups].slice(0, CHARTED_SETUPS);
  const traces = shown.map(([name, alike], index) => {
    const medians = alike.map((run) => run.summary.median);
    const [array, arrayminus] = [
      alike.map(({ summary }) => summary.max - summary.median),
      alike.map(({ summary }) => summary.median - summary.min),
    ];
    return timeLine(
      name,
      alike.map((run) => runs.length - runs.indexOf(run)),
      medians,
      index,
      {
        mode: "lines+markers",
        error_y: {
          array,
          arrayminus,
          symmetric: false,
          color: seriesColor(index),
          thickness: 1,
          width: 3,
        },
        text: alike.map((run) =>
          [seconds(run.summary.median), `run ${run.id}`, dateTime(run.finished), run.note]
            .filter(Boolean)
            .join(" · "),
        ),
        hovertemplate: "%{text}<extra></extra>",
      },
    );
  });
  const all = shown.flatMap(([, alike]) =>
    alike.flatMap(({ summary }) => [summary.min, summary.max]),
  );
  const yaxis = Math.max(...all) > 20 * Math.min(...all) ? logTicks(all, seconds) : timeTicks(all);
  const labelled = runs.filter((_, index) => index % Math.ceil(runs.length / 12) === 0);
  const xaxis = {
    tickvals: labelled.map((run) => runs.length - runs.indexOf(run)),
    ticktext: labelled.map((run) => `run ${run.id}`),
  };
  const onClick = (point) => location.assign(runs[runs.length - point.x].url);
  const note =
    "Each point is a run's median, and its bar goes from the fastest repeat to the slowest. Click one to open it.";
  return card(
    { title: "History", note },
    drawn({ label: `History of ${benchmark.name}`, onClick }, traces, {
      xaxis,
      yaxis,
      hovermode: "closest",
      showlegend: true,
    }),
  );
}

const [top, charts] = [h("div"), h(".stack", { hidden: true })];
fill(document.getElementById("view"), top, startCard(benchmark), charts, runsCard(benchmark));
load(top, async (signal) => {
  const query = { benchmark: benchmark.name, status: "done", page_size: CHARTED_RUNS };
  const { results } = await api.get("benchmark-runs/", query, { signal });
  const [plain, grown] = [results.filter((run) => !run.grow), results.find((run) => run.grow)];
  const curve =
    grown && (await api.get(`benchmark-runs/${grown.id}/`, null, { signal })).findings.growth;
  charts.hidden = !results.length;
  fill(
    charts,
    plain.length > 0 && historyCard(plain),
    curve &&
      growthCard(curve, { actions: h("a.button.small", { href: grown.url }, `Run ${grown.id}`) }),
  );
  return lead(plain[0]);
});
