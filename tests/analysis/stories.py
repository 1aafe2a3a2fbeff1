"""Small scenarios for the analysis tests, written out in a line or two."""

from allocator.scenario import from_document

TASK = "cpus:1;mem:512"


def story(*frameworks, agents=None, allocator=None, **sections):
    """Twenty rounds on two agents of four cpus, visited by id, unless told otherwise."""
    return from_document(
        {
            "duration": 20,
            "allocator": {"agent_order": "id", **(allocator or {})},
            "agents": [nodes()] if agents is None else agents,
            "frameworks": list(frameworks),
            **sections,
        }
    )


def nodes(count=2, resources="cpus:4;mem:4096", name="node", **fields):
    return {"name": name, "count": count, "resources": resources, **fields}


def app(count=2, resources=TASK, arrival=0, name="app", **fields):
    tasks = [{"count": count, "resources": resources, "arrival": arrival}]
    return {"name": name, "tasks": tasks, **fields}


def hog():
    """A framework whose running tasks hold every cpu of the usual two agents."""
    return {"name": "hog", "tasks": [{"count": 8, "resources": TASK, "running_on": ["node"]}]}


def app_that_fills_node_1():
    """It has two more tasks waiting, and a share that puts it behind any idle framework."""
    busy = app()
    busy["tasks"].append({"count": 4, "resources": TASK, "running_on": ["node-1"]})
    return busy
