"""A scenario from a few lines of YAML, and what happened in it, round by round."""

from textwrap import dedent

from allocator.scenario import parse_scenario
from allocator.simulation import Recording, Simulation, simulate


class Story:
    def __init__(self, text, **allocator):
        settings = ", ".join(f"{name}: {value}" for name, value in allocator.items())
        self.scenario = parse_scenario(
            f"allocator: {{agent_order: id, {settings}}}\n{dedent(text)}"
        )
        self.result = simulate(self.scenario, record=True)
        self.recording = Recording.of(self.result.chunks)

    def offer_rounds(self):
        return list(self.result.digests)

    def launches(self):
        """How many tasks launched, in each round in which any did."""
        series = self.recording.cluster()
        return {round: n for round, n in zip(series.round, series.launched, strict=True) if n}

    def after(self, round):
        simulation = Simulation(self.scenario)
        simulation.run_to(round)
        simulation.finish_round()
        return simulation

    def placed(self, round, framework):
        """What the framework's tasks hold on each agent at the end of a round."""
        running = self.after(round).scheduling.tenants[framework].running()
        return [(each.agent, str(each.held)) for batch in running for each in batch.assignments]
