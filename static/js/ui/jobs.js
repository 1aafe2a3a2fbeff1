// Follows any background job to its end, with progress and Cancel.
import { api, ApiError, isAbort } from "./api.js";
import { badge, button } from "./controls.js";
import { fill, h } from "./dom.js";
import { percent, plural } from "./format.js";
import { failedState } from "./states.js";

const TONES = { running: "info", done: "good", failed: "bad", cancelled: "warn" };
const FIRST_POLL_MS = 60;
const SLOWEST_POLL_MS = 700;
const ESTIMATE_AFTER_MS = 4000;

export const isActive = (job) => job.status === "queued" || job.status === "running";
export const statusBadge = (status) => badge(status, TONES[status]);

/** Resolves with the job once it is done. Throws an ApiError coded "failed" or "cancelled". */
export async function followJob(element, job, { label = "Working", signal, onUpdate } = {}) {
  const path = `jobs/${job.id ?? job}/`;
  if (!job.status) job = await api.get(path, null, { signal });
  const view = progressView(label, () => api.post(`${path}cancel/`));
  if (isActive(job)) fill(element, view.element);
  try {
    for (let wait = FIRST_POLL_MS; isActive(job); wait = Math.min(wait * 1.3, SLOWEST_POLL_MS)) {
      view.show(job);
      await new Promise((resolve) => setTimeout(resolve, wait));
      job = await poll(path, job, signal);
      onUpdate?.(job);
    }
  } finally {
    view.element.remove();
  }
  if (job.status === "done") return job;
  throw new ApiError(job.error || "It was cancelled.", { code: job.status, details: { job } });
}

/** The job at `path`, once it is done. If it fails or is cancelled, `element` offers a retry. */
export async function finished(element, path, job, options) {
  while (job.status !== "done") {
    try {
      await followJob(element, job, options);
      job = await api.get(path, null, options);
    } catch (error) {
      if (isAbort(error) || !["failed", "cancelled"].includes(error.code)) throw error;
      await new Promise((retry) => fill(element, failedState(error, retry)));
      job = await api.post(`${path}retry/`);
    }
  }
  return job;
}

// A job outlives a restart of the server or its database, so keep asking through one.
async function poll(path, last, signal) {
  try {
    return await api.get(path, null, { signal });
  } catch (error) {
    if (error.code !== "unreachable" && !(error.status >= 500)) throw error;
    return { ...last, unreachable: true };
  }
}

function progressView(label, cancel) {
  const detail = h("span.muted");
  const bar = h(".progress", { role: "progressbar", "aria-label": label }, h("div"));
  const text = h("p", h("strong", label), " ", detail);
  const timeLeft = estimator();
  const show = (job) => {
    const measured = job.status === "running" && job.progress > 0;
    bar.ariaValueNow = measured ? String(Math.round(job.progress * 100)) : null;
    bar.firstChild.style.width = measured ? `${job.progress * 100}%` : "";
    detail.textContent = describe(job, label, measured && timeLeft(job));
  };
  return { element: h(".job", text, bar, button("Cancel", cancel, "small")), show };
}

/** Words for how long a job has left, from the pace that this page has seen in its stage. */
function estimator() {
  let since;
  return ({ stage, progress }) => {
    const now = performance.now();
    if (!since || since.stage !== stage || progress < since.progress)
      since = { stage, progress, now };
    if (now - since.now < ESTIMATE_AFTER_MS || progress === since.progress) return null;
    const minutes = ((now - since.now) * (1 - progress)) / (progress - since.progress) / 60000;
    return minutes < 1
      ? "under a minute left"
      : `about ${plural(Math.round(minutes), "minute")} left`;
  };
}

function describe(job, label, left) {
  if (job.unreachable) return "· the server is not answering; still trying";
  if (job.status === "queued") {
    return job.workers === 0 ? "· waiting, because no worker is running" : "· waiting for a worker";
  }
  const parts = [
    job.stage !== label && job.stage,
    job.progress > 0 && percent(job.progress, 0),
    left,
  ];
  return parts
    .filter(Boolean)
    .map((part) => `· ${part}`)
    .join(" ");
}
