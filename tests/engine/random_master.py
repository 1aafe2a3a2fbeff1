"""A master that makes random valid calls, and keeps its own books of who holds what."""

from collections import defaultdict

from allocator.engine import Config, Constraint, Usage
from allocator.resources import (
    EMPTY,
    Bundle,
    DiskSource,
    Kind,
    Reservation,
    parse_limits,
    parse_quantities,
    parse_resources,
)

ROLES = ["*", "a", "a/x", "a/x/1", "a/y", "a-b", "b", "b/x", "c", "d", "e"]
CAPABILITIES = [
    "GPU_RESOURCES",
    "REGION_AWARE",
    "SHARED_RESOURCES",
    "REVOCABLE_RESOURCES",
    "RESERVATION_REFINEMENT",
]
MINIMUMS = [[], ["cpus:0.01", "mem:32"], ["cpus:2;mem:512"], ["gpus:1", "ports:5"], ["cpus:3"]]
CONSTRAINTS = [
    Constraint("rack", "equals", "r1"),
    Constraint("rack", "not_matches", "r[23]"),
    Constraint("level", "exists"),
    Constraint("@hostname", "matches", ".*[0-4]"),
    Constraint("@region", "not_exists"),
]


def random_config(random, **fixed):
    choices = {
        "agent_order": random.choice(["id", "shuffle"]),
        "seed": random.randrange(100),
        "min_allocatable": [parse_quantities(text) for text in random.choice(MINIMUMS[:3])],
        "fairness_exclude": random.choice([[], ["gpus"], ["mem"]]),
        "filter_gpu_resources": random.random() < 0.8,
        "region": "home",
        "sorter": random.choice(["drf", "drf", "drf", "random", "asset", "usage"]),
        "half_life": random.choice([0.5, 20]),
        "quota_model": random.choice(["mesos", "mesos", "hierarchical"]),
    }
    return Config(**choices | fixed)


class RandomMaster:
    def __init__(self, random, *allocators, quota_roles=None, shrinks_agents=True):
        self.random = random
        self.allocators = allocators
        nested = allocators[0].cluster.config.quota_model == "hierarchical"
        self.quota_roles = quota_roles or [r for r in ROLES if nested or "/" not in r]
        self.shrinks_agents = shrinks_agents
        self.exotic = random.choice([0, 0.1, 0.3])
        self.totals = {}
        self.subscriptions = {}
        self.quota = {}
        self.maintained = set()
        self.offered = defaultdict(lambda: EMPTY)
        self.allocated = defaultdict(lambda: EMPTY)
        self.named = 0

    def rounds(self, count):
        """Pauses before each round, after some random calls."""
        for _ in range(self.random.randint(2, 9)):
            self.add_framework()
        for _ in range(self.random.randint(2, 9)):
            self.add_agent()
        for _ in range(self.random.randint(0, 4)):
            self.set_quota()
        for _ in range(count):
            yield
            self.answer_offers()
            for _ in range(self.random.choice([0, 0, 1, 2, 6])):
                self.random.choice(ACTIONS)(self)
            self.call("advance", self.random.choice([0, 1, 1, 3]))

    def allocate(self):
        made = self.call("allocate")
        for offer in made[0].offers:
            self.offered[offer[:3]] += offer.resources
        return made

    def call(self, name, *args, **kwargs):
        return [getattr(allocator, name)(*args, **kwargs) for allocator in self.allocators]

    def sometimes(self):
        return self.random.random() < self.exotic

    def some(self, choices, chance=0.5):
        return [choice for choice in choices if self.random.random() < chance]

    def any_of(self, choices):
        """A list of one of them, or of none if there are none."""
        return [self.random.choice(sorted(choices))] if choices else []

    def part_of(self, bundle):
        parts = []
        for kind, amount in self.some(bundle.items(), 0.7):
            if kind.indivisible:
                amount = kind.size
            elif kind.scalar:
                amount = self.random.choice([amount, amount // 2, min(amount, 1000)])
            elif kind.type == "RANGES":
                amount = amount.first(self.random.randint(1, 6))
            parts.append((kind, amount))
        return Bundle.of(parts)

    def resources(self):
        pick = self.random.choice
        text = f"cpus:{pick([1, 2, 4.1, 8])};mem:{pick([16, 512, 4096])}"
        owner = pick(ROLES[1:])
        extras = ["gpus:2", "slots:{a,b}", f"cpus({owner}):2", f"mem({pick(ROLES[1:])}):256"]
        terms = [text, *self.some(["disk:100", "ports:[1-10]"]), *self.some(extras, self.exotic)]
        static = Reservation("STATIC", owner)
        refined = static, Reservation("DYNAMIC", f"{owner}/x", "ops", (("app", "db"),))
        special = [
            (Kind.of("cpus", revocable=True), 2000),
            (Kind.of("cpus", reservations=refined), 1000),
            (Kind.of("disk", source=DiskSource("MOUNT", "/m")), 70_000),
            (Kind.of("disk", source=DiskSource("PATH", "/p")), 50_000),
            (Kind.of("disk", reservations=(static,), volume="v", shared=True), 30_000),
        ]
        return parse_resources(";".join(terms)) + Bundle.of(self.some(special, self.exotic))

    def attributes(self):
        return ";".join(self.some([f"rack:r{self.random.randint(1, 3)}", "level:3"], 0.7))

    def subscription(self, framework):
        roles = self.random.sample(ROLES, self.random.choice([1, 1, 2, 3]))
        self.subscriptions[framework] = roles
        return {
            "roles": roles,
            "suppressed": self.some(roles, 0.1),
            "capabilities": self.some(CAPABILITIES),
            "min_allocatable": {
                role: [parse_quantities(text) for text in self.random.choice(MINIMUMS)]
                for role in self.some(roles, self.exotic)
            },
            "constraints": {
                role: [self.random.sample(CONSTRAINTS, 2), self.random.sample(CONSTRAINTS, 1)]
                for role in self.some(roles, self.exotic)
            },
        }

    def forget(self, position, name):
        for books in (self.offered, self.allocated):
            for key in [key for key in books if key[position] == name]:
                del books[key]

    def answer_offers(self):
        if self.random.random() < 0.2:
            self.call("decline_all", self.random.choice([None, 2, 1000]))
            self.offered.clear()
        for framework in self.some(sorted({key[0] for key in self.offered}), 0.2):
            self.call("decline_rest", framework, self.random.choice([None, 2, 1000]))
            for key in [key for key in self.offered if key[0] == framework]:
                del self.offered[key]
        keenness = self.random.choice([0, 0.3, 0.8])
        for key, offered in self.some(list(self.offered.items()), 0.9):
            taken = self.part_of(offered) if self.random.random() < keenness else EMPTY
            self.call("accept", *key, taken)
            self.allocated[key] += taken
            self.call("decline", *key, offered - taken, self.random.choice([0, -1, 0.1, 3, 1000]))
            del self.offered[key]

    def add_framework(self):
        self.named += 1
        self.call("add_framework", f"f{self.named}", **self.subscription(f"f{self.named}"))

    def update_framework(self):
        for framework in self.any_of(self.subscriptions):
            self.call("update_framework", framework, **self.subscription(framework))

    def remove_framework(self):
        for framework in self.any_of(self.subscriptions):
            self.call("remove_framework", framework)
            del self.subscriptions[framework]
            self.forget(0, framework)

    def pause_or_resume(self):
        for framework in self.any_of(self.subscriptions):
            if self.random.random() < 0.7:
                roles = self.some(self.subscriptions[framework])
                self.call(self.random.choice(["suppress", "revive"]), framework, roles)
            else:
                self.call(self.random.choice(["activate", "deactivate"]) + "_framework", framework)

    def add_agent(self):
        self.named += 1
        agent = f"n{self.named}"
        self.totals[agent] = total = self.resources()
        used = [
            Usage(framework, self.random.choice(ROLES), part, self.sometimes())
            for framework in self.some(self.any_of(self.subscriptions))
            if (part := self.part_of(total.unreserved))
        ]
        for usage in used:
            books = self.offered if usage.offered else self.allocated
            books[usage.framework, usage.role, agent] += usage.resources
        region = self.random.choice(["home", "away"]) if self.sometimes() else None
        self.call("add_agent", agent, total, None, self.attributes(), region, None, used)

    def update_agent(self):
        for agent in self.any_of(self.totals):
            if self.shrinks_agents and self.random.random() < 0.5:
                self.totals[agent] = self.resources()
                self.call("update_agent", agent, resources=self.totals[agent])
            else:
                self.call("update_agent", agent, attributes=self.attributes())

    def remove_agent(self):
        for agent in self.any_of(self.totals):
            self.call("remove_agent", agent)
            del self.totals[agent]
            self.maintained.discard(agent)
            self.forget(2, agent)

    def hide_or_show_agents(self):
        if self.sometimes():
            self.call("set_whitelist", self.random.choice([None, self.some(self.totals, 0.8)]))
        for agent in self.any_of(self.totals):
            self.call(self.random.choice(["activate_agent", "deactivate_agent"]), agent)

    def set_quota(self):
        role = self.random.choice(self.quota_roles)
        low, pick = self.random.randint(1, 8), self.random.choice
        guarantees = self.some([f"cpus:{low}", f"mem:{low * 256}", "disk:80"])
        limits = self.some([f"cpus:{low + pick([0, 2])}", f"mem:{low * pick([256, 512])}"], 0.7)
        limits += self.some(["disk:100", "gpus:0"], 0.3)
        self.quota[role] = parse_quantities(";".join(guarantees)), parse_limits(";".join(limits))
        self.call("set_quota", role, *self.quota[role])

    def set_weight(self):
        self.call("set_weight", self.random.choice(ROLES), self.random.choice([0.5, 1, 2, 10]))

    def finish_tasks(self):
        for key, allocated in self.some(list(self.allocated.items())):
            finished = self.part_of(allocated)
            self.call("release", *key, finished)
            self.allocated[key] -= finished

    def reserve(self):
        for key in self.any_of([key for key in self.offered if key[1] != "*"]):
            consumed = self.part_of(self.offered[key].plain)
            stack = (Reservation("DYNAMIC", key[1]),)
            converted = Bundle.of((k.replace(reservations=stack), n) for k, n in consumed.items())
            if self.totals[key[2]].contains(consumed):
                self.call("convert", *key, consumed, converted)
                self.offered[key] = self.offered[key] - consumed + converted
                self.totals[key[2]] = self.totals[key[2]] - consumed + converted

    def maintain(self):
        for agent in self.any_of(self.totals):
            self.call("set_maintenance", agent, 60)
            self.maintained.add(agent)
        for agent in self.any_of(self.maintained):
            for framework in self.any_of(self.subscriptions):
                self.call("answer_inverse_offer", framework, agent, True, 2)


ACTIONS = [
    RandomMaster.add_framework,
    RandomMaster.update_framework,
    RandomMaster.remove_framework,
    RandomMaster.pause_or_resume,
    RandomMaster.pause_or_resume,
    RandomMaster.add_agent,
    RandomMaster.update_agent,
    RandomMaster.remove_agent,
    RandomMaster.hide_or_show_agents,
    RandomMaster.set_quota,
    RandomMaster.set_weight,
    RandomMaster.finish_tasks,
    RandomMaster.finish_tasks,
    RandomMaster.reserve,
    RandomMaster.maintain,
]
