"""What a table's author may have meant otherwise than it was read."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from statistics import median
from unicodedata import normalize

from allocator.errors import InputError
from allocator.importers.traces.cells import Cells
from allocator.importers.traces.columns import MEANINGS, TableColumn, choose_columns
from allocator.importers.traces.records import SINCE_1970, TraceJob
from allocator.importers.traces.table import TraceTable
from allocator.resources import Bundle
from allocator.scenario.phrases import amount, did_you_mean, series

DAY_NUMBERS = (36_526, 54_789)  # the years 2000 to 2050, as spreadsheets count them
USUAL_MEGABYTES = (32, 2**24)  # for one cpu or task: from Mesos's smallest offer to 16 TB
MOST_ALIKE_ROLES = 10
ROWS_SAMPLED = 1_000
MISSPELLING = 0.82  # the least likeness: "memroy" has it to "memory", and "state" not to "start"


def queue_as_wait(table: TraceTable) -> TraceTable:
    """A column called queue is a wait, and no role, if it holds the start less the arrival."""
    columns = choose_columns(table.columns, table.header_line)
    queue = next((each for each in table.columns if each.heading.lower() == "queue"), None)
    if not (queue and {"arrival", "start"} <= columns.keys()):
        return table
    wait, cells = queue._replace(meaning="wait", rank=99), Cells(table, columns)
    agree = []
    for _, row in islice(table.rows(), ROWS_SAMPLED):
        with suppress(InputError, IndexError):
            three = (wait, columns["arrival"], columns["start"])
            waited, arrival, start = (cells.time(row[each.position], each) for each in three)
            if waited is not None and arrival is not None and start is not None:
                agree.append(abs(start - arrival - waited) < 1)
    if sum(agree) <= 0.9 * len(agree):
        return table
    return table._replace(columns=[wait if each is queue else each for each in table.columns])


def unused_columns(table: TraceTable, columns: dict[str, TableColumn]) -> Iterator[str]:
    used = {column.position for column in table.columns if column.meaning == "name"}
    used |= {column.position for column in columns.values()}
    known = {column.position for column in table.columns}
    lacking = [name for name, meaning in MEANINGS.items() if meaning not in columns]
    others = []
    for position, heading in enumerate(map(str.strip, table.headings[:100])):
        if position in used or not heading:
            continue
        as_long = [name for name in lacking if abs(len(name) - len(heading)) <= 1]
        if position not in known and (hint := did_you_mean(heading, as_long, MISSPELLING)):
            yield f'The column "{heading[:40]}" is not used.{hint}'
        else:
            others.append(f'"{heading[:40]}"')
    if len(others) > 1:
        yield f"The columns {series(others)} are not used."
    elif others:
        yield f"The column {others[0]} is not used."


def misreadings_of(
    jobs: list[TraceJob], sizes: list[Bundle], columns: dict[str, TableColumn]
) -> Iterator[str]:
    if jobs:
        yield from islice(alike_roles(jobs), MOST_ALIKE_ROLES)
        yield from odd_arrivals([job.arrival for job in jobs])
    if "role" in columns and columns["role"].heading.lower() == "queue":
        roles = {job.owner.role for job in jobs}
        if len(roles) > 2 and all(role.replace(".", "").isdigit() for role in roles):
            yield 'The numbers under "queue" were read as roles. If they are waits, name it wait.'
    if "mem" in columns and not columns["mem"].has_unit:
        yield from odd_memory([each.quantities for each in sizes if "mem" in each.quantities])


def alike_roles(jobs: list[TraceJob]) -> Iterator[str]:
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


def odd_memory(sizes: list[dict[str, int]]) -> Iterator[str]:
    if not sizes:
        return
    least, most = USUAL_MEGABYTES
    largest = max(size["mem"] for size in sizes)
    for_a_cpu = median(size["mem"] / max(size.get("cpus", 0), 1000) for size in sizes)
    if for_a_cpu < least or largest / 1000 > most:
        unit = "GB" if for_a_cpu < least else "bytes"
        yield (
            f"Memory looks like {unit}: the largest row was read as {amount('mem', largest)}. "
            f"If the column is not in MB, say so in its heading, as in mem_{unit.lower()}."
        )
