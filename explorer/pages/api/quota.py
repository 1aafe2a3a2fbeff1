"""The quota tab: every quota at one round, and the cluster's headroom."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.breaches import Breach
from allocator.analysis.quota_standing import QuotaLine, QuotaStanding, unused_guarantees
from allocator.resources import to_units
from allocator.resources.lineage import lineage
from allocator.resources.quantities import nonzero
from allocator.simulation import Recording
from allocator.simulation.lending import lending_of
from explorer.api.listing import listed
from explorer.api.parameters import validated
from explorer.pages.api import replies
from explorer.pages.api.asking import RoleQuery, RoundQuery, data_route, table_route
from explorer.pages.display import in_units, resources_in_order
from explorer.pages.results import find_results
from explorer.runs.finding import find_run


@table_route(replies.QuotaRow, RoundQuery)
def quotas(request: Request, pk: int) -> HttpResponse:
    """A row for each resource that a quota names at one round, worst first."""
    results = find_results(pk)
    round = results.asked_round(validated(RoundQuery, request.query_params).get("round"))
    standing = QuotaStanding(results.recording, round)
    rows = [quota_row(standing, line) for line in standing.worst_first()]
    return listed(request, rows, f"run-{pk}-quotas-round-{round}")


@data_route(replies.QuotaReply | replies.NoQuota, RoleQuery)
def quota(request: Request, pk: int) -> Response:
    """How quota stands at one round: the worst case, one role's figures, and the headroom."""
    results = find_results(pk)
    recording = results.recording
    asked = validated(RoleQuery, request.query_params)
    round = results.asked_round(asked.get("round"))
    standing = QuotaStanding(recording, round, asked["role"])
    named = standing.worst_first()
    pairs = [(line.role, line.resource) for line in named] or quotas_elsewhere(recording)
    if not pairs:
        return Response({"ever": False, "unchecked": bool(find_run(pk).load().assumed("quota"))})

    role = asked["role"] if asked["role"] in standing.states else pairs[0][0]
    # A subrole with no quota of its own still counts against its ancestors'.
    own = [name for above in lineage(role) for path, name in pairs if path == above]
    resource = asked["resource"] or [*own, *resources_in_order(recording.resources), "cpus"][0]
    room, room_under = standing.room(role, resource) or (None, None)
    cluster = recording.cluster_at(round)
    kept, lent = {}, {}
    for name, required in cluster.required.items():
        figures = cluster.headroom.get(name, 0), required, cluster.excess.get(name, 0)
        kept[name], lent[name] = unused_guarantees(recording.policy, *figures)
    state = standing.states[role]
    lending = lending_of(
        state.need, state.excess, cluster.headroom, cluster.required, cluster.excess
    )
    return Response(
        {
            "ever": True,
            "round": round,
            "worst": quota_row(standing, named[0]) if named else None,
            "states": Counter(state for state, _ in {(line.state, line.role) for line in named}),
            "chosen": quota_row(standing, standing.line(role, resource))
            | {"room": in_units(room), "room_under": room_under}
            | {side: in_units(each.get(resource, 0)) for side, each in lending._asdict().items()},
            "breaches": recording.breach_count,
            "worst_breach": next(map(breach_row, results.breaches), None),
            "pending": cluster.pending,
            "available": to_units(cluster.headroom),
            "required": to_units(cluster.required),
            "kept_back": to_units(nonzero(kept)),
            "lent": to_units(nonzero(lent)),
        }
    )


@table_route(replies.BreachRow)
def breaches(request: Request, pk: int) -> HttpResponse:
    """Each stretch of the run in which a quota did not hold, largest first."""
    rows = list(map(breach_row, find_results(pk).breaches))
    return listed(request, rows, f"run-{pk}-breaches")


def breach_row(breach: Breach) -> dict[str, Any]:
    return breach._asdict() | {"amount": to_units(breach.amount)}


def quota_row(standing: QuotaStanding, line: QuotaLine) -> dict[str, Any]:
    return (
        line._asdict()
        | {name: in_units(getattr(line, name)) for name in replies.QUOTA_AMOUNTS}
        | standing.time_to_guarantee(line.role)._asdict()
    )


def quotas_elsewhere(recording: Recording) -> list[tuple[str, str]]:
    """For a round with no quota: the (role, resource) pairs of some round that has one."""
    for role in recording.roles_with_quota:
        for _, state in recording.role_series(role):
            if names := resources_in_order(state.guarantees | state.limits):
                return [(role, name) for name in names]
    return []
