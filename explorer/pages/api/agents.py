"""The Agents tab: the whole cluster as a picture and as a table, and all that is on one agent."""

import threading
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.agent_contents import AgentContents, agent_contents
from allocator.errors import InputError, Problem
from allocator.simulation import Simulation
from explorer.analyses.models import Explanation, Topic
from explorer.api.listing import listed
from explorer.api.parameters import validated
from explorer.jobs.models import Status
from explorer.jobs.offloading import leave_web_process, request_progress
from explorer.pages.agent_map import AgentMap
from explorer.pages.api import agent_replies as replies
from explorer.pages.api.asking import RoundQuery, data_route, table_route
from explorer.pages.results import Results, find_detailed
from explorer.runs.finding import find_run
from explorer.runs.models import Run

MOST_AGENTS_IN_WEB_PROCESS = 2000
MOST_LISTED = 1000  # of an agent's tasks, and of its filters


class GroupQuery(RoundQuery):
    group = serializers.CharField(default="", help_text="An attribute, @size or @none.")


class PictureQuery(GroupQuery):
    resource = serializers.CharField(default="", help_text="By default, each agent's fullest.")
    explanation = serializers.IntegerField(required=False, help_text="Gives its causes as keys.")
    agent = serializers.CharField(default="", trim_whitespace=False, help_text="For `selected`.")


class OneAgentQuery(GroupQuery):
    agent = serializers.CharField(required=False, trim_whitespace=False)
    cell = serializers.IntegerField(required=False, min_value=0, help_text="Instead of `agent`.")


@dataclass(frozen=True)
class ReplayedAgent:
    """`left_out` counts the tasks and filters beyond those listed."""

    contents: AgentContents
    left_out: int
    mismatch: str | None


@lru_cache(maxsize=2)
def map_of(results: Results) -> AgentMap:
    return AgentMap(results.recording)


def opened_map(pk: int, asked: dict[str, Any]) -> tuple[AgentMap, int]:
    counts, changes = Run.objects.values_list("revision__counts", "changes").get(pk=pk)
    if counts["agents"] > MOST_AGENTS_IN_WEB_PROCESS or changes:  # a change may add agents
        # A subject of its own, so that playing never waits for another tab's slow series.
        leave_web_process(f"agents of run {pk}")
    results = find_detailed(pk, "agents")
    return map_of(results), results.asked_round(asked.get("round"))


@lru_cache(maxsize=2)
def causes_in(explanation: Explanation) -> dict[str, str]:
    return {row["agent"]: row["cause"] for row in explanation.rows}


@data_route(replies.AgentPicture, PictureQuery)
def picture(request: Request, pk: int) -> Response:
    """Every agent at the end of a round, in three bytes each; and what room is left."""
    asked, causes = validated(PictureQuery, request.query_params), None
    agents, round = opened_map(pk, asked)
    if "explanation" in asked:
        answered = Explanation.objects.filter(subject=pk, topic=Topic.CAUSE, status=Status.DONE)
        causes = causes_in(get_object_or_404(answered.defer("rows"), pk=asked["explanation"]))
    by = asked["group"] or agents.usual_grouping
    return Response(agents.picture(round, by, asked["resource"], causes, asked["agent"]))


@table_route(replies.AgentAtRound, RoundQuery)
def table(request: Request, pk: int) -> HttpResponse:
    """The agents that are there at the end of a round."""
    agents, round = opened_map(pk, validated(RoundQuery, request.query_params))
    rows = [agents.describe(n, state) for n, state in enumerate(agents.states_at(round)) if state]
    return listed(request, rows, f"run-{pk}-agents-round-{round}")


@data_route(replies.AgentAtRound, OneAgentQuery)
def one_agent(request: Request, pk: int) -> Response:
    """One agent at the end of a round, found by its id or by its cell in the picture."""
    asked = validated(OneAgentQuery, request.query_params)
    agents, round = opened_map(pk, asked)
    return Response(agents.one(round, number_of(agents, asked)))


def number_of(agents: AgentMap, asked: dict[str, Any]) -> int:
    if "cell" in asked:
        order = agents.grouping(asked["group"] or agents.usual_grouping).order
        if asked["cell"] >= len(order):
            raise InputError(Problem(f"The picture has {len(order):,} cells.", field="cell"))
        return order[int(asked["cell"])]
    if asked.get("agent") not in agents.numbers:
        raise Http404("This run has no such agent.")
    return agents.numbers[asked["agent"]]


class Replay:
    """A run that is repeated as far as it is asked about. Only going back starts it again."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.lock = threading.Lock()
        self._simulation: Simulation | None = None

    def after(self, round: int) -> Simulation:
        simulation, self._simulation = self._simulation, None  # one that fails is not kept
        if not simulation or simulation.round > round:
            simulation = Simulation(self.run.load(), seed=self.run.seed)
        if simulation.round < round:
            simulation.run_to(round, request_progress.stage(f"Repeating up to round {round:,}"))
            simulation.finish_round()
        self._simulation = simulation
        return simulation


@lru_cache(maxsize=1)
def replay_of(run: Run, finished: datetime | None) -> Replay:
    return Replay(run)


@data_route(ReplayedAgent, OneAgentQuery)
def contents(request: Request, pk: int) -> Response:
    """An agent's tasks, offers, filters, reservations and GPU cards, from repeating the run."""
    leave_web_process(f"replay of run {pk}")
    asked, run = validated(OneAgentQuery, request.query_params), find_run(pk)
    agents, round = opened_map(pk, asked)
    id, replay = agents.history.ids[number_of(agents, asked)], replay_of(run, run.finished)
    with replay.lock:
        simulation = replay.after(round)
        found, offers = agent_contents(simulation, id), simulation.made.offers
    shown = replace(found, tasks=found.tasks[:MOST_LISTED], filters=found.filters[:MOST_LISTED])
    left_out = len(found.tasks) + len(found.filters) - len(shown.tasks) - len(shown.filters)
    return Response(ReplayedAgent(shown, left_out, run.mismatch(round, offers)))
