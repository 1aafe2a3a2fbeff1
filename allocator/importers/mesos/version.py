"""The master's version: what it says itself, or else the least that its replies prove."""

from allocator.importers.draft import Draft
from allocator.importers.mesos.records import Dump, source_of
from allocator.scenario.model import Source

SIMULATED = (1, 11)


def apply_version(dump: Dump, draft: Draft) -> Source:
    """Sets `source`. A scenario that has one keeps it, unless a reply proves a later release."""
    is_cluster = dump.agents is not None
    known: Source = draft.document.get("source", Source())
    source, evidence = known, ""
    if is_cluster:
        source = source_of(dump.version or dump.agent_version)
        evidence = "" if dump.version else "its agents"
    if source.release < dump.at_least:
        source, evidence = source_of(".".join(map(str, dump.at_least))), "its quota"
    if source == known and not is_cluster:
        return source
    draft.document["source"] = source
    draft.settle("version")
    if source.release >= SIMULATED:
        return source
    runs = f"master runs Mesos {source.mesos_version}"
    if source.release and not evidence:
        draft.assume("version", f"The {runs}, and is simulated under 1.11's rules.")
    else:
        guess = f"Going by {evidence}, the {runs} or later."
        told = guess if source.release else "The master's version is unknown."
        message = f"{told} It is simulated under 1.11's rules."
        draft.assume("version", message, "source.mesos_version", confirm="/version")
    return source
