"""Rounds that take time, rounds that events start, and offers that are taken back."""

import pytest

from tests.simulation.story import Story

NODES = "agents: [{name: node, count: 2, resources: 'cpus:4;mem:4096'}]"


def times(story):
    return [story.recording.time_of(round) for round in range(1, story.result.rounds + 1)]


def starts(story):
    return [row["start"] for row in story.result.job_rows()]


def test_offers_arrive_at_a_rounds_end_and_the_next_round_waits_for_the_interval():
    tasks = "[{count: 2, resources: 'cpus:1', every: 1s}]"
    text = f"duration: 10s\n{NODES}\nframeworks: [{{name: app, tasks: {tasks}}}]"
    story = Story(text, round_time="2s")

    assert times(story) == [0, 3, 6, 9]
    assert starts(story) == [2, 5]


def test_a_round_that_outlasts_the_run_launches_nothing():
    frameworks = "frameworks: [{name: app, tasks: [{resources: 'cpus:1'}]}]"
    story = Story(f"duration: 5s\n{NODES}\n{frameworks}", round_time="5s")

    assert (story.result.rounds, story.result.offers, starts(story)) == (1, 2, [None])


def test_revives_during_a_round_merge_into_one_that_follows_it():
    tasks = "[{count: 3, resources: 'cpus:1', arrival: 10s, every: 1s}]"
    text = f"duration: 50s\n{NODES}\nframeworks: [{{name: app, tasks: {tasks}}}]"
    story = Story(text, interval="60s", round_time="5s", event_rounds=True)

    assert times(story) == [0, 10, 15]
    assert starts(story) == [15, 20, 20]


def test_a_tasks_end_starts_no_round():
    tasks = "[{count: 3, resources: 'cpus:4', duration: 2.5s}]"
    text = f"duration: 30s\n{NODES}\nframeworks: [{{name: app, tasks: {tasks}}}]"
    story = Story(text, interval="20s", event_rounds=True)

    assert times(story) == [0, 20]
    assert [row["end"] for row in story.result.job_rows()] == [2.5, 2.5, 22.5]


def test_a_joining_agent_starts_a_round_over_itself_alone():
    story = Story(
        """
        duration: 9s
        agents:
          - {name: early, resources: 'cpus:1;mem:64'}
          - {name: late, resources: 'cpus:1;mem:64', joins: 4s}
        frameworks: [{name: app, behavior: {refuse: 0s}}]
        """,
        interval="60s",
        event_rounds=True,
    )

    assert times(story) == [0, 4]
    assert [offer.agent for offer in story.after(2).made.offers] == ["late"]


@pytest.mark.parametrize(
    ("event", "rescind", "taken_back"),
    [
        ("deactivate_framework: hoarder", False, 2),
        ("deactivate_agent: node-1", False, 1),
        ("set_weight: {role: idle, weight: 2}", False, 0),
        ("set_weight: {role: idle, weight: 2}", True, 2),
        ("set_weight: {role: unused, weight: 2}", True, 0),
        ("set_maintenance: {agent: node-2, start: 1h}", True, 1),
        ("set_quota: {role: idle, limits: 'cpus:5'}", True, 1),
        ("set_quota: {role: other, guarantees: 'cpus:3'}", True, 1),
        ("set_quota: {role: other, guarantees: 'cpus:5'}", True, 2),
        ("set_quota: {role: other, guarantees: 'cpus:5'}", False, 0),
    ],
)
def test_which_events_take_offers_back(event, rescind, taken_back):
    story = Story(
        f"""
        duration: 9s
        {NODES}
        frameworks: [{{name: hoarder, roles: [idle], behavior: {{hold_offers: forever}}}}]
        events: [{{at: 3s, {event}}}]
        """,
        rescind=rescind,
    )

    from_round_1 = [made for made, _ in story.after(4).schedulers["hoarder"].held if made == 1]
    assert len(from_round_1) == 2 - taken_back
