"""The layout of `perf report`: a section for each event, a row for each symbol."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from allocator.profiling.readers.call_trees import PERCENT, CallTree, percent
from allocator.profiling.readers.events import check_profile_count, perf_event

# Comes before a symbol, and says where it ran: `[.]` in a program, `[k]` in the kernel.
MARK = re.compile(r"(?:^|(?<=[\s,;|]))\[([.kguH])\] +")

_QUOTES = re.compile(r"\s*+(?:> ?)++")
_SAMPLES = re.compile(
    r"[#\s]*+(?:Samples:\s*(?P<count>\d[\d,.]*[KMG]?)\s+of events? ['‘](?P<events>[^'’]*)['’]"
    r"|Events:\s*(?P<old_count>\d+[KMG]?)\s+(?P<old_event>\S+))"
)
_EVENT_COUNT = re.compile(r"Event count \(approx\.\):\s*(\d[\d,]{0,26})")
_COST = r"(?:Overhead|Children|Self|Latency|Baseline|(?:guest )?(?:sys|usr))(?![\w:])"
# A sentence or a function's name can begin as a line of titles does, but has no sort key in it.
_TITLES = re.compile(
    r"(?=\s*+#|.*(?:Command|Shared Object|Symbol))"
    rf"[#\s]*+(?:(?:Samples|Period)\s++)*+({_COST}.*)"
)
_TITLE = re.compile(r"Shared Object|guest (?:sys|usr)|[\w:]+")
_ROW = re.compile(rf"\s*+(?:[-+]\s++)?(?:\d++\s\s++)*+((?:(?:{PERCENT}|N/A)[\s,;|]*+)++)(.*)")
_VERBOSE_ADDRESS = re.compile(r"\s0x[0-9a-f]{1,16} {1,20}\S $")
_GAP = re.compile(r"\s{2,}|\t")
_COUNT_TITLES = ("Samples", "Period")


@dataclass
class ReportRow:
    shares: list[float]
    outer: tuple[str, ...]  # the frames that stand above its callers, such as its command
    module: str
    symbol: str
    is_function: bool = True
    tree: CallTree = field(default_factory=CallTree)


class LevelLine(NamedTuple):
    """A line of a report with levels. It says only what its own level adds."""

    line: int
    column: int
    shares: list[float]
    cells: list[str]
    tree: CallTree


@dataclass
class ReportSection:
    events: list[str] = field(default_factory=lambda: [""])  # several for a --group report
    samples: str = ""  # as printed, such as 7K
    event_count: int | None = None
    costs: list[str] = field(default_factory=list)  # the titles of the columns of percentages
    titles: list[str] = field(default_factory=list)  # those of the other columns
    levels: list[list[str]] = field(default_factory=list)  # the sort keys of a --hierarchy
    separator: re.Pattern[str] = _GAP
    rows: list[ReportRow] = field(default_factory=list)
    entries: list[LevelLine] = field(default_factory=list)  # in place of rows, if there are levels

    @property
    def cost_columns(self) -> tuple[int, int]:
        """Which column has a row's own cost, and which its cost with callees, if not the same."""
        if not self.costs:
            has_children = all(len(row.shares) == 2 * len(self.events) for row in self.rows)
            return (1, 0) if has_children else (0, 0)
        place = {title: index for index, title in enumerate(self.costs)}
        own = place.get("Self", place.get("Overhead", 0))
        return own, place.get("Children", own)


def read_sections(text: str) -> list[ReportSection]:
    """Reads a report alone, or quoted in a mail or a ticket. Other lines are passed over."""
    sections = [ReportSection()]
    tree: CallTree | None = None
    for number, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
        if quotes := _QUOTES.match(line):
            line = line[quotes.end() :]
        if not line.strip():
            continue
        section = sections[-1]
        if _read_heading(line, sections) or line.lstrip().startswith("#"):
            tree = None
        elif section.levels and (entry := _read_entry(number, line, section)):
            section.entries.append(entry)
            tree = entry.tree
        elif not section.levels and (row := _read_row(line, section)):
            section.rows.append(row)
            tree = row.tree
        elif tree and not tree.take(line):
            tree = None
    return [section for section in sections if section.rows or section.entries]


def _read_heading(line: str, sections: list[ReportSection]) -> bool:
    samples, titles = _SAMPLES.match(line), _TITLES.match(line[:1000])
    # Two reports pasted one after the other are two profiles, never one sum.
    if samples or (titles and (sections[-1].rows or sections[-1].entries)):
        sections.append(ReportSection())
        check_profile_count(len(sections) - 1)
    section = sections[-1]
    if samples:
        events = samples["events"] or samples["old_event"] or ""
        grouped = re.split(r",\s+", events.rpartition("{")[2].strip(" }"))
        section.events = [perf_event(event) for event in grouped]
        section.samples = samples["count"] or samples["old_count"]
    if count := _EVENT_COUNT.search(line):
        section.event_count = int(count[1].replace(",", ""))
    if titles:
        _read_titles(titles[1], section)
    return bool(samples or count or titles)


def _read_titles(text: str, section: ReportSection) -> None:
    if chosen := re.match(r"\w+\s*([,;|])", text):
        section.separator = re.compile(re.escape(chosen[1]))
    titles = _TITLE.findall(text)
    section.costs = [title for title in titles if re.match(_COST, title)]
    section.titles = [title for title in titles if title not in section.costs]
    keys = set(section.titles).difference(_COUNT_TITLES)
    levels = [[key for key in _TITLE.findall(part) if key in keys] for part in text.split(" / ")]
    section.levels = levels if len(levels) > 1 and all(levels) else []


def _read_row(line: str, section: ReportSection) -> ReportRow | None:
    found = _ROW.fullmatch(line)
    if not found:
        return None
    shares, rest = _shares(found[1]), found[2]
    if mark := MARK.search(rest):
        symbol = _GAP.split(rest[mark.end() :].strip())[0] or "[unknown]"
        command, library = _place(_VERBOSE_ADDRESS.sub("", rest[: mark.start()]), section)
        return ReportRow(shares, (command,) if command else (), module_name(mark, library), symbol)
    if section.titles and "Symbol" not in section.titles and rest.strip():
        # Sorted by command or library alone: the last column stands in for the symbol.
        *first, last = _cells(rest, section.separator) or ["[unknown]"]
        command = dict(zip(section.titles, first, strict=False)).get("Command", "")
        return ReportRow(shares, (command,) if command else (), "", last, is_function=False)
    return None


def _read_entry(number: int, line: str, section: ReportSection) -> LevelLine | None:
    found = _ROW.fullmatch(line)
    # A branch of a call tree also starts with a percentage, but has only one space after it.
    if not found or (found[1].endswith("% ") and not MARK.search(found[2])):
        return None
    counts = sum(title in _COUNT_TITLES for title in section.titles) * len(section.events)
    cells = _cells(found[2], section.separator)
    if not cells:
        return None
    # Shares are aligned to the right, unless a separator was chosen.
    column = line.find("%") if section.separator is _GAP else found.start(1)
    return LevelLine(number, column, _shares(found[1]), cells[counts:] or cells, CallTree())


def _shares(text: str) -> list[float]:
    shares = re.findall(rf"{PERCENT}|N/A", text)
    return [0.0 if share == "N/A" else percent(share) for share in shares]


def module_name(mark: re.Match[str], library: str) -> str:
    return "kernel" if mark[1] == "k" else library.rpartition("/")[2]


def _cells(text: str, separator: re.Pattern[str]) -> list[str]:
    return [cell.strip() for cell in separator.split(text) if cell.strip()]


def _place(text: str, section: ReportSection) -> tuple[str, str]:
    """The command and the library, from the columns before the symbol."""
    cells, titles = _cells(text, section.separator), section.titles
    leading = titles[: titles.index("Symbol")] if "Symbol" in titles else None
    if leading is not None and len(leading) == len(cells):
        named = dict(zip(leading, cells, strict=True))
        return named.get("Command", ""), named.get("Shared Object", "")
    words = [word for word in (cells if len(cells) > 1 else text.split()) if not word.isdigit()]
    return " ".join(words[:-1]), "".join(words[-1:])
