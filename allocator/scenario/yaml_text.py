"""YAML and JSON text to plain documents and back.

Scalars stay text until a field says what they are. That is what keeps an agent named `no`, `010`
or `1e3` from becoming false, 8 or 1000, as YAML's own typing would have it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

import yaml

from allocator.errors import InputError, Problem
from allocator.limits import MAX_ALIAS_VALUES, MAX_NESTING
from allocator.scenario.yaml_rows import ROWS_TAG, Row, lift_rows

Location = tuple[str | int, ...]
Fault = tuple[Location, str]  # where something is wrong, and what
TOO_DEEP = f"Lists and maps are nested deeper than the limit of {MAX_NESTING}."
NULLS = {"", "~", "null", "Null", "NULL"}
PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{t}" for t in ("str", "int", "float", "bool"))}
# JSON writes an emoji as two escapes, which YAML does not pair up.
SURROGATE_PAIR = re.compile(r"\\(?<!\\\\)ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


class Document:
    """The values in a text, the line of each, and any keys that it repeats."""

    def __init__(self, text: str) -> None:
        text = SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
        shortened, runs = lift_rows(text)
        if runs:
            with suppress(InputError):  # An error must speak of the text as it was written.
                self._parse(shortened, runs)
                if not runs:  # Each was indeed part of a list.
                    return
        self._parse(text, {})

    def _parse(self, text: str, runs: dict[str, list[Row]]) -> None:
        """Takes each run of rows out of `runs` as it puts it in its list."""
        self._runs = runs
        self.problems: list[Problem] = []
        self._lines: dict[int, list[int]] = {}  # of each entry, by the id of its list or map
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, size, height
        self._values = self._aliased = self._deepest = 0
        self._replaced: list[Any] = []  # kept alive, so that no id in `_lines` is used again
        try:
            self._parser = yaml.CBaseLoader(text)
            self.root = self._read_stream()
        except yaml.MarkedYAMLError as error:
            raise InputError(syntax_problem(error, text)) from None
        except (yaml.YAMLError, UnicodeError) as error:
            line = text.encode(errors="replace").count(b"\n", 0, getattr(error, "position", 0)) + 1
            raise InputError(Problem("A control character is not allowed.", line=line)) from None

    def line_of(self, location: Location) -> int:
        """The line of the value at `location`, or of the nearest thing around it that exists."""
        node, line = self.root, self._first_line
        for step in location:
            if id(node) not in self._lines:  # A scalar, or a row: all of it is on one line.
                break
            if isinstance(node, dict) and step in node:
                position = list(node).index(step)
            elif isinstance(node, list) and isinstance(step, int) and step < len(node):
                position = step
            else:
                break
            node, line = node[step], self._lines[id(node)][position]
        return line

    def _next(self) -> Any:
        return self._parser.get_event()

    def _read_stream(self) -> Any:
        root, self._first_line = None, 1
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent) and (value := self._read(event, 1)) is not None:
                if root is not None:
                    refuse(event, "A second document starts here. A file holds one scenario.")
                root, self._first_line = value, line_at(event)
        return root

    def _read(self, event: Any, depth: int) -> Any:
        self._values += 1
        if type(event) is yaml.AliasEvent:
            return self._follow(event, depth)
        if event.anchor is None:
            return self._build(event, depth)
        values, deepest, self._deepest = self._values, self._deepest, depth
        value = self._build(event, depth)
        self._anchors[event.anchor] = value, self._values - values + 1, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _build(self, event: Any, depth: int) -> Any:
        if event.tag not in PLAIN_TAGS:
            refuse(event, f"The tag {event.tag} has no meaning in a scenario.")
        if type(event) is yaml.ScalarEvent:
            return None if event.value in NULLS and event.implicit[0] else event.value
        self._descend(event, depth)
        if type(event) is yaml.MappingStartEvent:
            return self._read_map(depth)
        return self._read_list(depth)

    def _read_list(self, depth: int) -> list[Any]:
        items: list[Any] = []
        lines: list[int] = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            line = line_at(event)
            if rows := self._rows_for(event):
                self._descend(event, depth + 1)
                self._values += len(rows) + sum(map(len, rows))
                items += rows
                lines += range(line, line + len(rows))
            else:
                lines.append(line)
                items.append(self._read(event, depth + 1))
        self._lines[id(items)] = lines
        return items

    def _rows_for(self, event: Any) -> list[Row] | None:
        stands_in = type(event) is yaml.ScalarEvent and event.tag == ROWS_TAG
        return self._runs.pop(event.value, None) if stands_in else None

    def _read_map(self, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        lines = []
        while type(key := self._next()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                refuse(key, "A key must be plain text. Put it in quotes.")
            value = self._read(self._next(), depth + 1)
            if key.value in entries:
                self._replaced.append(value)
                message = f'The key "{key.value[:60]}" is given twice. Keep one.'
                self.problems.append(Problem(message, line=line_at(key)))
            else:
                entries[key.value] = value
                lines.append(line_at(key))
        if "<<" in entries:
            self._merge(entries, lines)
        self._lines[id(entries)] = lines
        return entries

    def _merge(self, entries: dict[str, Any], lines: list[int]) -> None:
        line = lines.pop(list(entries).index("<<"))
        self._replaced.append(merged := entries.pop("<<"))
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise InputError(Problem('"<<" merges maps, and this is not one.', line=line))
            added = {key: value for key, value in source.items() if key not in entries}
            entries.update(added)
            lines += [line] * len(added)

    def _follow(self, alias: Any, depth: int) -> Any:
        if alias.anchor not in self._anchors:
            refuse(alias, f'Nothing complete above has the anchor "&{alias.anchor}".')
        value, size, height = self._anchors[alias.anchor]
        # Long text counts by its length, since each use of it is parsed and written out again.
        size += len(value) // 100 if isinstance(value, str) else 0
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIAS_VALUES:
            refuse(alias, f"Aliases expand to more than the limit of {MAX_ALIAS_VALUES:,} values.")
        self._descend(alias, depth + height)
        return value

    def _descend(self, event: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            refuse(event, TOO_DEEP)
        self._deepest = max(self._deepest, depth)


def line_at(event: Any) -> int:
    return int(event.start_mark.line) + 1


def refuse(event: Any, message: str) -> NoReturn:
    raise InputError(Problem(message, line=line_at(event)))


def syntax_problem(error: yaml.MarkedYAMLError, text: str) -> Problem:
    lines = text.rstrip().split("\n")
    number = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    line, context = lines[number - 1], error.context or ""
    if error.context_mark and ("flow" in context or "quoted" in context or "simple" in context):
        context += f" from line {error.context_mark.line + 1}"
    message = f"This is not valid YAML or JSON: {error.problem} {context}".strip() + "."
    if "nesting" in message:
        message = TOO_DEEP
    elif "alias" in context:
        message += ' Write the role * in quotes: "*".'
    elif "\xa0" in "".join(lines[max(number - 2, 0) : number]):
        message += " There is a no-break space here. Type a plain one instead."
    elif "\t" in line[: len(line) - len(line.lstrip())]:
        message += " Indent with spaces, not tabs."
    elif ":" not in (first := text.lstrip().partition("\n")[0]) and first[:1] not in "#{[-%":
        message += f' If "{first[:40]}" is a title, start its line with #.'
    elif "mapping values" in message or re.search(r"[{,][^\"']*:\[", line[:2000]):
        message += ' Check the indentation, and quote any text that has ": " or "[" in it.'
    return Problem(message, line=number)


def write_yaml(document: dict[str, Any]) -> str:
    """Sections as blocks and small entries on one line each, the way people write scenarios."""
    events = [
        [yaml.StreamStartEvent(), yaml.DocumentStartEvent()],
        events_for(document, ()),
        [yaml.DocumentEndEvent(), yaml.StreamEndEvent()],
    ]
    flat = (event for part in events for event in part)
    return str(yaml.emit(flat, Dumper=yaml.CSafeDumper, width=2**30, allow_unicode=True))


def events_for(value: Any, place: Sequence[str]) -> Iterator[yaml.Event]:
    if isinstance(value, dict):
        yield yaml.MappingStartEvent(None, None, True, flow_style=on_one_line(value, place))
        for key, item in value.items():
            yield scalar(key)
            if isinstance(item, dict | list):
                yield from events_for(item, (*place, key))
            else:
                yield scalar(item)
        yield yaml.MappingEndEvent()
    elif isinstance(value, list):
        words = len(place) > 1 and all(isinstance(item, str) for item in value)
        yield yaml.SequenceStartEvent(None, None, True, flow_style=words)
        for item in value:
            yield from events_for(item, (*place, ""))
        yield yaml.SequenceEndEvent()
    else:
        yield scalar(value)


def on_one_line(entries: dict[str, Any], place: Sequence[str]) -> bool:
    if len(place) < 2 or (len(place) == 2 and place[0] in ("frameworks", "assumptions")):
        return False
    return not any(isinstance(entries.get(key), list) for key in ("resources", "levels"))


# Quoted when written, for the sake of other programs that read the file with YAML's own typing.
TYPED = re.compile(
    r"[-+.\d][-+.\w:]*(?<![smhd])|0x\w+|~|null|true|false|yes|no|on|off|y|n|<<|=|", re.I
)


@lru_cache(maxsize=4096, typed=True)  # A large cluster repeats a few keys and sizes.
def scalar(value: Any) -> yaml.ScalarEvent:
    if isinstance(value, str):
        return yaml.ScalarEvent(None, None, (not TYPED.fullmatch(value), True), value)
    return yaml.ScalarEvent(None, None, (True, False), json.dumps(value))
