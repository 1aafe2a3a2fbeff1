"""The charts of a report. Those of runs that are compared share their axes and colours."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from allocator.analysis import series
from allocator.analysis.lines import Line
from allocator.analysis.quota_standing import QuotaStanding
from allocator.analysis.series import SeriesSubject
from allocator.reports.colours import COLOURS, role_colours
from allocator.reports.drawing import ChartAxis, step_path, time_axis, value_axis
from allocator.resources.lineage import ROOT
from allocator.scenario.phrases import MEASURED_IN_MEGABYTES
from allocator.simulation import Recording
from allocator.simulation.states import BREACH_KINDS

MOST_QUOTAS = 4
WHOLE_CLUSTER = SeriesSubject(ROOT, "")


class Stroke(NamedTuple):
    name: str
    style: str
    """A class of the style sheet."""
    path: str


class Chart(NamedTuple):
    """It has a panel for each run."""

    title: str
    across: ChartAxis
    up: ChartAxis
    panels: list[list[Stroke]]


class _Topic(NamedTuple):
    title: str
    unit: str
    lines: Callable[[Recording, SeriesSubject], list[Line]]
    subject: SeriesSubject = WHOLE_CLUSTER
    styles: dict[str, str] = {}


def draw_charts(*recordings: Recording) -> list[Chart]:
    """None if everything happens in one instant."""
    if not any(recording.duration for recording in recordings):
        return []
    charts = (_draw(topic, recordings) for topic in _topics(recordings))
    return [chart for chart in charts if any(chart.panels)]


def _topics(recordings: Sequence[Recording]) -> Iterator[_Topic]:
    yield _Topic("Utilisation", "%", series.utilisation, styles={"cpus": "c1 wide"})
    yield _Topic("Tasks", "count", series.tasks, styles={"pending": "c2", "running": "c1"})
    colours = role_colours(path for each in recordings for path in each.roles)
    if len(colours) == 1:
        [top] = colours
        yield _Topic(f"Dominant share in {top}", "%", series.shares, SeriesSubject(top, ""))
    else:
        # Past the palette's end, two of the roles that are drawn might share a colour.
        styles = {top: f"c{n}" for top, n in colours.items()} if len(colours) <= COLOURS else {}
        largest = ", of the largest" * (len(colours) > series.MOST_ROLES)
        yield _Topic(f"Dominant share by role{largest}", "%", series.shares, styles=styles)
    quotas: dict[str, str] = {}
    for recording in recordings:
        for role, resource in _quotas_worst_first(recording):
            quotas.setdefault(role, resource)
    for role, resource in [*quotas.items()][:MOST_QUOTAS]:
        colour = colours[role.partition("/")[0]]
        yield _Topic(
            f"{role}: {resource} against its quota",
            " GB" if resource in MEASURED_IN_MEGABYTES else "",
            _consumption,
            SeriesSubject(role, resource),
            {"consumed": f"c{colour}", "guarantee": "guarantee", "limit": "limit"},
        )


def _quotas_worst_first(recording: Recording) -> Iterator[tuple[str, str]]:
    for episode in recording.episodes():
        if episode.kind in BREACH_KINDS:
            yield from ((episode.subject, resource) for resource in episode.amount)
    for line in QuotaStanding(recording, recording.rounds).worst_first():
        yield line.role, line.resource


def _consumption(recording: Recording, subject: SeriesSubject) -> list[Line]:
    unit = 1024 if subject.resource in MEASURED_IN_MEGABYTES else 1
    return [
        line._replace(values=[value and value / unit for value in line.values])
        for line in series.consumption(recording, subject)
        if any(value is not None for value in line.values)
    ]


def _draw(topic: _Topic, recordings: Sequence[Recording]) -> Chart:
    panels = [
        topic.lines(each, topic.subject)[:COLOURS]
        if topic.subject.role in (ROOT, *each.roles)
        else []
        for each in recordings
    ]
    every = [line for lines in panels for line in lines]
    names = dict.fromkeys(line.name for line in every)
    styles = {name: f"c{place % COLOURS + 1}" for place, name in enumerate(names)} | topic.styles
    highest = max((value for line in every for value in line.values if value), default=0)
    across = time_axis(max(each.duration for each in recordings))
    up = value_axis(1 if topic.lines is series.utilisation else highest, topic.unit)
    strokes = [
        [Stroke(line.name, styles[line.name], step_path(line, each, across, up)) for line in lines]
        for each, lines in zip(recordings, panels, strict=True)
    ]
    return Chart(topic.title, across, up, strokes)
