// The form that starts a sweep. It stays as it was typed when the server refuses it.
import { api } from "../ui/api.js";
import { debounce, fill, h, pageData } from "../ui/dom.js";
import { onSubmit } from "../ui/form.js";
import { plural } from "../ui/format.js";
import { errorMessage } from "../ui/states.js";
import { url } from "../ui/url.js";
import { AxisRow, OTHER } from "./axis-row.js";
import { valueText } from "./grid.js";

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
    form.elements.scenario.addEventListener("change", ({ target }) => {
      url.set({ scenario: target.value }, { replace: true });
      this.attempt(() => this.suggest());
    });
    form.addEventListener("input", this.recount);
  }

  async open() {
    await this.suggest();
    const earlier = url.get("like") && (await api.get(`sweeps/${url.number("like", 0)}/`));
    if (earlier) this.form.elements.seeds.value = earlier.seeds.length;
    for (const axis of earlier?.axes ?? []) {
      const row = this.add(axis.field);
      row.values.value = axis.values.map(valueText).join(", ");
      row.typed = true;
    }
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
    const scenario = this.form.elements.scenario.value;
    const { fields, warnings } = await api.get("sweeps/suggestions/", { scenario });
    if (scenario !== this.form.elements.scenario.value) return;
    this.suggestions = fields;
    const lines = warnings.map((warning) => h("p", warning));
    fill(document.getElementById("warnings"), lines).hidden = !lines.length;
    for (const row of this.rows) {
      const kept = row.typed || this.suggestions.some((each) => each.field === row.field);
      row.offer(this.suggestions, kept ? row.field : this.unused());
    }
    this.recount();
  }

  unused() {
    const free = this.suggestions.filter((each) => !this.rows.some((r) => r.field === each.field));
    return free[0]?.field ?? OTHER;
  }

  add(path = this.unused()) {
    const row = new AxisRow(() => {
      this.show(this.rows.filter((each) => each !== row));
      this.adder.focus();
    });
    row.offer(this.suggestions, path);
    this.show([...this.rows, row]);
    return row;
  }

  show(rows) {
    this.rows = rows;
    for (const row of rows) row.remove.disabled = rows.length === 1;
    this.adder.hidden = rows.length === pageData().fields;
    document.getElementById("axes").replaceChildren(...rows.map((row) => row.element));
    this.recount();
  }

  get grid() {
    const axes = this.rows.map((row) => ({ field: row.field, values: row.values.value }));
    return { axes, seeds: Number(this.form.elements.seeds.value) };
  }

  /** Says how many runs Start would queue. A failure here is left for Start to report. */
  async count() {
    const grid = (this.counted = this.grid);
    const filled = this.form.matches(":valid") && grid.axes.every((axis) => axis.field.trim());
    const size = filled && (await api.post("sweeps/size/", grid).catch(() => null));
    if (grid !== this.counted) return;
    const product = () => {
      const settings = plural(size.points / grid.seeds, "setting");
      return `${settings} × ${plural(grid.seeds, "seed")} = ${plural(size.points, "run")}`;
    };
    document.getElementById("size").textContent = size ? (size.problem ?? product()) : "";
  }

  async start() {
    const scenario = this.form.elements.scenario.value;
    const sweep = await api.post("sweeps/", { scenario, ...this.grid });
    location.assign(sweep.url);
  }
}

const element = document.getElementById("new-sweep");
if (element) {
  const form = new SweepForm(element);
  await form.attempt(() => form.open());
  if (!form.rows.length) form.add();
}
