"""What a table's author may have meant otherwise than it was read."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from unicodedata import normalize

from allocator.importers.traces.columns import MEANINGS, Column
from allocator.importers.traces.records import SINCE_1970, Job
from allocator.importers.traces.table import Table
from allocator.scenario.phrases import amount, did_you_mean, series

DAY_NUMBERS = (36_526, 54_789)  # the years 2000 to 2050, as spreadsheets count them
USUAL_MEGABYTES = (32, 2**24)  # for the largest task: from Mesos's smallest offer to 16 TB
MOST_ALIKE_ROLES = 10


def unused_columns(table: Table, columns: dict[str, Column]) -> Iterator[str]:
    used = {column.position for column in table.columns if column.meaning == "name"}
    used |= {column.position for column in columns.values()}
    known = {column.position for column in table.columns}
    others = []
    for position, heading in enumerate(map(str.strip, table.headings[:100])):
        if position in used or not heading:
            continue
        if position not in known and (hint := did_you_mean(heading, MEANINGS)):
            yield f'The column "{heading[:40]}" is not used.{hint}'
        else:
            others.append(f'"{heading[:40]}"')
    if len(others) > 1:
        yield f"The columns {series(others)} are not used."
    elif others:
        yield f"The column {others[0]} is not used."


def warnings_about(jobs: list[Job]) -> Iterator[str]:
    if jobs:
        yield from islice(alike_roles(jobs), MOST_ALIKE_ROLES)
        yield from odd_arrivals([job.arrival for job in jobs])
        yield from odd_memory(max(job.resources.quantities.get("mem", 0) for job in jobs))


def alike_roles(jobs: list[Job]) -> Iterator[str]:
    spellings = defaultdict(list)
    for role in sorted({job.owner.role for job in jobs}):
        spellings[normalize("NFKC", role).casefold().rstrip(".")].append(role)
    for first, *others in spellings.values():
        if others:
            yield f'"{first}" and "{others[0]}" are different roles, as they would be in Mesos.'


def odd_arrivals(arrivals: list[float]) -> Iterator[str]:
    first, last = min(arrivals), max(arrivals)
    if DAY_NUMBERS[0] < first and last < DAY_NUMBERS[1] and any(at % 1 for at in arrivals):
        yield (
            "The arrival times were read as seconds, and look like a spreadsheet's dates. "
            "If they are, name the column arrival_days."
        )
    if first < SINCE_1970 and last > 10 * SINCE_1970:
        yield "Some arrival times are dates and others count from zero, so they are decades apart."


def odd_memory(largest: int) -> Iterator[str]:
    least, most = USUAL_MEGABYTES
    if largest and not least <= largest / 1000 <= most:
        unit = "gb" if largest / 1000 < least else "bytes"
        yield (
            f"The largest task was read as {amount('mem', largest)}. "
            f"If the column is not in MB, say so in its heading, as in mem_{unit}."
        )
