"""Small scenarios drawn at random, in which any cause may keep a framework waiting."""

from hypothesis import strategies as st

from tests.analysis.stories import TASK, story


def _maybe(**fields):
    return st.fixed_dictionaries({}, optional=fields)


_VOLUME = {"amounts": "disk:64", "reservations": [{"role": "eng"}], "volume": "v", "shared": True}
_AGENT = st.fixed_dictionaries(
    {
        "count": st.integers(1, 3),
        "resources": st.sampled_from(
            [
                "cpus:4;mem:4096",
                "cpus:2.5;mem:1024;ports:[80-90]",
                "cpus:1;cpus(eng):3;mem:4096",
                "cpus:8;mem:8192;gpus:1",
                ["cpus:1;mem:2048;disk:100", {"amounts": "cpus:2", "revocable": True}, _VOLUME],
            ]
        ),
    },
    optional={
        "attributes": st.just("rack:a"),
        "region": st.sampled_from([None, "far"]),
        "active": st.sampled_from([True, True, False]),
    },
)
_TASKS = st.fixed_dictionaries(
    {
        "count": st.integers(1, 9),
        "resources": st.sampled_from(
            [TASK, TASK, "cpus:3;mem:256", "cpus:0.5;ports:[80-80]", "cpus:1;gpus:1", "disk:50"]
        ),
    },
    optional={"arrival": st.integers(0, 6), "duration": st.integers(2, 6)},
)
_FRAMEWORK = st.fixed_dictionaries(
    {
        "roles": st.lists(
            st.sampled_from(["*", "eng", "eng/ml", "ops"]), min_size=1, max_size=2, unique=True
        ),
        "tasks": st.lists(_TASKS, max_size=2),
        "behavior": _maybe(
            refuse=st.sampled_from([0, 2, 60]),
            suppress_when_idle=st.booleans(),
            revive_on_demand=st.booleans(),
            hold_offers=st.sampled_from([0, 2, "forever"]),
            max_tasks_per_offer=st.just(1),
        ),
    },
    optional={
        "count": st.integers(1, 3),
        "capabilities": st.sampled_from(
            [["GPU_RESOURCES"], ["SHARED_RESOURCES", "REVOCABLE_RESOURCES", "REGION_AWARE"]]
        ),
        "constraints": st.sampled_from([{}, [[{"attribute": "rack", "test": "exists"}]]]),
    },
)
_QUOTA = _maybe(
    weight=st.sampled_from([0.5, 3]),
    guarantees=st.sampled_from(["cpus:2", "cpus:6;mem:2048"]),
    limits=st.sampled_from(["cpus:6", "cpus:7;mem:2048"]),
)
_EVENTS = [
    {"at": 3, "set_quota": {"role": "ops", "limits": "cpus:1"}},
    {"at": 4, "remove_agent": "a0"},
    {"at": 2, "update_agent": {"agent": "a0", "resources": "cpus:1;mem:512"}},
    {"at": 2, "deactivate_framework": "app"},
    {"at": 5, "remove_framework": "f0"},
]


@st.composite
def random_stories(draw):
    """Eight rounds of anything, with one framework called app that has tasks."""
    agents = draw(st.lists(_AGENT, min_size=1, max_size=3))
    others = draw(st.lists(_FRAMEWORK, min_size=1, max_size=3))
    own = draw(_FRAMEWORK) | {"name": "app", "count": 1, "tasks": [draw(_TASKS), draw(_TASKS)]}
    settings = _maybe(
        agent_order=st.just("shuffle"),
        sorter=st.sampled_from(["drf", "random"]),
        quota_model=st.sampled_from(["mesos", "hierarchical"]),
        min_allocatable=st.sampled_from([[], ["cpus:3"]]),
        offer_timeout=st.just(3),
    )
    return story(
        own,
        *({"name": f"f{number}", **other} for number, other in enumerate(others)),
        agents=[{"name": f"a{number}", **agent} for number, agent in enumerate(agents)],
        allocator=draw(settings),
        roles=draw(_maybe(eng=_QUOTA, ops=_QUOTA)),
        events=draw(st.lists(st.sampled_from(_EVENTS), max_size=1)),
        duration=8,
        seed=draw(st.integers(0, 9)),
    )
