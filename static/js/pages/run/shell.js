// The run page: progress until the run ends, then its tabs under one round slider.
import { otherModeButton } from "../../analyses/other-mode.js";
import { api, apiUrl } from "../../ui/api.js";
import { answer, button, card, notice } from "../../ui/controls.js";
import { deleteButton } from "../../ui/deletion.js";
import { fill, h, pageData } from "../../ui/dom.js";
import { plural } from "../../ui/format.js";
import { followJob, isActive } from "../../ui/jobs.js";
import { scenarioUrl } from "../../ui/links.js";
import { useRoles } from "../../ui/roles.js";
import { errorMessage, load } from "../../ui/states.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { keepButton } from "../keep.js";
import { policyTerms, useTermsOf } from "../policy.js";
import { reportButton } from "../report.js";
import { askHowToRun } from "../start-run.js";
import { chosenTab, showTabs } from "../tabs.js";
import { RoundSlider } from "./slider.js";

const TABS = {
  overview: { title: "Overview", module: () => import("./overview-tab.js") },
  roles: { title: "Roles", module: () => import("./roles-tab.js") },
  quota: { title: "Quota", module: () => import("./quota-tab.js") },
  agents: { title: "Agents", module: () => import("./agents-tab.js") },
  jobs: { title: "Jobs", module: () => import("./jobs-tab.js") },
  rounds: { title: "Rounds", module: () => import("./rounds-tab.js") },
  why: { title: "Why", module: () => import("../../analyses/why-tab.js") },
  profile: { title: "Profile", module: () => import("../../profiles/profile-tab.js") },
};

const holder = document.getElementById("run");
const { run: stored, counts } = pageData();
const path = `runs/${stored.id}/`;
const otherMode = h("span.actions");
const whenDone = h(
  "span.actions",
  { hidden: true },
  keepButton(stored),
  h("a.button", { href: `/compare/?before=${stored.id}` }, "Compare"),
  otherMode,
  reportButton({ run: stored.id }),
  h(
    "a.button",
    { href: apiUrl(path), download: `run-${stored.id}.json`, title: "The summary, as JSON" },
    "Download",
  ),
);

async function follow(job) {
  const progress = h("div");
  const sentence = answer();
  const size = `${plural(counts.tasks, "task")} on ${plural(counts.agents, "agent")}`;
  const onUpdate = ({ status }) =>
    fill(
      sentence,
      status === "queued" ? "Waiting to simulate " : "Simulating ",
      h("strong", size),
      ".",
    );
  if (isActive(job)) {
    onUpdate(job);
    const leave = h("p.note", "You can leave this page. The run goes on without it.");
    fill(holder, h(".stack", sentence, card({}, progress, leave)));
  }
  try {
    await followJob(progress, job, { label: `Run ${job.id}`, onUpdate });
  } catch (error) {
    return fill(holder, stopped(error));
  }
  whenDone.hidden = false;
  return load(holder, showResults);
}

function stopped(error) {
  const retry = async () => {
    await api.post(`${path}retry/`);
    follow({ id: stored.id, status: "queued" });
  };
  if (error.status === 404) {
    document.getElementById("run-actions").hidden = true;
    const list = h("a.button", { href: "/runs/" }, "All runs");
    return h(".stack", answer("This run ", h("strong", "was deleted"), "."), h(".actions", list));
  }
  const cancelled = error.code === "cancelled";
  const editor = scenarioUrl(stored.scenario, stored.revision, { tab: "editor" });
  return h(
    ".stack",
    answer(
      "This run ",
      h("strong", cancelled ? "was cancelled" : "failed"),
      ", so it has no results.",
    ),
    !cancelled && notice("bad", errorMessage(error)),
    h(
      ".actions",
      button("Try again", retry, "primary"),
      h("a.button", { href: editor }, "Edit the scenario"),
    ),
  );
}

async function showResults() {
  // The tab's code loads while its run does. If that fails, opening the tab says so.
  TABS[chosenTab(TABS)].module().catch(() => null);
  const [finished, outline] = await Promise.all([
    stored.status === "done" ? stored : api.get(path, { summary: false }),
    api.get(`${path}outline/`),
  ]);
  useRoles(outline.roles);
  useTermsOf(outline.policy);
  const run = { ...finished, ...outline, direct: outline.policy.mode === "direct" };
  if (run.direct) {
    const scheduling = [term("direct scheduling"), ` · ${run.sorter_facts.title} · `];
    const choices = policyTerms(run.policy, run.has_quota);
    fill(document.getElementById("run-policy"), " · ", scheduling, choices);
  }
  fill(otherMode, otherModeButton(run));
  const slider = new RoundSlider(run);
  const viewFor = (signal) => ({
    run,
    signal,
    get round() {
      return slider.round;
    },
    get nextRound() {
      return slider.nextRound;
    },
    expectTime: (round, reply) => slider.expectTime(round, reply),
    onRound: (listener) => slider.listen(listener, signal),
    onTime: (listener) => slider.listenForTime(listener, signal),
    setRound: (round) => url.set({ round }),
    /** For a part of a tab that gets replaced: each call closes the last view, and gives a new one. */
    renewable() {
      let current;
      return () => {
        current?.abort();
        current = new AbortController();
        return viewFor(AbortSignal.any([signal, current.signal]));
      };
    },
  });
  showTabs(holder, {
    label: "Views of this run",
    tabs: TABS,
    viewFor,
    beside: slider.element,
    reset: { resource: null },
  });
}

document.getElementById("run-actions").append(
  whenDone,
  button("Run again…", () => askHowToRun(stored)),
  deleteButton({ path, what: `run ${stored.id}`, then: "/runs/" }),
);
follow(stored);
