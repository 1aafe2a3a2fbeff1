// A run's profile tab: the whole run, a range of rounds, or the round under the slider.
import { card, segmented } from "../ui/controls.js";
import { debounce, fill, h } from "../ui/dom.js";
import { keepingFocus } from "../ui/focus.js";
import { number } from "../ui/format.js";
import { load, loadingState } from "../ui/states.js";
import { url } from "../ui/url.js";
import { makeProfile } from "./run-profile.js";
import { mountProfile } from "./viewer.js";

// Long enough that dragging or playing the slider starts no job for the rounds on the way.
const SETTLE_MS = 900;
const SCOPES = [
  { value: "run", label: "Whole run" },
  { value: "round", label: "One round" },
  { value: "range", label: "Range of rounds" },
];

export function mount(root, view) {
  const controls = h(".toolbar");
  const body = h("div");
  fill(root, h(".stack", controls, body));

  const show = () => {
    const rounds = chosenRounds(view.run.rounds);
    const produce = async (signal) => {
      const progress = h("div", loadingState("Opening the profile"));
      const how = h(
        "p.note",
        { hidden: true },
        "A worker runs this again twice: under a stack sampler, and under cProfile.",
      );
      const onUpdate = () => (how.hidden = false);
      fill(body, card({}, progress, how));
      const profile = await makeProfile(progress, view.run.id, rounds, {
        label: `Profiling ${describe(rounds)}`,
        signal,
        onUpdate,
      });
      const viewer = h("div");
      mountProfile(viewer, { id: profile.id, signal });
      compare.href = `/profiles/diff/?before=${profile.id}`;
      compare.hidden = false;
      return viewer;
    };
    const compare = h("a.button.small.push", { hidden: true }, "Compare with another profile");
    keepingFocus(controls, () => fill(controls, scopeControls(rounds, view), compare));
    load(body, produce, { signal: view.signal });
  };

  const followSlider = debounce(() => {
    const following = !view.signal.aborted && scopeOf(chosenRounds(view.run.rounds)) === "round";
    if (following) choose(view.round, view.round, { replace: true });
  }, SETTLE_MS);
  let seen = view.round;
  view.onRound((round) => {
    if (round !== seen) followSlider();
    seen = round;
  });
  // The slider may have moved while another tab was open. A link that names no round sets it.
  const opened = chosenRounds(view.run.rounds);
  if (scopeOf(opened) === "round" && opened.first !== view.round) {
    if (url.get("round")) choose(view.round, view.round, { replace: true });
    else url.set({ round: opened.first }, { replace: true });
  }
  url.watch(["from", "to"], show, view.signal);
  show();
}

function chosenRounds(count) {
  const ends = [url.number("from"), url.number("to")].filter((end) => end != null);
  const inRun = ends.map((end) => Math.min(count, Math.max(1, Math.round(end))));
  return inRun.length ? { first: Math.min(...inRun), last: Math.max(...inRun) } : {};
}

const scopeOf = ({ first, last }) => (first == null ? "run" : first === last ? "round" : "range");
const choose = (from, to, history) =>
  url.set({ from, to, zoom: null, row: null, fns_page: null }, history);

function describe({ first, last }) {
  if (first == null) return "the whole run";
  return first === last ? `round ${number(first)}` : `rounds ${number(first)} to ${number(last)}`;
}

function scopeControls(rounds, view) {
  const scope = scopeOf(rounds);
  const end = (label, value) =>
    h("input", {
      type: "number",
      min: 1,
      max: view.run.rounds,
      required: true,
      value,
      "aria-label": label,
    });
  const [from, to] = [
    end("First round", rounds.first ?? 1),
    end("Last round", scope === "range" ? rounds.last : view.run.rounds),
  ];
  const onsubmit = (event) => {
    event.preventDefault();
    choose(from.value, to.value);
  };
  const range = h(
    "form.row",
    { onsubmit, hidden: scope !== "range" },
    from,
    "to",
    to,
    h("button.button.small", "Profile these"),
  );
  const hint = h(
    "span.small.muted",
    { hidden: scope !== "round" },
    `Round ${number(rounds.first)}. Move the slider for another.`,
  );
  const onchange = (value) => {
    [range.hidden, hint.hidden] = [value !== "range", value !== "round"];
    if (value === "run") choose(null, null);
    if (value === "round") choose(view.round, view.round);
  };
  return [segmented(SCOPES, scope, onchange, "What to profile"), range, hint];
}
