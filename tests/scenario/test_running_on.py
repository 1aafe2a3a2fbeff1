"""Tasks that start out running are placed as if each tried every agent in order."""

from hypothesis import given, settings
from hypothesis import strategies as st

from allocator.scenario import Scenario
from allocator.scenario.demand import Demand
from allocator.scenario.naming import Directory
from allocator.scenario.placement import StartingState
from allocator.scenario.roles import list_members
from allocator.scenario.workload import draw_jobs

AGENTS = ["cpus:4;mem:4;ports:[1-2]", "cpus:1;mem:8", "cpus:2;cpus(a):3;mem:3;mem(a/b):4"]
AGENTS += [";".join(f"cpus({role}):1;mem({role}):2" for role in "abcdefz") + ";cpus:2;mem:2"]
ENTRIES = st.fixed_dictionaries(
    {
        "count": st.integers(0, 5),
        "resources": st.sampled_from(["cpus:1;mem:1", "cpus:3", "mem:3", "cpus:1;ports:[1-1]"]),
        "size": st.sampled_from([1, {"distribution": "uniform", "min": 0.1, "max": 2}]),
        "running_on": st.lists(st.sampled_from(["g0", "g1", "g2", "g0-2", "g2-1"]), min_size=1),
    }
)
FRAMEWORKS = st.tuples(
    st.integers(1, 6), st.sampled_from(["a", "a/b/c", "z"]), st.lists(ENTRIES, max_size=3)
)


def scenario_of(agents, frameworks):
    return Scenario.model_validate(
        {
            "agents": [
                {"name": f"g{n}", "count": count, "resources": resources}
                for n, (count, resources) in enumerate(agents)
            ],
            "frameworks": [
                {"name": f"f{n}", "count": count, "roles": [role], "tasks": tasks}
                for n, (count, role, tasks) in enumerate(frameworks)
            ],
        }
    )


def placed(scenario):
    running = StartingState(scenario, list_members(scenario), 0).running
    return [
        (id, each.agent) for id in running for each in running[id] for _ in range(each.job.count)
    ]


def placed_one_by_one(scenario):
    directory = Directory(scenario.agents)
    free = {id: scenario.agents[group].resources for id, group in directory.group_of.items()}
    for member in list_members(scenario):
        for entry, spec in enumerate(scenario.frameworks[member.group].tasks):
            agents = [id for name in spec.running_on for id in directory.find(name)]
            for job in draw_jobs(spec, member, entry, 1, 0):
                for _ in range(job.count):
                    while agents and not job.demand.fits(free[agents[0]].usable_by(job.role)):
                        agents.pop(0)
                    if agents:
                        free[agents[0]] -= job.demand.take(free[agents[0]].usable_by(job.role))
                        yield member.id, agents[0]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(2, 12), st.sampled_from(AGENTS)), min_size=3, max_size=3),
    st.lists(FRAMEWORKS, max_size=4),
)
def test_skipping_full_agents_changes_no_place(agents, frameworks):
    scenario = scenario_of(agents, frameworks)

    assert placed(scenario) == list(placed_one_by_one(scenario))


def test_each_copy_of_a_framework_tries_only_a_few_agents(monkeypatch):
    size = {"distribution": "uniform", "min": 1, "max": 3}
    tasks = [{"count": 4, "resources": "cpus:1;mem:1", "size": size, "running_on": ["g0"]}]
    scenario = scenario_of([(2000, AGENTS[0])], [(500, "a", tasks)])
    tries, take_many = [], Demand.take_many
    monkeypatch.setattr(Demand, "take_many", lambda *given: tries.append(1) or take_many(*given))

    assert len(placed(scenario)) == 2000
    assert len(tries) < 10 * 2000
