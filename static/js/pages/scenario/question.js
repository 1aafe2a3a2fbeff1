// "Could marathon launch 20 more tasks of this size?", answered on the why tab.
import { api } from "../../ui/api.js";
import { card, field, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { actionForm } from "../../ui/form.js";
import { url } from "../../ui/url.js";
import { questionDetails } from "./question-details.js";
import { askingFirst } from "./unsaved-warning.js";

export function questionCard({ scenario, drafts }, { frameworks, counts }) {
  // Past what the server lists, a framework can still be named by typing.
  const listed = frameworks.length === counts.frameworks;
  const names = frameworks.map(({ framework }) => framework);
  const framework = listed
    ? select(names, names[0], chosen)
    : h("input", { list: "framework-names", value: names[0], required: true, onchange: chosen });
  const suggestions =
    !listed &&
    h(
      "datalist",
      { id: "framework-names" },
      names.map((value) => h("option", { value })),
    );
  const count = h("input", { type: "number", min: 1, value: 20, required: true });
  const size = h("input.mono", {
    required: true,
    size: 28,
    oninput: () => (size.dataset.typed = ""),
  });
  const role = h("select");
  const roleField = field("In the role", role);
  const details = questionDetails();

  function chosen() {
    const { roles = [], task } =
      frameworks.find((each) => each.framework === framework.value) ?? {};
    fill(
      role,
      roles.map((name) => h("option", name)),
    );
    roleField.hidden = roles.length < 2;
    if (!("typed" in size.dataset)) size.value = task || "cpus:1;mem:512";
  }

  async function ask() {
    const tasks = {
      framework: framework.value,
      count: count.valueAsNumber,
      resources: size.value,
      role: role.value || undefined,
      ...details.values(),
    };
    const question = await api.post("questions/", {
      scenario: scenario.id,
      revision: scenario.revision,
      ...tasks,
    });
    url.open(question.url);
  }

  const submit = askingFirst(drafts, "Use", scenario.revision, ask);
  chosen();
  const fields = [
    field("Could this framework", framework),
    field("launch this many", count),
    field("more tasks of this size?", size),
    roleField,
  ];
  const note =
    "The tasks go into a copy of this scenario, which is run. You then see whether they launch, and if not, why.";
  const form = actionForm(
    { label: "Is there room for more tasks?", confirm: "Find out", submit },
    fields,
  );
  form.firstChild.after(details.element);
  return card({ title: "Is there room for more?", note }, h(".question", form, suggestions));
}
