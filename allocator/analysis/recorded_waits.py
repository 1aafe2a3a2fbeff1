"""How far a run's waits can be trusted, judged by those that its trace recorded."""

from allocator.scenario import phrases
from allocator.simulation.waits import AgainstRecorded

CLOSE_FACTOR = 2
# A real scheduler takes about this long to start a job even on an idle cluster.
CLOSE_SECONDS = 60


def judge_waits(waits: AgainstRecorded) -> str:
    """Two sentences: how the mean, median and 95th percentile compare, and what follows."""
    real, ours = waits["recorded"], waits["simulated"]
    pairs = {
        "mean": (ours["mean"], real["mean"]),
        "median": (ours["median"], real["median"]),
        "95th percentile": (ours["p95"], real["p95"]),
    }
    far = {name: pair for name, pair in pairs.items() if not _are_close(*pair)}
    if not far:
        return (
            "The mean, median and 95th percentile of the waits are each within a factor of two, or "
            "a minute, of the recorded ones. So the run gives a fair idea of real waits."
        )
    directions = {"shorter" if simulated < true else "longer" for simulated, true in far.values()}
    how = f"{directions.pop()} than" if len(directions) == 1 else "unlike"
    figures = [
        f"the {name} is {phrases.duration(simulated)} against {phrases.duration(true)}"
        for name, (simulated, true) in far.items()
    ]
    return (
        f"Waits here are {how} the recorded ones: {phrases.series(figures)}. "
        "Use the run to compare policies with each other, and not to predict a wait."
    )


def _are_close(one: float, other: float) -> bool:
    least, most = sorted((one, other))
    return most <= max(CLOSE_FACTOR * least, least + CLOSE_SECONDS)
