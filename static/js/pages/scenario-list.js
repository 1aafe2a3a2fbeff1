// Every scenario, and a way to begin one by hand.
import { api } from "../ui/api.js";
import { clipped, whenClicked } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { table } from "../ui/table.js";
import { url } from "../ui/url.js";
import { timeAgo } from "./run-table.js";
import { Drafts } from "./scenario/drafts.js";

const STARTER = `version: 1
name: My cluster
duration: 60s

roles:
  prod: {weight: 2}

agents:
  - name: node
    count: 10
    resources: {cpus: 8, mem: 32GB}

frameworks:
  - name: web
    roles: [prod]
    tasks:
      - {count: 60, resources: {cpus: 1, mem: 2GB}}
  - name: batch
    roles: [dev]
    tasks:
      - {count: 100, resources: {cpus: 2, mem: 4GB}, duration: 10s}
`;

const address = (scenario) => `/scenarios/${scenario.id}/`;
const columns = [
  { key: "name", title: "Scenario", format: (name, scenario) => clipped(name, address(scenario)) },
  {
    key: "description",
    title: "About",
    sortable: false,
    format: (text) => h("span.clip.wide.muted", text),
  },
  { key: "revision", title: "Revisions", numeric: true, sortable: false, term: "revision" },
  { key: "updated", title: "Changed", numeric: true, format: timeAgo },
];

whenClicked(document.getElementById("write"), async () => {
  url.open(`${address(await api.post("scenarios/", { text: STARTER }))}?tab=editor`);
});

document.getElementById("unsaved").hidden = !new Drafts().all.length;

const onSelect = (scenario) => location.assign(address(scenario));
const options = { label: "Scenarios", source: "scenarios/", sort: "-updated", urlKey: "scenarios" };
document
  .getElementById("scenarios")
  ?.append(table({ ...options, columns, pageSize: 25, onSelect }).element);
