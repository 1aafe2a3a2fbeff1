"""The dump and the log of a master that idle frameworks make slow."""

import json

from tests.importers import dumps
from tests.master.logs import MasterLog


def slow_master(agents=30, idle=12, round_seconds=2.3):
    """Each Spark driver refuses every agent for an hour. Marathon launches and suppresses."""
    log = MasterLog("1.11", verbose=True)
    drivers = [f"spark driver {n}" for n in range(1, idle + 1)]
    for round in range(idle):
        time = round * (round_seconds + 1)
        log.round(time, round_seconds * (1 + (round % 3 - 1) / 50), agents)
        driver = drivers[round % idle]
        log.decline(time + 0.02, driver, log.send(time, driver, agents), refuse=3600)
        if round == 1:
            log.call(time + 0.1, "REVIVE", "marathon", backlog=0.2)
            log.accept(time + 0.4, "marathon", log.send(time + 0.35, "marathon")[0])
            log.call(time + 0.5, "SUPPRESS", "marathon", backlog=0.001)
    frameworks = [dumps.framework(id, name=name) for name, id in log.ids.items()]
    state = dumps.state([dumps.agent(f"node-{n}") for n in range(agents)], frameworks)
    return json.dumps(state | {"cluster": "production"}), str(log)
