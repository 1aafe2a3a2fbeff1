"""What a file is, going by its content; and if it cannot be imported, what to fetch instead."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from allocator.errors import InputError, Problem
from allocator.importers.mesos.records import Dump
from allocator.importers.mesos.replies import read_reply
from allocator.importers.mesos.resources import ResourceReader
from allocator.importers.traces.records import Trace
from allocator.importers.traces.swf import looks_like_swf, read_swf
from allocator.importers.traces.table import find_table, looks_like_table
from allocator.importers.traces.task_lists import read_table
from allocator.limits import MAX_FILES
from allocator.scenario import Scenario

START = 100_000  # characters that are enough to tell
FETCH = "Fetch the leading master's state: curl -fsSL http://MASTER:5050/state -o state.json"
SCENARIO_SECTION = re.compile(r"^[ {]{0,8}(agents|frameworks) *:", re.MULTILINE | re.IGNORECASE)
SCENARIO_KEY = re.compile(rf"^ *[\"']?({'|'.join(Scenario.model_fields)})[\"']? *:", re.M | re.I)
# A title, the headers of `curl -i` or a RecordIO length may come first.
JSON_START = re.compile(r'(?:.{0,1000}\n){0,40}?[ \t]*(?=\{\s*["}]|\[\s*[\[{\]]|\{\s*$)')


class ScenarioText(NamedTuple):
    text: str
    kind: str = "scenario"


def recognise(text: str, resources: ResourceReader) -> list[Dump | Trace | ScenarioText]:
    start = text[:START].lstrip()
    refuse_error_pages(start)
    if SCENARIO_SECTION.search(start):
        return [ScenarioText(text)]
    if json_start := JSON_START.match(text):
        return list(read_json(text, json_start.end(), resources))
    table = find_table(text)
    # A log's comments may list its fields, which then look like a table's header.
    if table and not (table.is_commented and looks_like_swf(text)):
        return [read_table(table)]
    if looks_like_swf(text):
        return [read_swf(text)]
    if SCENARIO_KEY.search(start):
        return [ScenarioText(text)]
    if looks_like_table(text):
        raise InputError(
            "This table has no column of resources. Its header must name cpus, mem, disk or gpus, "
            "and may name arrival, duration, role, framework and count."
        )
    raise InputError(
        "This is not a scenario (which has agents and frameworks), a Mesos master's JSON reply, "
        "a CSV of tasks or nodes, or a Standard Workload Format log."
    )


def refuse_error_pages(start: str) -> None:
    if not start:
        raise InputError(
            f"The file is empty. A master that is not the leader answers with a redirect. {FETCH}"
        )
    if re.match(r"(HTTP/.*\n(.+\n)*\s*)?<[!?a-z]", start[:5000], re.IGNORECASE):
        status = re.search(r"\b[345]\d\d [A-Z][a-z]+( [A-Z][a-z]+){0,3}|Unauthorized", start)
        said = f' that says "{status[0]}"' if status else ""
        raise InputError(
            f"This is an HTML page{said}, not JSON: an error, a login or the web UI. {FETCH} "
            "(add -u USER or an Authorization header if the master needs one)"
        )
    refusal = r"no (leader|master)|not (the )?lead|unauthori[sz]ed|forbidden|^HTTP/\S+ [345]\d\d"
    if len(start) < 2000 and "{" not in start and re.search(refusal, start, re.IGNORECASE):
        raise InputError(f"This is a master's refusal or redirect, not its state. {FETCH}")


def read_json(text: str, start: int, resources: ResourceReader) -> Iterator[Dump | ScenarioText]:
    """One reply, several run together, or a stream, of which only the first state is read."""
    for count in range(MAX_FILES):
        try:
            reply, start = next_value(text, start)
        except orjson.JSONDecodeError as error:
            if not count and '"agents"' in text and not re.search('"agent_info"|"slaves"', text):
                yield ScenarioText(text)  # its reader gives the better message
                return
            raise broken_json(error, text, start) from None
        if dump := read_reply(reply, resources):
            yield dump
        elif isinstance(reply, dict) and not count and is_scenario(reply):
            yield ScenarioText(text)
            return
        else:
            raise unknown_json(reply)
        following = JSON_START.match(text, start)
        if "SUBSCRIBE" in dump.kind or not following:
            return
        start = following.end()
    raise InputError(f"The file holds more than the limit of {MAX_FILES} replies.")


def unknown_json(reply: Any) -> InputError:
    message = "This JSON is neither a scenario nor a Mesos master's reply."
    if isinstance(reply, dict):
        message += f" Its keys are {', '.join(key[:30] for key in list(reply)[:6])}."
    return InputError(f"{message} {FETCH}")


def is_scenario(reply: dict[str, Any]) -> bool:
    return any(key.lower() in ("agents", "frameworks", "allocator", "events") for key in reply)


def next_value(text: str, start: int) -> tuple[Any, int]:
    """The JSON value at `start`, and where it ends."""
    try:
        return orjson.loads(text[start:]), len(text)
    except orjson.JSONDecodeError as error:
        if "after document" not in error.msg:
            raise
        return orjson.loads(text[start : start + error.pos]), start + error.pos


def broken_json(error: orjson.JSONDecodeError, text: str, start: int) -> InputError:
    line = text.count("\n", 0, start) + error.lineno
    if "recursion" in error.msg or "depth" in error.msg:
        message = "This JSON is nested deeper than the limit of 1,024 levels."
    elif "end of data" in error.msg or not text[-100:].rstrip().endswith(("}", "]")):
        message = f"This JSON is truncated: it stops after {len(text):,} characters. {FETCH}"
    else:
        message = f"This is not valid JSON: {error.msg} at column {error.colno}. {FETCH}"
    return InputError(Problem(message, line=line))
