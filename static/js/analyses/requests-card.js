// The changed quota and weights, as requests that an operator can send to a master.
import { api, apiUrl } from "../ui/api.js";
import { button, card, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { copyText, downloadButton, downloadJson } from "../ui/download.js";
import { number } from "../ui/format.js";
import { load } from "../ui/states.js";
import { url } from "../ui/url.js";

const SHOWN = 20;
const TITLE = "Take it to the cluster";

export function requestsCard(path) {
  const body = h(".stack");
  load(body, async (signal) => {
    const { count, results } = await api.get(`${path}requests/`, { page_size: SHOWN }, { signal });
    const views = results.map(requestView);
    const versions = [...new Set(results.map((request) => request.masters))].filter(
      (masters) => masters !== "any",
    );
    const chosen = () => versions.find((version) => version === url.get("master")) ?? versions[0];
    const choices = versions.map((value) => ({ value, label: `Mesos ${value}` }));
    const choice = segmented(
      choices,
      chosen(),
      (master) => url.set({ master }),
      "Version of the master",
    );
    const show = () => {
      choice.value = chosen();
      results.forEach(
        ({ masters }, at) => (views[at].hidden = masters !== "any" && masters !== chosen()),
      );
    };
    url.watch(["master"], show, signal);
    show();
    const all = h(
      "a",
      { href: apiUrl(`${path}requests/`, { format: "csv" }) },
      `Download all ${number(count)} requests`,
    );
    return [versions.length > 1 && h("div", choice), views, count > SHOWN && all];
  });
  const note =
    "Send these to the leading master, in order. The curl lines take its address from $MASTER. Offerscope never contacts it.";
  return card({ title: TITLE, note }, body);
}

export function byHandCard() {
  const advice =
    "No quota or weight differs, so there is no request to send. The rest is changed by hand: " +
    "a flag by restarting the master, a static reservation by restarting its agent, a dynamic one " +
    "through /unreserve, and a framework's behaviour in its own settings.";
  return card({ title: TITLE }, h("p", advice));
}

function requestView({ method, path, body, note, command }) {
  const text = JSON.stringify(body, null, 2);
  const name = path === "/weights" ? "weights" : "quota";
  const actions = [
    button("Copy as curl", () => copyText(command), "quiet small push"),
    body && downloadButton(name, () => downloadJson(name, body), "JSON"),
  ];
  return h(
    ".request",
    h(".row", h("code", `${method} ${path}`), actions),
    body && h("pre.code", { tabindex: 0 }, text),
    note && h("p.note", note),
  );
}
