"""`perf report --stdio`, flat or with call trees, as stacks whose weights are percentages."""

from allocator.errors import InputError
from allocator.formats import Evidence, Purpose, reader
from allocator.profiling.readers.call_trees import INLINED
from allocator.profiling.readers.events import check_profile_count, perf_unit
from allocator.profiling.readers.report_levels import rows_of_levels
from allocator.profiling.readers.report_rows import ReportSection, read_sections
from allocator.profiling.readers.report_stacks import EventReport, without_doubled_frames
from allocator.profiling.stacks import NOT_SHOWN, Stacks


def recognises(head: str) -> bool:
    return "%" in head and bool(read_sections(head))


@reader(
    "the output of `perf report`",
    Purpose.PROFILE,
    Evidence.SYNTAX,
    lambda file: recognises(file.start),
)
def read(text: str) -> list[Stacks]:
    sections = read_sections(text)
    check_profile_count(sum(len(section.events) for section in sections))
    profiles = []
    for section in sections:
        if "Baseline" in section.costs:
            raise InputError(
                "This is the output of `perf diff`, which is not a profile. Open `perf script` or "
                "`perf report --stdio` of each recording, and compare the two here."
            )
        if section.levels:
            section.rows = rows_of_levels(section)
        profiles += [_collect(section, event) for event in range(len(section.events))]
    return profiles


def _collect(section: ReportSection, event: int) -> Stacks:
    stacks = Stacks(section.events[event], "percent", format="perf report")
    # A group's header adds its events up, which says nothing about any one of them.
    if len(section.events) == 1:
        _describe(stacks, section)
    report = EventReport(section, event)
    for row, frames, weight in without_doubled_frames(report.stacks()):
        stacks.add([*row.outer, *(frame.removesuffix(INLINED) for frame in frames)], weight)
    stacks.modules = {r.symbol.removesuffix(INLINED): r.module for r in section.rows if r.module}
    covered = sum(stacks.weights)
    if 0 < covered < 99.95:
        stacks.add([NOT_SHOWN], 100 - covered)  # so that each row keeps the share that it states
    if covered < 99.5:
        stacks.notes.append(f"The report accounts for {covered:.2f}% of what was recorded.")
    elif covered > 110:
        stacks.notes.append(
            f"The rows add up to {covered:.0f}%: they include their callees, or come from several "
            "reports. Use `perf report --stdio --no-children`, one report to a file."
        )
    stacks.notes += report.notes()
    return stacks


def _describe(stacks: Stacks, section: ReportSection) -> None:
    if section.event_count:
        stacks.unit, per_event = perf_unit(stacks.event)
        stacks.scale = per_event * section.event_count / 100
    if section.samples.isdigit() and len(section.samples) < 20:
        stacks.samples = int(section.samples)
    elif section.samples:
        stacks.notes.append(f"perf gives the sample count only as {section.samples}.")
