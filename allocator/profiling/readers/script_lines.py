"""One line of `perf script`: a sample's header, or a frame.

Any field can be left out with -F, and a command can hold spaces and digits, so a header is read
outwards from its timestamp or its event.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from allocator.profiling.readers.events import perf_event

TIME = re.compile(r"(?:^|\s)\d{1,12}[.,]\d{3,9}:(?:\s+|$)")
_UNTIMED = re.compile(
    r"(?P<command>\S.{0,63}?)\s+(?P<task>-?\d+(?:/-?\d+)?)(?:\s+\[\d+\])?"
    r"(?:\s+(?P<rest>(?:\d+\s+)?[A-Za-z]\S*:(?:\s.*)?|\d+))?"
)
_EVENT_ONLY = re.compile(r"(?![0-9a-f]{4,} )(?:(\S.{0,63}?) )??((?:\d+ )?[A-Za-z]\S*:(?: .*)?)")
_PADDED_ADDRESS = re.compile(r"(?<! ) ++[0-9a-f]{1,16} (?=\S)")
_ADDRESS_COLUMN = 18  # perf pads an address to 16 characters, between two spaces
_TASK = re.compile(r"(?:(?:^|\s+)-?\d+(?:/-?\d+)?)?(?:\s*\[-?\d+\])?(?:\s+[KUHGgMESp]{1,3})?$")
_COUNTED = re.compile(
    r"(?:(?P<period>\d{1,20})(?:\s+(?=\S+:(?:\s|$)|[0-9a-f]{4,} +[^\s(])|$))?"
    r"(?:(?P<event>\S+):(?:\s+|$))?"
)
_FRAME = re.compile(r"(?:0x)?([0-9a-fA-F]{1,16})(?:\s+(.*))?")
_OFFSET = re.compile(r"\+0x[0-9a-fA-F]+$")


class ScriptFrame(NamedTuple):
    name: str
    module: str


@dataclass
class ScriptSample:
    command: str = ""
    event: str = ""
    period: int | None = None
    # Without -g, the one frame of a sample is on its header line.
    inline: ScriptFrame | None = None
    frames: list[ScriptFrame] = field(default_factory=list)
    needs_frames: bool = False  # its header has no time or task, so could be a line of prose

    @property
    def stack(self) -> tuple[ScriptFrame, ...]:
        frames = self.frames[::-1] or ([self.inline] if self.inline else [])
        root = [ScriptFrame(self.command, "")] if self.command else []
        return (*root, *frames) or (ScriptFrame("[unknown]", ""),)


def read_frame(text: str) -> ScriptFrame | None:
    found = _FRAME.fullmatch(text)
    if not found:
        return None
    symbol, module = (found[2] or "").replace(" (deleted))", ")"), ""
    before, bracket, inside = f" {symbol}".rpartition(" (")
    if bracket and inside.endswith(")") and _is_module(inside[:-1]):
        symbol, module = before.strip(), inside[:-1].rpartition("/")[2]
    symbol = _OFFSET.sub("", symbol)
    if module.startswith(("[kernel", "vmlinux")):
        module = "kernel"
    module = "" if module in ("[unknown]", "inlined") else module.strip("[]")
    if symbol in ("", "[unknown]"):
        symbol = f"[{module or 'unknown'}]"
    return ScriptFrame(symbol, module)


def _is_module(text: str) -> bool:
    """As against the arguments of a C++ function, in output that has no module column."""
    return text.startswith(("/", "[")) or re.fullmatch(r"[\w.+/\\:-]*", text) is not None


def _command_and_rest(untimed: re.Match[str], line: str) -> tuple[str, str]:
    """A bare number is a period only if it is padded as perf pads one. Otherwise it is the task."""
    command, task, rest = untimed["command"], untimed["task"], untimed["rest"] or ""
    number, _, after = rest.partition(" ")
    if not number.isdigit():
        return command, f"{task} {rest}".strip() if f" {task:>10} " in line else rest
    if task.isdigit() and f" {number:>10}" not in line:
        return f"{command} {task}", after
    return command, rest


def read_header(line: str) -> ScriptSample | None:
    text, doubtful = " ".join(line[:2000].split()), False
    if time := TIME.search(text, 0, 200):
        command, rest = _TASK.sub("", text[: time.start()], count=1), text[time.end() :]
    elif (found := _UNTIMED.fullmatch(text)) and (":" in text or not line[0].isspace()):
        command, rest = _command_and_rest(found, line)
    elif line[0] != "\t" and (found := _EVENT_ONLY.fullmatch(text)):
        command, rest, doubtful = found[1] or "", found[2], True
    else:
        return None
    counted = _COUNTED.match(rest)
    assert counted  # every part is optional
    period = int(counted["period"]) if counted["period"] else None
    event = "PERF_RECORD" if rest.startswith("PERF_RECORD") else counted["event"] or ""
    inline = read_frame(rest[counted.end() :])
    if doubtful and rest[counted.end() :] and not (inline and read_lone_frame(line)):
        return None
    return ScriptSample(
        command, perf_event(event), period, inline, needs_frames=doubtful and not inline
    )


def read_lone_frame(line: str) -> ScriptSample | None:
    """A sample with no time, event or call chain, which only the padding of its address marks."""
    for address in _PADDED_ADDRESS.finditer(line, 0, 200):
        before, width = line[: address.start()].strip(), len(address[0])
        if line[0] != "\t" and (width >= _ADDRESS_COLUMN if before else width == _ADDRESS_COLUMN):
            command = _TASK.sub("", before, count=1)
            return ScriptSample(command, inline=read_frame(line[address.start() :].strip()))
    return None
