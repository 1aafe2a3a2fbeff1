"""Small scenarios drawn from a seed: `core` ones, and `rich` ones that use every feature."""

from random import Random

from allocator.scenario import from_document, to_document

ROLES = ["*", "eng", "eng/ml", "eng/ml/gpu", "prod", "prod/web"]
AGENTS = [
    "cpus:4;mem:4096",
    "cpus:8;mem:8192;ports:[80-83]",
    "cpus:2;mem:2048;cpus(eng):2;mem(eng):1024",
    "cpus:1;mem:4096;cpus(prod):3;ports(prod):[80-81]",
    "cpus:4.5;mem:4096;gpus:1",
]
TASKS = [
    "cpus:1;mem:512",
    "cpus:0.3;mem:1500",
    "cpus:3;mem:1024",
    "cpus:1;mem:64;ports:[80-80]",
    "cpus:1;mem:256;gpus:1",
]
DISKS = [
    {"amounts": "disk:100", "source": "mount", "root": "/a"},
    {"amounts": "disk(eng):50", "volume": "v", "shared": True},
    {"amounts": "cpus:1", "revocable": True},
]


def core(seed):
    return from_document(_core(Random(seed)))


def rich(seed):
    rng = Random(seed)
    document = _core(rng)
    pick = rng.choice
    document["allocator"] |= {
        "sorter": pick(["drf", "drf", "random", "asset", "usage"]),
        "quota_model": pick(["mesos", "hierarchical"]),
    }
    document["agents"].append({"name": "disks", "resources": ["cpus:2;mem:2048;disk:30", *DISKS]})
    for agent in document["agents"]:
        agent["maintenance"] = pick([None, None, 100])
    for framework in document["frameworks"]:
        framework["behavior"]["inverse_offers"] = pick(["ignore", "decline", "accept"])
        framework["capabilities"] += pick([[], ["SHARED_RESOURCES", "REVOCABLE_RESOURCES"]])
        framework["leaves"] = pick(["forever", "forever", 17, 31])
        every, lasts = ({"distribution": "exponential", "mean": mean} for mean in (6, 4))
        spread = {"count": 4, "resources": "cpus:1;disk:20", "every": every, "duration": lasts}
        framework["tasks"].append(spread)
    first = document["frameworks"][0]
    first |= {"joins": 0, "offers": [{"agent": "disks", "resources": "cpus:1"}]}
    reservation = {"agent": "disks", "role": "eng", "resources": "cpus:2"}
    actions = [
        {"reserve": reservation},
        {"unreserve": reservation},
        {"deactivate_agent": "disks"},
        {"activate_agent": "disks"},
        {"update_agent": {"agent": "a0", "resources": "cpus:2;mem:1024"}},
        {"set_maintenance": {"agent": "disks", "start": pick([None, 50])}},
        *({call: "f0"} for call in ("deactivate_framework", "activate_framework")),
        *({call: "f0"} for call in ("suppress", "revive")),
    ]
    document["events"] += [{"at": rng.randint(10, 16), **a} for a in rng.sample(actions, 4)]
    return from_document(document)


def live(seed):
    """With a master that takes time, runs rounds on events and rescinds, and with real jobs."""
    random = Random(seed)
    document, pick = to_document(rich(seed)), random.choice
    document["allocator"] = document.get("allocator", {}) | {
        "round_time": pick([0, 0.4, 3, "mesos"]),
        "round_cost_factor": 2000,
        "event_rounds": pick([True, False]),
        "rescind": pick([True, False]),
    }
    for framework in document["frameworks"]:
        framework["executor"] = pick([None, None, "cpus:0.1;mem:32"])
        framework["behavior"] = framework.get("behavior", {}) | {
            "placement": pick(["first", "first", "pack", "spread", "random"]),
            "blocked": pick(["skip", "skip", "wait"]),
            "gather": pick([0, 4, "forever"]),
        }
        for tasks in framework["tasks"]:
            gang = pick([1, 1, 2, 3])
            tasks |= {"gang": gang, "count": gang * tasks.get("count", 1)}
            tasks |= {"priority": pick([0, 0, 1]), "max_per": pick([{}, {}, {"@hostname": 2}])}
    return from_document(document)


def _core(rng):
    pick = rng.choice
    agents = [
        {
            "name": f"a{n}",
            "count": pick([1, 2]),
            "resources": pick(AGENTS),
            "joins": pick([0, 0, 7]),
        }
        for n in range(rng.randint(1, 3))
    ]
    events = [
        {"at": rng.randint(0, 30), "set_weight": {"role": pick(ROLES[1:]), "weight": 3}},
        {"at": rng.randint(0, 30), "set_quota": {"role": "prod", "guarantees": "cpus:3"}},
        {"at": rng.randint(8, 30), "remove_agent": pick(agents)["name"]},
    ]
    quota = pick([{}, {"limits": "cpus:3"}, {"guarantees": "cpus:2;mem:1024"}])
    return {
        "duration": 45,
        "seed": rng.randrange(100),
        "allocator": {
            "interval": pick([1, 1, 2, 0.7]),
            "agent_order": pick(["id", "shuffle"]),
            "offer_timeout": pick(["forever", "forever", 2, 5]),
        },
        "roles": {"eng": {"weight": pick([1, 2]), **quota}},
        "agents": agents,
        "frameworks": [_framework(rng, f"f{n}") for n in range(rng.randint(1, 4))],
        "events": rng.sample(events, rng.randint(0, 3)),
    }


def _framework(rng, name):
    pick = rng.choice
    roles = rng.sample(ROLES, pick([1, 1, 2]))
    return {
        "name": name,
        "roles": roles,
        "capabilities": pick([[], ["GPU_RESOURCES"]]),
        "joins": pick([0, 0, 0, 4.5]),
        "behavior": {
            "refuse": pick([0, 5, 12, "forever"]),
            "suppress_when_idle": pick([True, True, False]),
            "revive_on_demand": pick([True, True, False]),
            "revive_every": pick(["forever", "forever", 9]),
            "hold_offers": pick([0, 0, 0, 2, 6, "forever"]),
            "max_tasks_per_offer": pick([None, None, 1, 2]),
        },
        "tasks": [
            {
                "count": rng.randint(1, 6),
                "role": pick(roles),
                "resources": pick(TASKS),
                "arrival": pick([0, 0, 3, 11.5, 26]),
                "duration": pick(["forever", 0, 2.5, 8, 20]),
            }
            for _ in range(rng.randint(0, 3))
        ],
    }
