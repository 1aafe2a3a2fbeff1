import pytest

from tests.simulation.story import Story


def queue(duration):
    """Three tasks of ten seconds, which run one after another on half of the memory."""
    return Story(f"""
        duration: {duration}
        agents: [{{name: node, resources: "cpus:1;mem:128"}}]
        frameworks:
          - name: app
            roles: [eng/ml]
            tasks: [{{count: 3, resources: "cpus:1;mem:64", duration: 10s}}]
    """).result


def test_a_queue_that_empties_has_every_figure():
    result = queue(duration=40)

    assert result.cluster._asdict() == {
        "mesos_round": None,
        "launched": 3,
        "pending": 0,
        "finished": 3,
        "median_wait": 10,
        "p95_wait": 19,
        "utilisation": {"cpus": 0.75, "mem": 0.375},
        "makespan": 30,
        "slowdown": 2,
        "jobs": 3,
        "mean_wait": 10,
        "bounded_slowdown": 2,
        "restarts": 0,
        "evictions": 0,
        "requeued": 0,
        "lost_seconds": 0,
        "lost_work": {},
        "fragmentation": None,
        "recorded": None,
        "fairness": 1,
    }
    assert result.roles["eng"] == result.roles["eng/ml"] == result.frameworks["app"]
    assert result.frameworks["app"].share == 0.75


def test_a_task_that_never_launched_counts_with_its_wait_so_far():
    cluster = queue(duration=8).cluster

    assert (cluster.pending, cluster.median_wait, cluster.makespan) == (2, 8, None)


# With one task for b, a has 6 cpus in round 1 and then 8: 7.8 / (2/3) against 1 / (1/3).
@pytest.mark.parametrize(("wanted", "fairness"), [(12, 1), (1, 14.7**2 / 2 / (11.7**2 + 3**2))])
def test_fairness_judges_shares_against_weights(wanted, fairness):
    result = Story(f"""
        duration: 10
        roles: {{big: {{weight: 2}}}}
        agents: [{{name: node, count: 9, resources: "cpus:1"}}]
        frameworks:
          - {{name: a, roles: [big], tasks: [{{count: 12, resources: "cpus:1"}}]}}
          - name: b
            roles: [small]
            behavior: {{suppress_when_idle: true}}
            tasks: [{{count: {wanted}, resources: "cpus:1"}}]
    """).result

    assert result.cluster.fairness == pytest.approx(fairness, abs=1e-6)


def test_rows_have_a_column_for_each_resource():
    result = queue(duration=8)

    assert result.framework_rows()[0]["framework"] == "app"
    assert result.role_rows()[0]["consumed_mem"] == 64
