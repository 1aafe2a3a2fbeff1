// What every page does: mark the navigation, switch the theme, and say when no worker is alive.
import { api } from "./api.js";
import { switchTheme } from "./theme.js";
import "./terms.js";

const WORKER_CHECK_MS = 5000;

for (const link of document.querySelectorAll(".site-head nav a")) {
  if (location.pathname.startsWith(link.pathname)) link.setAttribute("aria-current", "page");
}
document.getElementById("theme-switch").addEventListener("click", switchTheme);

// A page that the browser kept for Back is out of date, and its user may have logged out since.
addEventListener("pagehide", (event) => (document.body.hidden = event.persisted));
addEventListener("pageshow", (event) => event.persisted && location.reload());

async function watchWorkers(banner) {
  if (!document.hidden) {
    // An unreachable server says nothing about its workers, and the page's own calls report it.
    const health = await api.get("health/").catch(() => null);
    if (health) banner.hidden = health.workers !== 0;
  }
  setTimeout(watchWorkers, WORKER_CHECK_MS, banner);
}

const banner = document.getElementById("worker-banner");
if (banner) watchWorkers(banner);
