"""The maintenance schedule: `/maintenance/schedule` and `GET_MAINTENANCE_SCHEDULE`."""

from typing import Any

from allocator.importers.draft import Draft
from allocator.importers.mesos.records import Dump, read_each, text
from allocator.scenario.phrases import plural


def read_schedule(kind: str, schedule: dict[str, Any]) -> Dump:
    def read_window(window: dict[str, Any]) -> dict[tuple[str, str], float]:
        start = int(window["unavailability"]["start"]["nanoseconds"]) / 1e9
        return {
            (text(machine.get("hostname", "")).strip().lower(), text(machine.get("ip", ""))): start
            for machine in window["machine_ids"]
        }

    windows = read_each(schedule.get("windows"), "windows", read_window)
    return Dump(kind, maintenance={id: at for window in windows for id, at in window.items()})


def apply_maintenance(dump: Dump, draft: Draft) -> None:
    """Gives each agent on a scheduled machine its `maintenance`, matching by hostname."""
    if not dump.maintenance:
        return
    first = min(dump.maintenance.values())
    starts = {name: at - first for id, at in dump.maintenance.items() for name in id if name}
    agents, found = [dict(agent) for agent in draft.document["agents"]], set()
    for agent in agents:
        if (host := (agent.get("hostname") or agent["name"]).lower()) in starts:
            agent["maintenance"] = round(starts[host], 3)
            found.add(host)
    draft.document["agents"] = agents
    if found:
        draft.assume(
            "cluster",
            "A dump does not say when it was taken, so the first maintenance starts at once, and "
            "the others as much later as they are scheduled. No agent goes down.",
            "agents[*].maintenance",
            confirm="/maintenance/schedule",
        )
    if unknown := sum(found.isdisjoint(id) for id in dump.maintenance):
        draft.warn(
            f"Left out the maintenance of {plural(unknown, 'machine')} with no agent's hostname."
        )
