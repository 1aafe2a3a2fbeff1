"""Scenario files, and JSON that may be a scenario or a Mesos master's replies."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, InputFile, Purpose, reader, recognise
from allocator.importers.mesos.records import Dump
from allocator.importers.mesos.replies import read_reply
from allocator.importers.mesos.resources import ResourceReader
from allocator.importers.refusals import FETCH, SUPPORTED
from allocator.limits import MAX_FILES
from allocator.scenario import Scenario

SCENARIO_SECTION = re.compile(
    r"^[ {]{0,8}(agents|frameworks) *:(?!:)", re.MULTILINE | re.IGNORECASE
)
SCENARIO_KEY = re.compile(rf"^ *[\"']?({'|'.join(Scenario.model_fields)})[\"']? *:", re.M | re.I)
# A title, the headers of `curl -i` or a RecordIO length may come first.
JSON_START = re.compile(r'(?:.{0,1000}\n){0,40}?[ \t]*(?=\{\s*["}]|\[\s*[\[{\]](?![a-z])|\{\s*$)')


class ScenarioText(NamedTuple):
    text: str
    kind: str = "scenario"


class JsonText(NamedTuple):
    """Not parsed yet, since the replies of one import share a `ResourceReader`."""

    text: str


@reader("a scenario", Purpose.SCENARIO, Evidence.HINT, lambda f: SCENARIO_KEY.search(f.start))
@reader("a scenario", Purpose.SCENARIO, Evidence.SYNTAX, lambda f: SCENARIO_SECTION.search(f.start))
def scenario_text(text: str) -> ScenarioText:
    return ScenarioText(text)


@reader("", Purpose.SCENARIO, Evidence.SYNTAX, lambda file: JSON_START.match(file.start))
def json_text(text: str) -> JsonText:
    return JsonText(text)


def read_json(text: str, resources: ResourceReader) -> Iterator[Dump | ScenarioText]:
    """One reply, several run together, or a stream, of which only the first state is read."""
    first = JSON_START.match(text, len(text) - len(text.lstrip()))
    start = first.end() if first else 0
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


def scenario_text_in(data: bytes) -> str | None:
    """The text of a file that is meant as a scenario, even one full of errors."""
    with suppress(InputError):
        file = InputFile(data)
        read = recognise(file).read
        if read is scenario_text or (
            read is json_text
            and isinstance(next(read_json(file.decoded.text, ResourceReader())), ScenarioText)
        ):
            return file.decoded.text
    return None


def unknown_json(reply: Any) -> InputError:
    message = "This JSON is neither a scenario nor a Mesos master's reply."
    if isinstance(reply, dict):
        message += f" Its keys are {', '.join(key[:30] for key in list(reply)[:6])}."
    return InputError(f"{message} {SUPPORTED}")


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


def broken_json(
    error: orjson.JSONDecodeError, text: str, start: int, fetch: str = FETCH
) -> InputError:
    line = text.count("\n", 0, start) + error.lineno
    if "recursion" in error.msg or "depth" in error.msg:
        message = "This JSON is nested deeper than the limit of 1,024 levels."
    elif "end of data" in error.msg or not text[-100:].rstrip().endswith(("}", "]")):
        message = f"This JSON is truncated: it stops after {len(text):,} characters. {fetch}"
    else:
        message = f"This is not valid JSON: {error.msg} at column {error.colno}. {fetch}"
    return InputError(Problem(message, line=line))
