// The changed quota and weights, as requests that an operator can send to a master.
import { api, apiUrl } from "../ui/api.js";
import { button, card, notice, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { copyText, downloadButton, downloadJson } from "../ui/download.js";
import { number } from "../ui/format.js";
import { load } from "../ui/states.js";
import { url } from "../ui/url.js";

const SHOWN = 20;
const TITLE = "Take it to the cluster";

const UNCHECKED =
  "An earlier Offerscope wrote these without checking what the master accepts, " +
  "and they may remove a quota. Compare the two runs again before you send any.";

/** `withheld` says for which masters none is written, and why. Early comparisons lack it. */
export function requestsCard(path, withheld) {
  const body = h(".stack");
  load(body, async (signal) => {
    const { count, results } = await api.get(`${path}requests/`, { page_size: SHOWN }, { signal });
    const parts = [...results, ...(withheld ?? [])];
    const views = parts.map((part) => (part.reason ? withheldView(part) : requestView(part)));
    const versions = [...new Set(parts.map((part) => part.masters))].filter(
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
      const refused = withheld?.some(({ masters }) => masters === chosen());
      parts.forEach(
        ({ masters }, at) => (views[at].hidden = masters === "any" ? refused : masters !== chosen()),
      );
    };
    url.watch(["master"], show, signal);
    show();
    const all = h(
      "a",
      { href: apiUrl(`${path}requests/`, { format: "csv" }) },
      `Download all ${number(count)} requests`,
    );
    return [
      !withheld && notice("warn", UNCHECKED),
      versions.length > 1 && h("div", choice),
      views,
      count > SHOWN && all,
    ];
  });
  const note =
    "Send requests in order, and stop if one fails. The curl lines take the master's address from $MASTER. Offerscope never contacts it.";
  return card({ title: TITLE, note }, body);
}

export function byHandCard() {
  const advice =
    "No quota or weight differs, so there is no request to send. The rest is changed by hand: " +
    "a flag by restarting the master, a static reservation by restarting its agent, a dynamic one " +
    "through /unreserve, and a framework's behaviour in its own settings.";
  return card({ title: TITLE }, h("p", advice));
}

function requestView({ method, path, body, note, warning = "", undo, command }) {
  const text = JSON.stringify(body, null, 2);
  // The body has no place for the warning, so the file's name carries it.
  const name = (path === "/weights" ? "weights" : "quota") + (warning && " not checked");
  const actions = [
    button("Copy as curl", () => copyText(command), "quiet small push"),
    body && downloadButton(name, () => downloadJson(name, body), "JSON"),
  ];
  const rest = note.slice(warning.length).trim();
  return h(
    ".request",
    h(".row", h("code", `${method} ${path}`), actions),
    warning && notice("warn", warning),
    body && h("pre.code", { tabindex: 0 }, text),
    rest && h("p.note", rest),
    undo && spareCommand("If the next request fails, put the old quota back", undo),
  );
}

function withheldView({ reason, override }) {
  return h(
    ".request",
    notice("warn", h("strong", "No request is written. "), reason),
    override && spareCommand("Force it", override),
  );
}

function spareCommand(summary, command) {
  return h(
    "details.fold",
    h("summary", summary),
    h("pre.code", { tabindex: 0 }, command),
    button("Copy as curl", () => copyText(command), "quiet small"),
  );
}
