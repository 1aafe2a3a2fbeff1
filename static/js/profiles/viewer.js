// One profile: a flamegraph, a function table and a call graph that share one selection.
import { api, apiUrl } from "../ui/api.js";
import { answer, card } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { downloadButton } from "../ui/download.js";
import { callGraph } from "./call-graph.js";
import { cost, extent, share } from "./figures.js";
import { flamegraph } from "./flamegraph.js";
import { functionPanel } from "./function-panel.js";
import { functionTable } from "./function-table.js";
import { mountViewer } from "./mounting.js";
import { functionLabel, nameInSentence } from "./names.js";
import { packagePalette } from "./palette.js";

const FEW_SAMPLES = 100;

export function mountProfile(element, { id, ...options }) {
  mountViewer(element, { label: "Opening the profile", ...options }, async (state) => {
    const { signal } = state;
    const [profile, top] = await Promise.all([
      api.get(`profiles/${id}/`, null, { signal }),
      api.get(`profiles/${id}/functions/`, { page_size: 3 }, { signal }),
    ]);
    const palette = packagePalette();
    const hottest = top.results[0]?.key;
    const subject = { ...profile, hottest, palette };
    const functions = functionTable(
      { id, label: "Functions", sort: "-self", columns: columns(profile) },
      state,
    );
    return [
      h("div", summary(profile, top.results), remarks(profile)),
      flamegraph(subject, state, { actions: downloads(profile) }),
      h(
        ".columns.level",
        card({ title: "Functions" }, functions),
        functionPanel(profile, state, hottest),
      ),
      callGraph(profile, state, palette),
    ];
  });
}

function summary(profile, [first, ...others]) {
  if (!first?.self) return answer("This ended before a single sample could be taken.");
  const name = (fn) => h("strong", nameInSentence(fn));
  const part = (fn) => share(fn.self, profile) ?? cost(fn.self, profile.unit);
  const next = others
    .filter((fn) => fn.self > 0)
    .map((fn, index) => [
      index ? " and " : ", ahead of ",
      nameInSentence(fn),
      ` (${part(fn)})`,
    ]);
  const whole = profile.unit === "percent" ? "all that was recorded" : extent(profile);
  return answer(
    `Of ${whole}, `,
    name(first),
    " itself takes the most, ",
    h("strong", part(first)),
    next,
    ".",
  );
}

function remarks(profile) {
  const ours = profile.format === "sampled";
  const notes = [
    ours &&
      "This is the CPU time of Offerscope's own engine, not a prediction for a real scheduler. It is sampled in a separate pass, so the round timings are untouched.",
    ...profile.notes,
    profile.samples != null &&
      profile.samples < FEW_SAMPLES &&
      "With so few samples, narrow frames are mostly chance.",
  ];
  const pieces = notes.filter(Boolean).join(" ").split("`");
  return h(
    "p.note.profile-remarks",
    pieces.map((piece, index) => (index % 2 ? h("code", piece) : piece)),
  );
}

function downloads({ id, counted }) {
  const kinds = [
    ["folded", "Folded"],
    ["json", "speedscope"],
    ["svg", "SVG"],
    counted && ["pstats", ".pstats"],
  ];
  return kinds
    .filter(Boolean)
    .map(([kind, format]) =>
      downloadButton("Profile", apiUrl(`profiles/${id}/profile.${kind}`), format),
    );
}

function columns(profile) {
  const { unit, total, counted } = profile;
  const withShare = (value) => {
    const part = share(value, profile);
    return h(
      "span.metered",
      { style: { "--part": value / total } },
      h("span.amount", cost(value, unit, { bare: true })),
      part && h("span.share.muted", part),
    );
  };
  return [
    { key: "name", title: "Function", format: (_, row) => functionLabel(row) },
    { key: "self", title: "Self", numeric: true, format: withShare },
    { key: "total", title: "Total", numeric: true, format: withShare },
    counted && { key: "calls", title: "Calls", numeric: true, minor: true },
  ].filter(Boolean);
}
