// Who got what? The role tree and the icicle at the slider's round, from one reply.
import { api, apiUrl } from "../../ui/api.js";
import { button, card, searchBox } from "../../ui/controls.js";
import { reportFailure } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { downloadButton } from "../../ui/download.js";
import { pager } from "../../ui/pager.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { icicle } from "./icicle.js";
import { meterLegend } from "./meter.js";
import { marksIn } from "./role-bars.js";
import { showRoleDetail } from "./role-detail.js";
import { chosenSort, RoleTree } from "./role-tree.js";
import { howItWorks, standingSentence } from "./role-words.js";

const PAGE_SIZE = 30;
const STATE = ["role", "toggled", "roles_search", "roles_sort", "roles_page", "resource", "within"];

export async function mount(root, view) {
  const { run, signal } = view;
  const path = `runs/${run.id}/roles/`;
  const sentence = h("p.answer.steady");
  const tree = new RoleTree(view);
  const cluster = icicle(run);
  const csv = downloadButton("Roles", apiUrl(path, { format: "csv" }));
  const pages = pager((page) => url.set({ roles_page: page }), csv);
  const oninput = (text) =>
    url.set({ roles_search: text, roles_page: null, toggled: null }, { replace: true });
  const search = searchBox({ label: "Search roles", oninput });
  const detail = h(".stack");
  const legend = h("div");
  const reveal = () => detail.scrollIntoView({ behavior: "smooth" });
  const toDetail = button("Its frameworks and share ↓", reveal, "primary small");
  const foot = h(".tree-foot", legend, toDetail, pages.element);
  let latest;

  async function show() {
    const request = (latest = Symbol());
    const reply = await api.get(path, query(view), { signal });
    if (request !== latest) return;
    fill(sentence, standingSentence(reply, run));
    tree.show(reply);
    foot.hidden = !reply.count;
    fill(legend, meterLegend(marksIn(reply.results)));
    toDetail.hidden = !url.get("role");
    cluster.show(reply.icicle);
    pages.show({ page: reply.page, pageSize: PAGE_SIZE, count: reply.count });
    csv.href = apiUrl(path, { round: reply.round, format: "csv" });
    if (document.activeElement !== search) search.value = url.get("roles_search") ?? "";
    root.dataset.round = reply.round;
  }

  // One after the other, so that the tree does not wait for the server to list frameworks.
  let moveDetail;
  view.onRound(async (round) => {
    await show();
    await moveDetail?.(round);
  });
  url.watch(STATE, () => show().catch(reportFailure), signal);
  await show();
  const note = "Click a weight to try another weight or quota.";
  fill(
    root,
    sentence,
    h(
      ".roles-layout",
      { style: { "--resources": tree.resources.length } },
      card({ title: term("role", "Roles"), note, actions: search }, tree.element, foot),
      cluster.element,
    ),
    detail,
    howItWorks(run),
  );
  moveDetail = showRoleDetail(detail, view);
}

function query({ round, run }) {
  return {
    round,
    role: url.get("role"),
    toggled: url.get("toggled"),
    search: url.get("roles_search"),
    ordering: chosenSort(run),
    page: url.get("roles_page"),
    page_size: PAGE_SIZE,
    resource: url.get("resource"),
    within: url.get("within"),
  };
}
