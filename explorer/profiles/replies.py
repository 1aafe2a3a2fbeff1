"""What the flamegraph, the call graph and the function panel are sent, each under a megabyte."""

from collections.abc import Sequence
from itertools import islice

import orjson

from allocator.engine.plugins import PLUGINS
from allocator.profiling.callgraph import CallGraph, Calls
from allocator.profiling.flame import FlameFrame, VisibleFrames
from allocator.profiling.layout import lay_out
from allocator.profiling.names import short_name
from allocator.profiling.source import source_of
from explorer.profiles import reply_types as types
from explorer.profiles.open_profiles import OpenProfile, key_of

MAX_BYTES = 900_000
MAX_FRAMES = 6000
NAME_LENGTH = 300
SHORTEST_NAME = 80
PACKAGE_LENGTH = 40
NEIGHBOURS = 8


def clip(text: str, length: int = NAME_LENGTH) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def naming(name: str, length: int = NAME_LENGTH) -> types.FunctionName:
    """A function's key, its full name and its label."""
    return {
        "key": key_of(name),
        "name": clip(name, length),
        "short": clip(short_name(name), length),
    }


def flame_reply(visible: VisibleFrames, profiles: Sequence[OpenProfile]) -> types.FlameReply:
    """Shortens names, and then drops the narrowest frames, until the reply fits."""
    count, length = len(visible.frames), NAME_LENGTH
    while True:
        reply = _flame_reply(visible, visible.frames[:count], profiles, length)
        if len(orjson.dumps(reply)) <= MAX_BYTES:
            return reply
        if length > SHORTEST_NAME:
            length //= 2
        else:
            count = count * 2 // 3


def _flame_reply(
    visible: VisibleFrames, frames: list[FlameFrame], profiles: Sequence[OpenProfile], length: int
) -> types.FlameReply:
    names = {name: index for index, name in enumerate(dict.fromkeys(f.name for f in frames))}
    whole = visible.root.width or 1
    deepest = max(each.profile.depth for each in profiles) + 1
    return {
        "totals": visible.root.totals,
        "rows": max(deepest, visible.rows) if visible.deeper else visible.rows,
        "whole": visible.whole and len(frames) == len(visible.frames),
        "functions": [
            (
                key_of(name),
                clip(name, length),
                clip(profiles[-1].package(name), PACKAGE_LENGTH),
                clip(short_name(name), length),
            )
            for name in names
        ],
        "frames": [
            [
                frame.depth,
                names[frame.name],
                frame.start / whole,
                frame.width / whole,
                _short(frame.below / whole),
                *map(_short, frame.totals + frame.owns),
            ]
            for frame in frames
        ],
    }


def _short(value: float) -> float:
    return value if value.is_integer() else float(f"{value:.5g}")


def graph_reply(profile: OpenProfile, whole: CallGraph, graph: CallGraph) -> types.GraphReply:
    """`graph` is what pruning left of `whole`."""
    layout = lay_out(graph)

    def node(name: str, calls: Calls) -> types.GraphNode:
        package = clip(profile.package(name), PACKAGE_LENGTH)
        return {**_calls(name, calls), "package": package, "at": _rounded(layout.places[name])}

    def edge(caller: str, callee: str, calls: Calls) -> types.GraphEdge:
        ends = key_of(caller), key_of(callee)
        bends = [_rounded(bend) for bend in layout.bends.get((caller, callee), [])]
        return {**_figures(calls), "caller": ends[0], "callee": ends[1], "bends": bends}

    return {
        "total": profile.stacks.total if whole is profile.graph else whole.total,
        "functions": len(whole.functions),
        "nodes": [node(name, calls) for name, calls in graph.functions.items()],
        "edges": [edge(*ends, calls) for ends, calls in graph.edges.items()],
    }


def _rounded(point: tuple[float, float]) -> tuple[float, float]:
    return round(point[0], 2), point[1]


def _figures(calls: Calls) -> types.CallFigures:
    count = calls.count or None
    return {"calls": count, "recursive": calls.recursive, "self": calls.own, "total": calls.total}


def _calls(name: str, calls: Calls) -> types.FunctionCalls:
    return {**naming(name), **_figures(calls)}


def function_reply(profile: OpenProfile, name: str) -> types.FunctionDetail:
    cost, counted = profile.costs[name], profile.counted(name)
    return {
        **naming(name, 10_000),
        "package": clip(profile.package(name)),
        "self": cost.own,
        "total": cost.total,
        "counted": _figures(counted) if counted else None,
        "source": source_of(name, (plugin.file for plugin in PLUGINS.values())),
        "callers": _neighbours(profile.graph.callers(name)),
        "callees": _neighbours(profile.graph.callees(name)),
    }


def _neighbours(costliest_first: dict[str, Calls]) -> types.CallNeighbours:
    costliest = [_calls(name, calls) for name, calls in islice(costliest_first.items(), NEIGHBOURS)]
    return {"count": len(costliest_first), "dearest": costliest}
