"""The Mesos allocator, a cluster simulator on top of it, and their analyses.

The names here are the public library. Subpackages are the project's own, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from allocator.analysis import Comparison, Explanation, Sweep, compare, explain, sweep
    from allocator.analysis.series_rows import series
    from allocator.engine.claimant import Claimant
    from allocator.engine.placements import AgentView, TaskView
    from allocator.engine.plugins import placement, sorter
    from allocator.errors import InputError
    from allocator.reports import report
    from allocator.scenario import Scenario
    from allocator.scenario import edit_scenario as edit
    from allocator.scenario import load_scenario as load
    from allocator.simulation import Result
    from allocator.simulation import simulate as run

__all__ = [
    "AgentView",
    "Claimant",
    "Comparison",
    "Explanation",
    "InputError",
    "Result",
    "Scenario",
    "Sweep",
    "TaskView",
    "compare",
    "edit",
    "explain",
    "load",
    "placement",
    "report",
    "run",
    "series",
    "sorter",
    "sweep",
]

# Imported on first use, so that a command that needs only the engine starts quickly.
_HOMES = {
    "AgentView": "engine.placements.AgentView",
    "Claimant": "engine.claimant.Claimant",
    "Comparison": "analysis.Comparison",
    "Explanation": "analysis.Explanation",
    "InputError": "errors.InputError",
    "Result": "simulation.Result",
    "Scenario": "scenario.Scenario",
    "Sweep": "analysis.Sweep",
    "TaskView": "engine.placements.TaskView",
    "compare": "analysis.compare",
    "edit": "scenario.edit_scenario",
    "explain": "analysis.explain",
    "load": "scenario.load_scenario",
    "placement": "engine.plugins.placement",
    "report": "reports.report",
    "run": "simulation.simulate",
    "series": "analysis.series_rows.series",
    "sorter": "engine.plugins.sorter",
    "sweep": "analysis.sweep",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, original = _HOMES[name].rsplit(".", 1)
        return getattr(import_module(f"{__name__}.{module}"), original)

    def __dir__() -> list[str]:
        return __all__
