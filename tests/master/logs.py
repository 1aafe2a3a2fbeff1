"""Logs in the words of Mesos 1.0, 1.6 and 1.11: written line by line, or from a run's calls."""

from collections import defaultdict, deque
from datetime import datetime, timedelta
from itertools import count

from allocator.importers.master import read_evidence
from allocator.importers.master.summary import master_json
from allocator.simulation import Simulation
from tests.importers import dumps

MASTER = "7d3e2a10-41c2-4f6e-9a55-0c1b2d3e4f50"


class MasterLog:
    def __init__(self, version="1.11", verbose=False, start=datetime(2023, 3, 23, 22, 0)):
        self.release = tuple(map(int, version.split(".")))
        self.verbose, self.start = verbose, start
        self.agent_word = "slave" if self.release < (1, 1) else "agent"
        self.lines = []
        self.ids = defaultdict(lambda: f"{MASTER}-{len(self.ids):04}")
        self.offer_numbers = count()

    def __str__(self):
        return "".join(f"{line}\n" for line in self.lines)

    def write(self, time, message, source="master.cpp"):
        moment = self.start + timedelta(seconds=time)
        self.lines.append(f"I{moment:%m%d %H:%M:%S.%f}  6198 {source}:3641] {message}")

    def who(self, name):
        address = f" at scheduler({len(name)})@10.0.0.7:9090" if len(name) % 2 else ""
        return f"{self.ids[name]} ({name}){address}"

    def send(self, time, name, offers=1):
        ids = [f"{MASTER}-O{next(self.offer_numbers)}" for _ in range(offers)]
        what = f"offers [ {', '.join(ids)} ]" if self.release >= (1, 7) else f"{offers} offers"
        self.write(time, f"Sending {what} to framework {self.who(name)}")
        return ids

    def decline(self, time, name, ids, refuse=5):
        said = f" with {refuse:g} seconds filter" if self.release >= (1, 8) else ""
        offers = f"[ {', '.join(ids)} ]"
        message = f"Processing DECLINE call for offers: {offers} for framework {self.who(name)}"
        self.write(time, message + said)
        for _ in ids:
            self.filter(time, name, refuse)

    def accept(self, time, name, id):
        agent = f"{self.agent_word} {MASTER}-S1 at slave(1)@10.0.0.9:5051 (10.0.0.9)"
        who = self.who(name)
        self.write(
            time, f"Processing ACCEPT call for offers: [ {id} ] on {agent} for framework {who}"
        )

    def filter(self, time, name, refuse):
        if self.verbose and refuse:
            message = f"Framework {self.ids[name]} filtered agent {MASTER}-S1 for {stout(refuse)}"
            self.write(time, message, "hierarchical.cpp")

    def call(self, time, call, name, roles=("*",), backlog=0):
        self.write(time, f"Processing {call} call for framework {self.who(name)}")
        whose = f"framework {self.ids[name]}"
        if self.release < (1, 4):
            words = "Suppressed offers" if call == "SUPPRESS" else "Removed offer filters"
        else:
            revived = "Unsuppressed offers and cleared filters"
            revived = revived if self.release >= (1, 9) else "Revived offers"
            words = "Suppressed offers" if call == "SUPPRESS" else revived
            whose = f"roles {{ {', '.join(roles)} }} of {whose}"
        self.write(time + backlog, f"{words} for {whose}", "hierarchical.cpp")

    def round(self, time, seconds, agents=100):
        if self.verbose:
            is_one = agents == 1 and self.release < (1, 2)
            over = f"agent {MASTER}-S1" if is_one else f"{agents} agents"
            message = f"Performed allocation for {over} in {stout(seconds)}"
            self.write(time, message, "hierarchical.cpp")


def stout(seconds):
    """As Mesos prints a duration."""
    units = {"weeks": 604800, "days": 86400, "hrs": 3600, "mins": 60, "secs": 1, "ms": 1e-3}
    unit, size = next((each for each in units.items() if seconds >= each[1]), ("us", 1e-6))
    return f"{seconds / size:.15g}{unit}"


def log_of_run(scenario, version, verbose, round_seconds=0.002):
    """Each answer is logged 3 ms late, as over a network. An offer that times out has no line."""
    log, calls = MasterLog(version, verbose), []
    run = Simulation(scenario, trace=calls.append, jump=False)
    allocate = run.allocator.allocate

    def allocate_and_note(*arguments, **options):
        made = allocate(*arguments, **options)
        calls[-1]["offers"] = made.offers
        return made

    run.allocator.allocate = allocate_and_note
    while run.step():
        pass

    now, roles, outstanding, accepted = 0, {}, defaultdict(deque), None
    for call in calls:
        name, place = call.get("framework"), tuple(map(call.get, ("framework", "role", "agent")))
        match call["call"]:
            case "advance":
                now += call["seconds"]
            case "add_framework":
                roles[name] = call["roles"]
            case "revive" | "suppress":
                log.call(now, call["call"].upper(), name, roles[name])
            case "allocate":
                log.round(now, round_seconds, scenario.counts()["agents"])
                by_framework = defaultdict(list)
                for offer in call["offers"]:
                    by_framework[offer.framework].append(offer)
                for framework, offers in by_framework.items():
                    for offer, id in zip(
                        offers, log.send(now, framework, len(offers)), strict=True
                    ):
                        outstanding[offer[:3]].append((id, now))
                accepted = set()
            case "accept":
                log.accept(now + 0.003, name, outstanding[place].popleft()[0])
                accepted.add(place)
            case "decline" if place in accepted:
                accepted.remove(place)
                log.filter(now + 0.003, name, call.get("refuse_seconds", 0))
            case "decline":
                id, sent = outstanding[place].popleft()
                if now - sent < scenario.allocator.offer_timeout:
                    log.decline(now + 0.003, name, [id], call.get("refuse_seconds", 0))
    return log


def dump_of(log, agents=2, **fields):
    frameworks = [dumps.framework(id, name=name) for name, id in log.ids.items()]
    return dumps.state([dumps.agent(f"node-{n}", **fields) for n in range(agents)], frameworks)


def read(*texts):
    """The `master` of `offerscope import --json`, with its frameworks by name."""
    files = [
        (f"file{n}", text if isinstance(text, bytes) else str(text).encode())
        for n, text in enumerate(texts, 1)
    ]
    master = master_json(read_evidence(files))
    return master | {"frameworks": {row["framework"]: row for row in master["frameworks"]}}


def idle_log(seconds=60, **options):
    """One framework gets two offers every 5 s and declines them. A round takes 2.5 s."""
    log = MasterLog(**options)
    for time in range(0, seconds, 5):
        log.round(time, 2.5)
        log.decline(time + 0.25, "idle (dev) [2]", log.send(time, "idle (dev) [2]", 2))
    return log
