"""Causes, remedies and comparisons under direct scheduling."""

from collections import Counter

import pytest

from allocator.analysis import compare, explain, with_more_tasks
from allocator.analysis.comparison import switch_mode
from allocator.analysis.idle import idle_capacity
from allocator.analysis.longest_waits import LongWait, longest_waits
from allocator.analysis.questions import job_to_explain
from allocator.analysis.waiting import examine
from allocator.errors import InputError
from allocator.resources import to_thousandths
from allocator.scenario import edit_scenario, from_document
from allocator.simulation import Recording, Simulation, simulate
from tests.direct import random_scenarios


def direct(*frameworks, agents="cpus:4", count=2, roles=None, duration="forever", **settings):
    return from_document(
        {
            "duration": duration,
            "allocator": {"mode": "direct", **settings},
            "roles": roles or {},
            "agents": [{"name": "node", "count": count, "resources": agents}],
            "frameworks": list(frameworks),
        }
    )


def user(name, *jobs, **fields):
    return {"name": name, "roles": [name], "tasks": list(jobs), **fields}


def job(tasks=1, arrival=0, duration=100, resources="cpus:1", **fields):
    times = {"arrival": arrival, "duration": duration}
    return {"count": tasks, "gang": tasks, "resources": resources, **times, **fields}


def remedies(found):
    return {remedy.change: remedy for remedy in found.remedies}


def queue(blocked, last=10):
    """Six of eight cpus are busy until 100 s, a job of eight waits, and a small one follows."""
    users = user("a", job(6)), user("b", job(8, 1)), user("c", job(1, 2, last))
    return direct(*users, sorter="fifo", blocked=blocked)


def lent(use):
    """`batch` fills the cluster, of which `prod` is guaranteed half."""
    users = user("batch", job(4), job(4)), user("prod", job(4, 10))
    return direct(*users, roles={"prod": {"guarantees": "cpus:4"}}, unused_guarantees=use)


def test_a_job_behind_the_head_is_blocked_and_backfill_starts_it():
    found = explain(queue("wait"), "c", job=1)

    assert found.sentence == (
        "Job 1 of c (1 cpu) has to wait because it is held behind the head of the queue, which "
        "cannot start yet. The head is job 1 of b (8 tasks of 1 cpu), which can start in 98 s."
    )
    assert (found.agents, found.job_wait) == ({"blocked": 1, "agent_full": 1}, 198)
    first = found.remedies[0]
    assert (first.edits, first.job_wait, first.losers) == ({"allocator.blocked": "backfill"}, 0, ())
    assert [(part.cause, part.amount) for part in found.idle] == [("blocked", 2)]


def test_a_job_too_long_to_backfill_is_told_so_and_a_priority_names_who_pays():
    found = explain(queue("backfill", last=500), "c", job=1)

    assert found.sentence.endswith("this job would end in 8.33 min, and so would delay it.")
    assert remedies(found)["Give the tasks of c priority 1"].losers == ("b",)


def test_a_gang_is_told_how_many_places_there_are_and_which_job_holds_the_rest():
    found = explain(queue("wait"), "b", job=1, remedies=False)

    assert (found.cause, [one.text for one in found.culprits if one.cause == "gang"]) == (
        "gang",
        [
            "There is room for 2 of its 8 tasks.",
            "The largest in its way is job 1 of a (6 tasks of 1 cpu), which should end in 99 s.",
            "This job is the head of the queue, and can start in 99 s, by the estimates.",
            "Tasks of a hold 6 cpus.",
        ],
    )


def test_a_gang_larger_than_the_cluster_needs_agents():
    found = explain(direct(user("a", job(12))), "a")

    assert found.sentence.endswith("even an empty cluster would have room for only 8.")
    assert list(remedies(found)) == ["Add 1 agent with 4 cpus"]


def test_a_lent_guarantee_names_the_borrower_and_reclaim_gets_it_back():
    found = explain(lent("lend"), "prod", job=1)

    assert found.sentence.endswith("is within its guarantee, but batch has borrowed 8 cpus.")
    reclaim = remedies(found)["Reclaim lent guarantees when their owners want them"]
    assert (reclaim.job_wait, reclaim.losers) == (0, ("batch",))


def test_a_kept_guarantee_names_its_role_and_lending_it_is_proven():
    found = explain(lent("keep"), "batch", job=2)

    assert found.cause == "headroom"
    assert found.sentence.endswith("prod's unused guarantee keeps back 4 cpus.")
    assert remedies(found)["Lend unused guarantees"].losers == ("prod",)


def test_a_job_that_starts_by_reclaiming_names_its_victim():
    found = explain(lent("reclaim"), "prod", job=1)

    assert found.sentence == (
        "Job 1 of prod (4 tasks of 1 cpu) starts in this round, at once, on node-2. "
        "The round evicts job 2 of batch there."
    )
    assert (found.remedies, found.tried) == ((), ())


def test_an_evicted_job_launches_more_often_and_has_lost():
    found = compare(lent("lend"), lent("reclaim"), seeds=2)

    changes = {(one.name, one.figure): one.change for one in found.changes}
    assert (found.gainers, found.losers) == (("prod",), ("batch",))
    figures = "launched", "net_launched", "restarts", "lost_seconds"
    assert [changes["batch", figure] for figure in figures] == [4, 0, 1, 40]
    assert changes["cpus", "lost_work"] == 40


def test_no_request_for_a_mesos_master_is_written():
    found = compare(lent("lend"), edit_scenario(lent("lend"), {"roles.prod.weight": 2}), seeds=2)

    assert (found.requests, found.withheld) == ((), ())


def test_a_guarantee_with_reclaim_helps_a_role_that_has_none():
    scenario = direct(user("batch", job(4), job(4)), user("prod", job(4, 10)))

    change = "Guarantee prod 4 cpus; and reclaim lent guarantees when their owners want them"
    assert remedies(explain(scenario, "prod", job=1))[change].job_wait == 0


def test_packing_frees_a_whole_agent():
    users = user("small", job(), job()), user("large", job(1, 5, resources="cpus:4"))

    found = explain(direct(*users, placement="spread"), "large", job=1)

    assert "enough is free for a task of it, but on no one agent" in found.sentence
    assert remedies(found)["Pack tasks onto the fullest agents"].job_wait == 0


def test_fractions_of_gpus_that_are_free_on_no_one_card_do_not_count_as_room():
    shares = user("a", job(2, resources="gpus:0.6")), user("b", job(1, 5, resources="gpus:0.7"))

    found = explain(direct(*shares, agents="gpus:2", count=1), "b", job=1, remedies=False)

    assert found.verdicts[0].detail == "Running jobs leave it 0.3 gpus short: job 1 of a."


def test_an_ancestor_s_limit_is_named_and_raised():
    scenario = direct(user("ml", job(3), roles=["eng/ml"]), roles={"eng": {"limits": "cpus:2"}})

    found = explain(scenario, "ml")

    assert found.verdicts[0].detail == "It has room, but the job would pass the limit by 1 cpu."
    assert found.remedies[0].change == "Raise eng's limit to 3 cpus"


def test_a_job_whose_room_goes_to_an_earlier_one_in_the_same_round_is_outranked():
    found = explain(direct(user("a", job(8)), user("b", job(1))), "b", 1, remedies=False)

    assert found.cause == "outranked"
    assert found.sentence.endswith(
        "Jobs of a came first in this round, "
        "and then running tasks leave no agent room for a task of it."
    )


def test_a_job_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="c has no job 2: it has 1"):
        explain(queue("wait"), "c", job=2)


def test_the_longest_waits_lead_to_rounds_in_which_those_jobs_wait():
    recording = Recording.of(simulate(queue("wait"), record=True).chunks)

    assert longest_waits(recording, "a") == [LongWait("c", 1, 198, 3), LongWait("b", 1, 99, 2)]


def test_a_question_is_answered_for_its_last_job_as_that_arrives():
    more = {"count": 4, "gang": 2, "resources": "cpus:1", "arrival": 50}
    asked, framework = with_more_tasks(direct(user("a", job(6))), "a", **more)

    found = explain(asked, framework, job=job_to_explain(asked, framework), remedies=False)

    assert (found.job, found.cause, found.left_waiting) == (3, "agent_full", 2)


def test_comparing_with_offers_says_what_that_side_had_to_choose():
    before = queue("backfill")

    found = compare(before, edit_scenario(before, switch_mode(before).changes), seeds=2)

    assert (found.heading, found.modes[1]) == (
        "Make offers, in place of direct scheduling",
        "offers",
    )
    assert "The sorter is drf, since fifo needs to see the waiting jobs." in found.notes
    assert any(note.startswith("Offers are made every") for note in found.notes)


@pytest.mark.parametrize("seed", range(40))
def test_every_wait_has_a_cause_that_agrees_with_its_round_and_explaining_changes_no_run(seed):
    scenario = random_scenarios.scenario(seed)
    whole, simulation = simulate(scenario), Simulation(scenario)
    for round in range(1, whole.rounds + 1):
        simulation.run_to(round)
        tenants = [each for each in simulation.scheduling.tenants.values() if each.pending]
        if not tenants:
            continue
        wait = examine(scenario, simulation, tenants[round % len(tenants)].id)
        assert (wait.cause == "offered") == (wait.batch.start >= 0)
        assert (wait.cause == "gang") <= (wait.places < wait.job.spec.gang)
        idle, free = Counter(), Counter()
        for part in idle_capacity(simulation):
            idle[part.resource] += to_thousandths(part.amount)
        for agent in simulation.allocator.cluster.agents.values():
            free.update(agent.available.quantities)
        assert idle == free

    assert simulation.finish() == whole


@pytest.mark.parametrize("seed", range(12))
def test_each_remedy_of_a_random_scenario_gives_its_figures_when_it_is_applied(seed):
    scenario = random_scenarios.scenario(seed, sorter="drf", placement="first")
    longest = max(simulate(scenario).attempts, key=lambda attempt: attempt.wait)

    found = explain(scenario, longest.framework, job=longest.job)

    assert {one.cause for one in found.culprits} >= found.agents.keys() - {"offered"}
    for remedy in found.remedies:
        rows = simulate(remedy.apply(scenario)).job_rows()
        [row] = [
            one for one in rows if (one["framework"], one["job"]) == (found.framework, found.job)
        ]
        assert row["wait"] == remedy.job_wait <= found.job_wait


def test_eviction_is_not_proposed_where_a_priority_alone_does_as_much():
    found = explain(queue("wait"), "c", job=1)

    assert "Give the tasks of c priority 1" in remedies(found)
    assert [change for change in [*remedies(found), *found.tried] if "evict" in change] == []


def test_if_the_oldest_job_starts_the_answer_is_about_the_oldest_that_does_not():
    scenario = direct(user("a", job(), job(), job()), roles={"a": {"limits": "cpus:2"}})

    found = explain(scenario, "a", 1)

    assert (found.job, found.cause, found.pending, found.left_waiting) == (3, "quota_limit", 3, 1)
    assert found.remedies[0].change == "Raise a's limit to 3 cpus"


def test_starving_the_slow_jobs_is_not_called_a_better_slowdown():
    found = compare(lent("lend"), edit_scenario(lent("lend"), {"roles.prod.limits": "cpus:0"}))

    [change] = [c for c in found.changes if (c.scope, c.figure) == ("cluster", "bounded_slowdown")]
    assert (change.after < change.before, change.verdict) == (True, "other jobs")
