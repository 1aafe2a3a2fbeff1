"""What an offer costs on clusters that are awkward for the indexes, each in its own way.

    python scripts/measure/offers.py [--scale X] [NAME...]

Each is one change to the same busy cluster, whose agents are unlike and are shuffled. The figure is
the CPU time of the rounds, divided by the offers that they made.
"""

from collections.abc import Callable
from random import Random
from typing import Any

import click

from allocator.engine import relax_garbage_collector
from allocator.scenario import from_document
from allocator.simulation import Simulation

Document = dict[str, Any]


def busy_cluster(scale: float, random: Random) -> Document:
    def agent(n: int) -> Document:
        cpus, mem = random.choice([16, 32, 48, 96]), random.randint(60_000, 500_000)
        resources = f"cpus:{cpus};mem:{mem};disk:{random.randint(10**5, 10**6)};ports:[31000-32000]"
        return {"name": f"node-{n}", "resources": resources, "attributes": {"rack": f"r{n % 40}"}}

    def framework(n: int) -> Document:
        size = f"cpus:{random.randint(1, 40) / 10};mem:{random.randint(128, 8192)}"
        return {
            "name": f"framework-{n}",
            "roles": [f"team-{n % round(200 * scale)}"],
            "behavior": {"max_tasks_per_offer": 2},
            "tasks": [{"count": 100, "resources": size, "duration": random.randint(2, 20)}],
        }

    return {
        "duration": 15,
        "allocator": {},
        "roles": {f"team-{n}": {"weight": 1 + n % 3} for n in range(round(200 * scale))},
        "agents": [agent(n) for n in range(round(2000 * scale))],
        "frameworks": [framework(n) for n in range(round(1000 * scale))],
    }


def plain(cluster: Document, random: Random) -> None:
    """No quota, and 5 s filters"""


def nested(cluster: Document, random: Random) -> None:
    """Three levels of roles"""
    for n, framework in enumerate(cluster["frameworks"]):
        framework["roles"] = [f"team-{n % 10}/group-{n % 70}/app-{n % 350}"]


def filters(cluster: Document, random: Random) -> None:
    """Idle frameworks that refuse for an hour"""
    for framework in cluster["frameworks"]:
        framework.update(tasks=[], behavior={"refuse": "1h"})


def uneven_quota(cluster: Document, random: Random) -> None:
    """A different guarantee and limit for every role"""
    for role in cluster["roles"].values():
        cpus = random.randint(1, 400)
        role.update(guarantees=f"cpus:{cpus};mem:{cpus * 2048}", limits=f"cpus:{cpus * 3}")


def unused_guarantee(cluster: Document, random: Random) -> None:
    """Half the cpus guaranteed to a role with no framework"""
    cluster["roles"]["absent"] = {"guarantees": f"cpus:{len(cluster['agents']) * 24}"}


def gpus(cluster: Document, random: Random) -> None:
    """GPUs on half the agents, for a fiftieth of the frameworks"""
    for agent in cluster["agents"][::2]:
        agent["resources"] += ";gpus:8"
    for framework in cluster["frameworks"][::50]:
        framework["capabilities"] = ["GPU_RESOURCES"]


def minimums(cluster: Document, random: Random) -> None:
    """A minimum offer for each framework"""
    for framework in cluster["frameworks"]:
        framework["min_allocatable"] = [f"cpus:{random.choice([1, 4, 20, 40, 90])}"]


def constraints(cluster: Document, random: Random) -> None:
    """Every framework held to one rack of 40"""
    for n, framework in enumerate(cluster["frameworks"]):
        test = {"attribute": "rack", "test": "equals", "value": f"r{n % 40}"}
        framework["constraints"] = [[test]]


def reservations(cluster: Document, random: Random) -> None:
    """A reservation on every agent"""
    roles = list(cluster["roles"])
    for agent in cluster["agents"]:
        role = random.choice(roles)
        agent["resources"] += f";cpus({role}):4;mem({role}):8192"


def hierarchical(cluster: Document, random: Random) -> None:
    """Hierarchical quota over three levels"""
    nested(cluster, random)
    cluster["allocator"]["quota_model"] = "hierarchical"
    for n in range(10):
        cluster["roles"][f"team-{n}"].update(guarantees="cpus:2000", limits="cpus:8000")


def random_sorter(cluster: Document, random: Random) -> None:
    """The random sorter"""
    cluster["allocator"]["sorter"] = "random"


CHANGES: dict[str, Callable[[Document, Random], None]] = {
    change.__name__: change
    for change in (
        *(plain, nested, filters, uneven_quota, unused_guarantee, gpus),
        *(minimums, constraints, reservations, hierarchical, random_sorter),
    )
}


def time_rounds(cluster: Document) -> tuple[float, int]:
    run = Simulation(from_document(cluster))
    seconds, offers = 0.0, 0
    for round in range(1, run.rounds + 1):
        run.run_to(round)
        made = run.allocate()
        seconds += made.seconds
        offers += len(made.offers)
    return seconds, offers


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CHANGES)))
@click.option("--scale", default=1.0)
def main(names: tuple[str, ...], scale: float) -> None:
    relax_garbage_collector()
    for name in names or CHANGES:
        random = Random(1)
        cluster = busy_cluster(scale, random)
        CHANGES[name](cluster, random)
        seconds, offers = time_rounds(cluster)
        click.echo(f"{seconds / offers * 1e6:5.0f} µs {offers:8,} offers  {CHANGES[name].__doc__}")


if __name__ == "__main__":
    main()
