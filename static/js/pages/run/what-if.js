// The form that opens in the role tree: another weight or quota, compared with this run.
import { api } from "../../ui/api.js";
import { button, field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { actionForm } from "../../ui/form.js";

const asText = (amounts) =>
  Object.entries(amounts)
    .map(([name, value]) => `${name}:${value}`)
    .join(";");

export function whatIfForm(run, round, row, close) {
  const refusal = whyNoQuota(run, row.role);
  const quota = (value, placeholder) =>
    h("input.mono", { value, placeholder, size: 17, disabled: Boolean(refusal) });
  const before = {
    weight: String(row.weight),
    guarantees: asText(row.guarantees),
    limits: asText(row.limits),
  };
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
    const comparison = await api.post("comparisons/", {
      run: run.id,
      round,
      changes: [{ role: row.role, ...Object.fromEntries(values) }],
    });
    location.assign(comparison.url);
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
  form.append(h("p.note", `The change is saved as a new revision, and both are run. ${hint}`));
  form.addEventListener("keydown", (event) => event.key === "Escape" && close());
  return form;
}

function whyNoQuota(run, role) {
  if (role.includes("/") && run.quota_model === "mesos")
    return "Mesos allows a quota on top-level roles only.";
  return null;
}
