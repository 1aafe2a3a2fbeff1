// A laid-out call graph as SVG: a box for each function, an arrow for each pair that calls.
import { svg } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { shortened } from "../ui/text.js";
import { cost, share } from "./figures.js";

const BOX = { width: 196, height: 54 };
const STEP = { x: 216, y: 98 };
const LABEL = { letter: 5.8, height: 12 };
const LETTERS = 24;
const MARGIN = 16;

const centreOf = ([column, row]) => ({
  x: MARGIN + BOX.width / 2 + column * STEP.x,
  y: 20 + BOX.height / 2 + row * STEP.y,
});

export function drawGraph(graph, options) {
  const { unit } = options;
  const byKey = new Map(graph.nodes.map((node) => [node.key, node]));
  const corners = [
    ...graph.nodes.map((node) => node.at),
    ...graph.edges.flatMap((edge) => edge.bends),
  ].map(centreOf);
  const width = Math.max(...corners.map(({ x }) => x)) + BOX.width / 2 + MARGIN + 50;
  const height = Math.max(...corners.map(({ y }) => y)) + BOX.height;
  const arrows = graph.edges.map((edge) => drawEdge(edge, byKey, graph.total, unit));
  hideCrowded(graph.edges.map((edge, index) => ({ total: edge.total, label: arrows[index][1] })));
  const boxes = graph.nodes.map((node) => drawNode(node, graph.total, options));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Call graph" },
    arrows.map(([line]) => line),
    arrows.map(([, label]) => label),
    boxes,
  );
  return { picture, width, height };
}

/** Of two labels that would overlap, the cheaper call's shows only when one of its ends is selected. */
function hideCrowded(calls) {
  const kept = [];
  for (const { label } of calls.toSorted((a, b) => b.total - a.total)) {
    const [left, y] = ["x", "y"].map((axis) => Number(label.getAttribute(axis)));
    const right = left + label.lastChild.length * LABEL.letter;
    if (
      kept.some(
        (other) => Math.abs(other.y - y) < LABEL.height && other.left < right && left < other.right,
      )
    ) {
      label.classList.add("crowded");
    } else kept.push({ left, right, y });
  }
}

const callCount = ({ calls, recursive }) =>
  plural(calls, "call") + (recursive ? `, ${number(recursive)} recursive` : "");

function summary(figures, unit) {
  const parts = [`total ${cost(figures.total, unit)}`, `self ${cost(figures.self, unit)}`];
  return [...parts, figures.calls && callCount(figures)].filter(Boolean).join(", ");
}

function drawNode(node, whole, { unit, format, palette, onPick }) {
  const { x, y } = centreOf(node.at);
  const text = (line, style, content) =>
    svg(`text.${style}`, { x: 12, y: 17 + line * 14.5 }, content);
  const amount = (value) => cost(value, unit, { bare: true });
  const props = {
    transform: `translate(${x - BOX.width / 2} ${y - BOX.height / 2})`,
    style: {
      "--color": node.package ? palette.color(node.package) : "var(--line-strong)",
      "--heat": `${8 + 42 * Math.sqrt(Math.min(1, node.self / whole))}%`,
    },
    dataset: { key: node.key },
    role: "button",
    tabindex: 0,
    "aria-label": `${node.name}: ${summary(node, unit)}`,
    onclick: () => onPick(node.key),
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPick(node.key);
    },
  };
  return svg(
    "g.call-node",
    props,
    svg("title", `${node.name}\n${summary(node, unit)}`),
    svg("rect", { ...BOX, rx: 7 }),
    text(0, "name", shortened(node.short, LETTERS)),
    text(
      1,
      "figure",
      [`total ${amount(node.total)}`, share(node.total, { unit, format, total: whole })]
        .filter(Boolean)
        .join(" · "),
    ),
    text(
      2,
      "figure",
      `self ${amount(node.self)}${node.calls ? ` · ${plural(node.calls, "call")}` : ""}`,
    ),
  );
}

function drawEdge(edge, byKey, whole, unit) {
  const [caller, callee] = [byKey.get(edge.caller), byKey.get(edge.callee)];
  const route =
    caller === callee
      ? loop(centreOf(caller.at))
      : curve([caller.at, ...edge.bends, callee.at].map(centreOf));
  const thickness = 1 + (route.back ? 1.5 : 4) * Math.min(1, edge.total / whole);
  const { x, y, angle } = route.tip;
  const size = 4 + thickness * 0.7;
  const dataset = { caller: edge.caller, callee: edge.callee };
  const title = () =>
    svg("title", `${caller.short} → ${callee.short}\n${summary(edge, unit)}`);
  const line = svg(
    route.back ? "g.call-edge.back" : "g.call-edge",
    { dataset },
    title(),
    svg("path", { d: route.path, "stroke-width": thickness }),
    svg("polygon", {
      points: `${-size},-3 ${size},-3 0,8`,
      transform: `translate(${x} ${y}) rotate(${angle})`,
    }),
  );
  const figures = [cost(edge.total, unit, { bare: true }), edge.calls && `${number(edge.calls)}×`];
  return [
    line,
    svg(
      "text.call-label",
      { ...route.label, dataset },
      title(),
      figures.filter(Boolean).join(" · "),
    ),
  ];
}

/** An arrow that runs upwards closes a cycle, and keeps to the right of any that runs down. */
function curve(points) {
  const back = points.at(-1).y < points[0].y;
  const [sign, aside] = back ? [-1, BOX.width / 3] : [1, 0];
  const [first, last] = [points[0], points.at(-1)];
  const lean = (from, to) => Math.max(-BOX.width / 3, Math.min(BOX.width / 3, (to.x - from.x) / 6));
  const start = {
    x: first.x + (aside || lean(first, points[1])),
    y: first.y + (sign * BOX.height) / 2,
  };
  const end = {
    x: last.x + (aside || lean(last, points.at(-2))),
    y: last.y - sign * (BOX.height / 2 + 9),
  };
  const passes = points
    .slice(1, -1)
    .flatMap(({ x, y }) =>
      [-1, 1].map((side) => ({ x: x + (back ? 8 : 0), y: y + (side * sign * BOX.height) / 2 })),
    );
  const stops = [start, ...passes, end];
  const pieces = stops.slice(1).map((to, index) => {
    const from = stops[index];
    return `C${from.x} ${(from.y + to.y) / 2} ${to.x} ${(from.y + to.y) / 2} ${to.x} ${to.y}`;
  });
  const near = passes.length
    ? { x: passes[0].x, y: passes[0].y - sign * 8 }
    : { x: start.x * 0.35 + end.x * 0.65, y: start.y * 0.42 + end.y * 0.58 };
  const label = { x: near.x + 7, y: near.y + 3 };
  return {
    path: `M${start.x} ${start.y}${pieces.join("")}`,
    tip: { ...end, angle: back ? 180 : 0 },
    label,
    back,
  };
}

function loop({ x, y }) {
  const side = x + BOX.width / 2;
  const path = `M${side} ${y - 14}C${side + 36} ${y - 26} ${side + 36} ${y + 12} ${side + 9} ${y + 12}`;
  return {
    path,
    tip: { x: side + 9, y: y + 12, angle: 90 },
    label: { x: side - 30, y: y - 32 },
    back: true,
  };
}
