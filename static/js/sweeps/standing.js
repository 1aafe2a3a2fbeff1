// How far a sweep has got, with Cancel or Resume.
import { button, notice } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { list, number, plural } from "../ui/format.js";
import { isActive } from "../ui/jobs.js";

/** The buttons are made once, so that they keep the keyboard's focus while points come in. */
export function standing(element, { cancel, resume }) {
  const detail = h("p");
  const bar = h(".progress", { role: "progressbar", "aria-label": "Points done" }, h("div"));
  const progress = h(".card", h(".job", detail, bar, button("Cancel", cancel, "small")));
  const missing = h("span");
  const stopped = notice("warn", h(".row", missing, button("Resume", resume, "small push")));
  const failures = h(".stack.close");
  fill(element, progress, stopped, failures);

  return (sweep, errors) => {
    const { counts, points } = sweep;
    const waiting = sweep.workers === 0 ? " · waiting, because no worker is running" : "";
    const done = sweep.target
      ? `${number(counts.done)} of about ${plural(sweep.expected, "point")} done`
      : `${number(counts.done)} of ${plural(points, "point")} done`;
    fill(
      detail,
      h("strong", done),
      h("span.muted", ` · ${number(counts.running)} running${waiting}`),
    );
    bar.ariaValueNow = String(Math.round((100 * counts.done) / sweep.expected));
    bar.firstChild.style.width = `${(100 * counts.done) / sweep.expected}%`;
    const causes = ["cancelled", "failed", "deleted"].filter((status) => counts[status]);
    const lost = list(causes.map((status) => `${number(counts[status])} ${status}`));
    missing.textContent = lost ? `${done}, ${lost}.` : "The search was stopped before its end.";
    const failure = ({ error, points: count }) =>
      notice("bad", h("strong", `${plural(count, "point")} failed. `), error);
    fill(failures, errors.map(failure)).hidden = !errors.length;
    progress.hidden = !isActive(sweep);
    stopped.hidden = isActive(sweep) || (!causes.length && sweep.status === "done");
    element.hidden = progress.hidden && stopped.hidden;
  };
}
