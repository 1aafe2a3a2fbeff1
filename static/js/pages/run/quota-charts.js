// A role's consumption against its quota, and the cluster's headroom, over a run.
import { seriesColor } from "../../ui/colors.js";
import { quantity, resourceUnit } from "../../ui/format.js";
import { roleColor } from "../../ui/roles.js";
import { countAxis, largest, seriesChart, steps } from "./series-chart.js";

// A longer name on every tick would leave little room for the plot.
const LONGEST_SUFFIX = 8;

export function consumptionChart(view, role, resource) {
  const styles = [
    [roleColor(role), { filled: true }],
    ["var(--ink)", { dash: "dot", width: 1.5 }],
    ["var(--bad)", { dash: "dash", width: 1.5 }],
  ];
  const options = {
    name: "consumption",
    label: `Consumed ${resource} against quota`,
    params: { role, resource },
  };
  return seriesChart(view, { ...options, ...inUnits(resource, styles) });
}

export function headroomChart(view, resource) {
  const styles = [
    [seriesColor(0), {}],
    ["var(--ink)", { dash: "dot", width: 1.5 }],
    [seriesColor(1), { filled: true, width: 1 }],
    [seriesColor(2), { filled: true, width: 1 }],
  ];
  const options = { name: "headroom", label: `Headroom of ${resource}`, params: { resource } };
  return seriesChart(view, { ...options, ...inUnits(resource, styles) });
}

export function lendingChart(view, role, resource) {
  const styles = [2, 3].map((index) => [seriesColor(index), { filled: true, width: 1.5 }]);
  const options = { name: "lending", label: `Lent and borrowed ${resource}`, height: 200 };
  return seriesChart(view, { ...options, params: { role, resource }, ...inUnits(resource, styles) });
}

export function evictionChart(view, role) {
  const figure = (series) => ({
    traces: series.map((line, index) => steps(line, seriesColor(index ? 0 : 5))),
    layout: { yaxis: countAxis(series) },
  });
  const options = { name: "evictions", label: "Jobs evicted so far", height: 200 };
  return seriesChart(view, { ...options, params: { role }, figure });
}

function inUnits(resource, styles) {
  function figure(series) {
    const unit = resourceUnit(resource, largest(series));
    const traces = series.map((line, index) =>
      steps(line, styles[index][0], { ...styles[index][1], scale: 1 / unit.size }),
    );
    const suffix = unit.name || (resource.length > LONGEST_SUFFIX ? "" : resource);
    return { traces, layout: { yaxis: { ticksuffix: ` ${suffix}` } } };
  }
  return { figure, format: (value) => quantity(resource, value) };
}
