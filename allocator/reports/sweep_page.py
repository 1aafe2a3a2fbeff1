"""A sweep or a search as a report: its answer, and a bar for each setting that was run."""

from allocator.analysis.sweeps.axes import value_text
from allocator.analysis.sweeps.results import Sweep
from allocator.reports.pages import fill_template
from allocator.scenario import Scenario, find_warnings

MOST_SETTINGS = 100


def sweep_page(sweep: Sweep, scenario: Scenario) -> str:
    """Of very many settings, the marked ones are shown first, and then the earliest."""
    settings, marks, grid = sweep.settings, sweep.marks, sweep.grid
    chosen = sweep.smallest if sweep.sizing else sweep.verdict and sweep.verdict.best
    places = sorted(
        range(len(settings)),
        key=lambda n: (settings[n] != chosen, settings[n].first_point not in marks),
    )
    unfinished = sum(not r.figures for each in settings for r in sweep.readings_of(each))
    caution = f"{unfinished:,} of its runs have no result, so the answer may not be final."
    return fill_template(
        "sweep.html",
        title=scenario.name,
        cautions=[*[caution] * bool(unfinished), *sweep.warnings],
        sweep=sweep,
        shown=[settings[place] for place in sorted(places[:MOST_SETTINGS])],
        chosen=chosen,
        marks=marks,
        largest=max((each.mean or 0 for each in settings), default=0),
        varies=any(len(set(each.known)) > 1 for each in settings),
        held={axis.field: axis.values[0] for axis in grid.axes if axis.field not in grid.varied},
        value_text=value_text,
        scenario=scenario,
        warnings=find_warnings(scenario),
    )
