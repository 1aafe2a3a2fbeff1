// The form that opens in the role tree: another weight or quota, compared with this run.
import { button, field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { actionForm } from "../../ui/form.js";
import { number } from "../../ui/format.js";
import { startComparison } from "../start-run.js";

const asText = (amounts) =>
  Object.entries(amounts)
    .map(([name, value]) => `${name}:${value}`)
    .join(";");

const fieldsOf = ({ weight, guarantees, limits }) => ({
  weight: String(weight),
  guarantees: asText(guarantees),
  limits: asText(limits),
});

/** Gives the form, and `show(round, row)`, which moves it to the round on screen. */
export function whatIfForm(run, round, row, close) {
  const refusal = row.quota_refusal;
  const quota = (value, placeholder) =>
    h("input.mono", { value, placeholder, size: 17, disabled: Boolean(refusal) });
  let before = fieldsOf(row);
  const inputs = {
    weight: h("input", {
      type: "number",
      step: "any",
      min: 0,
      required: true,
      value: before.weight,
    }),
    guarantees: quota(before.guarantees, "none"),
    limits: quota(before.limits, "no limit"),
  };

  async function compare() {
    const edited = Object.entries(inputs).filter(
      ([name, input]) => input.value.trim() !== before[name],
    );
    if (!edited.length) throw new Error("Change the weight or the quota first.");
    const values = edited.map(([name, input]) => [
      name,
      name === "weight" ? input.valueAsNumber : input.value.trim(),
    ]);
    await startComparison({
      run: run.id,
      round,
      keep: false,
      changes: [{ role: row.role, ...Object.fromEntries(values) }],
    });
  }

  const form = actionForm(
    {
      label: `What if, for ${row.role}`,
      confirm: "Compare",
      submit: compare,
      beside: button("Cancel", close, "quiet"),
    },
    field("Weight", inputs.weight),
    field("Guarantee", inputs.guarantees),
    field("Limit", inputs.limits),
  );
  const hint = refusal ?? "Write a quota as cpus:12;mem:4096, with memory in MB.";
  const note = h("p.note");
  form.append(note);
  form.addEventListener("keydown", (event) => event.key === "Escape" && close());

  function show(newRound, newRow) {
    const now = fieldsOf(newRow);
    for (const [name, input] of Object.entries(inputs)) {
      if (input.value.trim() === before[name]) input.value = now[name];
    }
    [round, before] = [newRound, now];
    note.textContent = `This changes the setting in force in round ${number(round)}, and compares the two runs. The scenario stays as it is until you keep the change. ${hint}`;
  }
  show(round, row);
  return { form, show };
}
