// The form that starts a sweep. It stays as it was typed when the server refuses it.
import { api } from "../ui/api.js";
import { debounce, fill, h, pageData } from "../ui/dom.js";
import { onSubmit } from "../ui/form.js";
import { plural } from "../ui/format.js";
import { errorMessage } from "../ui/states.js";
import { shortened } from "../ui/text.js";
import { url } from "../ui/url.js";
import { AxisRow, OTHER } from "./axis-row.js";
import { valueText } from "./grid.js";
import { TargetRow } from "./target-row.js";

const REVISIONS_OFFERED = 100;
const LONGEST_REMEMBERED = 8000;

class SweepForm {
  rows = [];
  suggestions = [];
  recount = debounce(() => this.count());

  constructor(form) {
    this.form = form;
    this.problem = form.appendChild(
      onSubmit(form, document.getElementById("start"), () => this.start()),
    );
    this.adder = document.getElementById("add-axis");
    this.adder.addEventListener("click", () => this.add().choice.focus());
    this.target = new TargetRow(() => this.retarget());
    document.getElementById("target").append(this.target.element);
    const { scenario, revision } = form.elements;
    scenario.addEventListener("change", () => this.attempt(() => this.choose(null)));
    revision.addEventListener("change", () => this.attempt(() => this.suggest()));
    form.addEventListener("input", this.recount);
    for (const type of ["input", "change"]) form.addEventListener(type, () => this.remember());
  }

  /** As it was left, if Back led here; or else like an earlier sweep, if the address names one. */
  async open() {
    const typed = url.get("grid") && JSON.parse(url.get("grid"));
    const like = url.get("like") && (await api.get(`sweeps/${url.number("like", 0)}/`));
    await this.choose(url.number("revision") ?? like?.revision);
    const earlier = typed ?? (like && asTyped(like));
    if (earlier) this.form.elements.seeds.value = earlier.seeds;
    for (const axis of earlier?.axes ?? []) {
      const row = this.add(axis.field);
      row.values.value = axis.values;
      row.typed = true;
    }
    this.target.text = earlier?.target ?? "";
    if (!earlier && url.get("find") === "least") this.target.search();
  }

  retarget() {
    const [first] = this.rows;
    if (first && !first.chosen && !first.typed) first.offer(this.suggestions, this.unused(first));
    this.show(this.rows);
    if (first) this.remember();
    document.getElementById("start").textContent =
      `Start the ${this.target.searching ? "search" : "sweep"}`;
  }

  /** Offers the chosen scenario's revisions, with `wanted` or else the latest selected. */
  async choose(wanted) {
    const { scenario, revision } = this.form.elements;
    const id = scenario.value;
    fill(revision);
    const path = `scenarios/${id}/revisions/`;
    const { results } = await api.get(path, { page_size: REVISIONS_OFFERED });
    if (wanted && !results.some(({ number }) => number === wanted))
      results.push(await api.get(`${path}${wanted}/`));
    if (id !== scenario.value) return;
    const option = ({ number, note }, at) =>
      h(
        "option",
        { value: number },
        `Revision ${number}${at ? "" : " (the latest)"}${note && `: ${shortened(note, 60)}`}`,
      );
    fill(revision, results.map(option)).value = wanted ?? results[0].number;
    await this.suggest();
  }

  get subject() {
    const { scenario, revision } = this.form.elements;
    return { scenario: scenario.value, revision: revision.value };
  }

  async attempt(action) {
    this.problem.hidden = true;
    try {
      await action();
    } catch (error) {
      fill(this.problem, errorMessage(error)).hidden = false;
    }
  }

  async suggest() {
    const subject = (this.suggestedFor = this.subject);
    url.set(subject, { replace: true });
    const { fields, figures, warnings } = await api.get("sweeps/suggestions/", subject);
    if (subject !== this.suggestedFor) return;
    this.suggestions = fields;
    this.target.offer(figures);
    showWarnings("warnings", warnings);
    for (const row of this.rows) {
      const kept = row.typed || this.suggestions.some((each) => each.field === row.field);
      row.offer(this.suggestions, kept ? row.field : this.unused(row));
    }
    this.recount();
  }

  /** A search of a cluster with one pool of agents is for their number. */
  unused(except) {
    const others = this.rows.filter((row) => row !== except);
    const free = this.suggestions.filter((each) => !others.some((row) => row.field === each.field));
    const pools = this.suggestions.filter((each) => /^agents\b.*\.count$/.test(each.field));
    const counted = this.target.searching && !others.length && pools.length === 1;
    return (counted ? pools : free)[0]?.field ?? OTHER;
  }

  add(path = this.unused()) {
    const row = new AxisRow(() => {
      this.show(this.rows.filter((each) => each !== row));
      this.remember();
      this.adder.focus();
    });
    row.offer(this.suggestions, path);
    this.show([...this.rows, row]);
    return row;
  }

  show(rows) {
    this.rows = rows;
    for (const row of rows) {
      row.remove.disabled = rows.length === 1;
      row.searched = this.target.searching && row === rows[0];
      row.propose();
    }
    this.adder.hidden = rows.length === pageData().fields;
    document.getElementById("axes").replaceChildren(...rows.map((row) => row.element));
    this.recount();
  }

  get grid() {
    const axes = this.rows.map((row) => ({ field: row.field, values: row.values.value }));
    return { axes, seeds: Number(this.form.elements.seeds.value), target: this.target.text };
  }

  /** Says how many runs Start would queue. A failure here is left for Start to report. */
  async count() {
    const grid = (this.counted = this.grid);
    const filled = this.form.matches(":valid") && grid.axes.every((axis) => axis.field.trim());
    const asking = () => api.post("sweeps/size/", { ...this.subject, ...grid }, { readOnly: true });
    const size = filled && (await asking().catch(() => null));
    if (grid !== this.counted) return;
    showWarnings("field-warnings", size?.warnings ?? []);
    const product = () => {
      if (size.searched) return `About ${size.searched} of ${plural(size.points, "possible run")}`;
      const settings = plural(size.points / grid.seeds, "setting");
      return `${settings} × ${plural(grid.seeds, "seed")} = ${plural(size.points, "run")}`;
    };
    document.getElementById("size").textContent = size ? (size.problem ?? product()) : "";
  }

  async start() {
    this.remember();
    const sweep = await api.post("sweeps/", { ...this.subject, ...this.grid });
    url.open(sweep.url);
  }

  remember() {
    const grid = JSON.stringify(this.grid);
    url.set({ grid: grid.length <= LONGEST_REMEMBERED ? grid : null }, { replace: true });
  }
}

function asTyped({ axes, seeds, target }) {
  const typed = axes.map(({ field, values }) => ({
    field,
    values: values.map(valueText).join(", "),
  }));
  return { axes: typed, seeds: seeds.length, target };
}

function showWarnings(id, warnings) {
  const lines = warnings.map((warning) => h("p", warning));
  fill(document.getElementById(id), lines).hidden = !lines.length;
}

const element = document.getElementById("new-sweep");
if (element) {
  const form = new SweepForm(element);
  await form.attempt(() => form.open());
  if (!form.rows.length) form.add();
}
