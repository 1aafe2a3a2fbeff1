"""Putting stacks and call graphs into the database, and getting them back."""

from array import array
from collections.abc import Iterable
from dataclasses import astuple
from itertools import groupby
from typing import Any
from uuid import uuid4

from allocator.errors import InputError
from allocator.profiling import CallGraph, Stacks, read_profiles
from allocator.profiling.callgraph import Calls
from explorer.database.packing import storable
from explorer.jobs.offloading import request_progress
from explorer.profiles.models import LIGHT_PROFILES, Profile
from explorer.runs.models import Run

MAX_SAMPLES = 2**63 - 1


def save_profile(stacks: Stacks, name: str, calls: CallGraph | None = None, **more: Any) -> Profile:
    """`more` is further fields of the row, such as its run."""
    profile = _row(stacks, name, calls, **more)
    profile.save()
    return profile


def _row(stacks: Stacks, name: str, calls: CallGraph | None = None, **more: Any) -> Profile:
    return Profile(
        name=storable(name[:200]),
        format=stacks.format,
        event=storable(stacks.event[:200]),
        unit=storable(stacks.unit[:200]),
        total=stacks.total,
        samples=stacks.samples and min(stacks.samples, MAX_SAMPLES),
        stacks=sum(map(bool, stacks.weights[1:])),
        depth=max(stacks.depths),
        counted=calls is not None,
        notes=stacks.notes,
        tree={
            "scale": stacks.scale,
            "names": stacks.names,
            "modules": stacks.modules,
            "parents": stacks.parents.tolist(),
            "functions": stacks.functions.tolist(),
            "weights": stacks.weights.tolist(),
        },
        calls=calls and _dump_calls(calls),
        **more,
    )


def save_uploads(files: Iterable[tuple[str, bytes]]) -> list[Profile]:
    """Stores all the files or none. They are read first, so as not to hold the database."""
    rows: list[Profile] = []
    for filename, data in files:
        request_progress.stage(f"Reading {filename}")
        batch = uuid4()
        try:
            rows += [_row(stacks, filename, batch=batch) for stacks in read_profiles(data)]
        except InputError as error:
            raise error.in_file(filename) from None
    return Profile.objects.bulk_create(rows)


def main_profiles(saved: list[Profile]) -> list[Profile]:
    """The first of each file."""
    return [next(profiles) for _, profiles in groupby(saved, key=lambda profile: profile.batch)]


def run_profile(run: Run, first: int | None = None, last: int | None = None) -> Profile | None:
    return LIGHT_PROFILES.filter(run=run, first=first, last=last).first()


def load_stacks(profile: Profile) -> Stacks:
    tree = Profile.objects.values_list("tree", flat=True).get(pk=profile.pk)
    return Stacks(
        profile.event,
        profile.unit,
        tree["scale"],
        profile.samples,
        profile.format,
        profile.notes,
        tree["modules"],
        tree["names"],
        array("i", tree["parents"]),
        array("i", tree["functions"]),
        array("d", tree["weights"]),
    )


def _dump_calls(graph: CallGraph) -> dict[str, Any]:
    return {
        "functions": {name: astuple(calls) for name, calls in graph.functions.items()},
        "edges": [[*edge, *astuple(calls)] for edge, calls in graph.edges.items()],
        "lines": graph.lines,
    }


def load_calls(profile: Profile) -> CallGraph:
    stored = Profile.objects.values_list("calls", flat=True).get(pk=profile.pk)
    return CallGraph(
        {name: Calls(*figures) for name, figures in stored["functions"].items()},
        {(caller, callee): Calls(*figures) for caller, callee, *figures in stored["edges"]},
        stored["lines"],
    )
