"""Setting a trace's interval and duration, and saying where they would mislead."""

from allocator.importers.draft import Draft
from allocator.importers.traces.pacing import Pacing, median_duration
from allocator.importers.traces.records import Job, Window
from allocator.scenario import format_time, from_document
from allocator.scenario.capacity import AgentSizes, cluster_total
from allocator.scenario.warnings import distortion


def set_pace(jobs: list[Job], window: Window, span: float | None, draft: Draft) -> None:
    agents, scale = draft.document["agents"], draft.document.get("scale")
    cluster = from_document({"agents": agents, "scale": scale, "frameworks": []})
    sizes = AgentSizes(cluster)
    all_fit = all(sizes.fit(job.resources) for job in jobs)
    pacing = Pacing(jobs, cluster_total(cluster), cluster.counts()["agents"], all_fit)
    interval = window.interval or pacing.choose_interval(span)
    draft.configure(interval=interval)
    draft.document["duration"] = round(span + interval if span else pacing.duration(interval), 6)
    draft.figures["peak_load"] = {name: round(load, 4) for name, load in pacing.load.items()}
    reason = "as asked" if window.interval else "which keeps the run to about a minute or less"
    message = f"A round runs every {format_time(interval)}, {reason}."
    draft.assume("interval", message, "allocator.interval", "duration")
    median = median_duration(jobs)
    if distorted := distortion(interval, median):
        draft.warn(f"{distorted} {propose_window(pacing, interval, median, window, draft)}")
    if pacing.load and not pacing.contended:
        message = "The trace has the whole cluster to itself, and arrives at its recorded pace."
        draft.assume("workload", message, "scale.cluster", "scale.arrival_rate")


def propose_window(
    pacing: Pacing, interval: float, median: float, window: Window, draft: Draft
) -> str:
    start, until, shorter = pacing.busy_window(median)
    if shorter >= interval:
        return "Give a shorter --interval."
    offset = window.start or 0
    ends = {"from": start + offset, "until": until + offset}
    proposal = {end: f"{at:.15g}s" for end, at in ends.items()} | {"interval": format_time(shorter)}
    draft.figures["busy_window"] = proposal
    words = " ".join(f"--{option} {value}" for option, value in proposal.items())
    return f"For true waits, import a busy window, by command or on Home: {words}"
