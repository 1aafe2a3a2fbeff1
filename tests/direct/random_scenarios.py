"""Small direct scenarios drawn from a seed. Sizes repeat, so that shares often tie."""

from random import Random

from allocator.scenario import from_document

ROLES = ["*", "eng", "eng/ml", "eng/ml/gpu", "eng/web", "ops/db", "ops/web", "ads"]
PLAIN_AGENTS = ["cpus:4;mem:4096", "cpus:8;mem:8192;gpus:2", "cpus:6;mem:16384;gpus:3"]
RICH_AGENTS = [
    "cpus:4;mem:4096;cpus(eng):2;mem(eng):1024;ports:[80-83]",
    "cpus:2;mem:4096;cpus(ops/db):3;ports(ops):[80-81];disk:100",
    ["cpus:6;mem:4096;disk:30", {"amounts": "disk:50", "source": "mount", "root": "/a"}],
    ["cpus:3;mem:4096", {"amounts": "cpus:2", "revocable": True}],
]
PLAIN_TASKS = ["cpus:1;mem:512", "cpus:2;mem:512", "cpus:4;mem:1024", "cpus:7;mem:512"]
PLAIN_TASKS += ["cpus:1;mem:512;gpus:1", "cpus:1;gpus:0.4", "cpus:1;gpus:1.5", "mem:3000"]
RICH_TASKS = ["cpus:1;ports:[80-80]", "cpus:1;ports:2", "cpus:1;disk:20"]
RACK_A = [[{"attribute": "rack", "test": "equals", "value": "a"}]]
SORTERS = ["drf", "drf", "drf", "fifo", "asset", "usage", "hdrf", "random"]


def scenario(seed, **settings):
    return from_document(document(seed, **settings))


def document(seed, **settings):
    random = Random(seed)
    pick, is_rich = random.choice, random.random() < 0.5
    agents = [
        {
            "name": f"a{n}",
            "count": pick([1, 2, 3]),
            "resources": pick(PLAIN_AGENTS + RICH_AGENTS * is_rich),
            "attributes": pick([{"rack": "a", "row": "x"}, {"rack": "b", "row": "x"}, {}]),
            "joins": pick([0, 0, 0, 7]),
        }
        for n in range(random.randint(1, 3))
    ]
    agents.append({"name": "home", "count": 2, "resources": "cpus:5;mem:8192;gpus:2"})
    roles = {role: _quota(random) | {"weight": pick([1, 1, 2])} for role in random.sample(ROLES, 4)}
    frameworks = [_framework(random, f"f{n}", is_rich) for n in range(random.randint(2, 9))]
    if is_rich:
        running = {"count": 4, "gang": pick([1, 2]), "resources": "cpus:1;gpus:0.6"}
        frameworks[0]["tasks"].append(running | {"running_on": "home", "duration": pick([9, 99])})
        frameworks[0] |= {"joins": 0, "running": [{"agent": "home", "resources": "mem:100"}]}
    reservation = {"agent": "home", "role": "eng", "resources": "cpus:2"}
    actions = [
        {"remove_agent": pick(["a0", "home-1"])},
        {"set_weight": {"role": pick(ROLES), "weight": 3}},
        {"set_quota": {"role": pick(ROLES), **_quota(random)}},
        *({call: "home"} for call in ("deactivate_agent", "activate_agent")),
        *({call: "f1"} for call in ("deactivate_framework", "activate_framework")),
        {"remove_framework": "f0"},
        {
            "update_agent": {
                "agent": "home-2",
                "resources": pick(["cpus:2;gpus:1", "gpus:4"]),
            }
        },
        {"update_agent": {"agent": "home-2", "attributes": {"rack": "a"}}},
        *([{"reserve": reservation}, {"unreserve": reservation}] * is_rich),
    ]
    return {
        "duration": pick([70, "forever"]),
        "seed": random.randrange(100),
        "allocator": {
            "mode": "direct",
            "sorter": pick(SORTERS),
            "half_life": 20,
            "placement": pick(["first", "pack", "spread", "random"]),
            "blocked": pick(["skip", "skip", "wait", "backfill"]),
            "unused_guarantees": pick(["lend", "keep", "reclaim", "reclaim"]),
            "preempt": pick([False, False, True]),
        }
        | settings,
        "roles": roles,
        "agents": agents,
        "frameworks": frameworks,
        "events": [{"at": random.randint(8, 40)} | a for a in random.sample(actions, pick([0, 3]))],
    }


def crowded(seed):
    """A deep tree of roles that hold equal amounts, and whose oldest jobs are often too large."""
    random = Random(seed)
    pick = random.choice
    roles = [f"{a}{b}{c}" for a in "abc" for b in ("", "/x", "/y") for c in ("", "/p")]
    frameworks = [
        {
            "name": f"f{n}",
            "roles": [pick(roles)],
            "tasks": [
                {
                    "count": pick([1, 2, 3]),
                    "resources": f"cpus:{pick([1, 1, 1, 2, 3, 9])}",
                    "arrival": random.randint(0, 12),
                    "duration": pick([4, 4, 8]),
                }
                for _ in range(4)
            ],
        }
        for n in range(random.randint(6, 14))
    ]
    guarantees = {role: {"guarantees": "cpus:3"} for role in random.sample(roles, pick([0, 2, 6]))}
    settings = {
        "mode": "direct",
        "sorter": pick(["drf", "drf", "drf", "fifo"]),
        "blocked": pick(["skip", "skip", "backfill"]),
        "unused_guarantees": pick(["lend", "keep", "reclaim", "reclaim"]),
    }
    agents = [{"name": "node", "count": pick([4, 7]), "resources": "cpus:4"}]
    cluster = {"roles": guarantees, "agents": agents, "frameworks": frameworks}
    return from_document({"allocator": settings} | cluster)


def uniform(seed):
    """All tasks are alike, as in a supercomputer's log."""
    return from_document(_uniform(seed))


def first_come(seed):
    """All tasks are alike, and only age decides between jobs."""
    found = _uniform(seed) | {"roles": {}}
    found["allocator"] |= {
        "sorter": "fifo",
        "blocked": ["skip", "wait", *["backfill"] * 3][seed % 5],
    }
    found["events"] = _without(found["events"], "set_quota", "deactivate_framework")
    for tasks in (tasks for framework in found["frameworks"] for tasks in framework["tasks"]):
        tasks["priority"] = 0
    return from_document(found)


def _uniform(seed):
    found, random = document(seed), Random(seed)
    size = random.choice(["cpus:1", "cpus:1", "cpus:1.5;mem:1500", "cpus:2;mem:512"])
    for agent in found["agents"][:-1]:
        agent["resources"] = random.choice([*PLAIN_AGENTS, "cpus:7;mem:4096;ports:[80-83]"])
    changes = "update_agent", "deactivate_agent", "reserve", "unreserve"
    found["events"] = _without(found["events"], *changes)
    for framework in found["frameworks"]:
        framework |= {"running": [], "executor": None, "constraints": []}
        for tasks in framework["tasks"]:
            tasks |= {"resources": size, "constraints": [], "max_per": {}, "accepts": "any"}
            if "running_on" not in tasks:
                width = random.randint(1, 4)
                tasks |= {"count": width * tasks["count"], "gang": width * tasks["gang"]}
    return found


def _without(events, *actions):
    return [event for event in events if event.keys().isdisjoint(actions)]


def without_guarantees(seed):
    found = document(seed)
    found["roles"] = {path: role | {"guarantees": {}} for path, role in found["roles"].items()}
    return from_document(found | {"events": _without(found["events"], "set_quota")})


def flat(seed):
    """Guarantees on top-level roles alone, which are reclaimed. Half have no gangs."""
    found = document(seed, unused_guarantees="reclaim", preempt=False)
    guarantees = ["cpus:4", "cpus:8;gpus:2", "cpus:12;mem:8192"]
    tops = ["*", "eng", "ops", "ads"]
    found["roles"] = {top: {"guarantees": guarantees[(seed + n) % 3]} for n, top in enumerate(tops)}
    for framework in found["frameworks"]:
        framework["executor"] = None
        for tasks in framework["tasks"] if seed % 2 else ():
            tasks["gang"] = 1
    return from_document(found)


def _quota(random):
    guarantees = random.choice([{}, {"cpus": 3}, {"cpus": 8, "mem": 4096}, {"gpus": 2}])
    return {"guarantees": guarantees, "limits": random.choice([{}, {}, {}, {"cpus": 9}])}


def _framework(random, name, is_rich):
    pick = random.choice
    roles = random.sample(ROLES, pick([1, 1, 1, 2]))
    framework = {"name": name, "roles": roles, "joins": pick([0, 0, 0, 4]), "tasks": []}
    for _ in range(random.randint(1, 4)):
        gang = pick([1, 1, 1, 2, 3])
        entry = {
            "count": gang * random.randint(1, 4),
            "gang": gang,
            "role": pick(roles),
            "resources": pick(PLAIN_TASKS + RICH_TASKS * is_rich),
            "arrival": pick([0, 0, 3, 5, 11, 26]),
            "every": pick([0, 0, 2]),
            "duration": pick(["forever", 0, 5, 5, 8, 20]),
            "estimate": pick([None, None, 4, 30]),
            "priority": pick([0, 0, 0, 0, 1, -1]),
        }
        if is_rich:
            entry["constraints"] = pick([[], [], RACK_A])
            entry["max_per"] = pick([{}, {}, {}, {"@hostname": 1}, {"rack": 2, "row": 3}])
            entry["accepts"] = pick(["any"] * 6 + ["reserved", "unreserved"])
        framework["tasks"].append(entry)
    if is_rich:
        framework["executor"] = pick([None, None, "cpus:0.5;mem:32"])
        framework["constraints"] = pick([[], [], [], RACK_A])
    return framework
