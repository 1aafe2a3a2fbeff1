"""speedscope's JSON: profiles of sampled stacks, or of frames opening and closing."""

import re
from array import array
from collections import Counter
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Annotated, Literal

import orjson
from pydantic import BaseModel, FailFast, Field, ValidationError

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, Purpose, reader
from allocator.profiling.names import package_of
from allocator.profiling.readers.events import check_profile_count
from allocator.profiling.stacks import ROOT, Stacks, check_depth

_SIGNS = re.compile(
    r'"\$schema"\s*:\s*"[^"]{0,40}speedscope|"frames"\s*:\s*\[|"type"\s*:\s*"(sampled|evented|O)"'
)
_UNITS = {
    "nanoseconds": ("seconds", 1e-9),
    "microseconds": ("seconds", 1e-6),
    "milliseconds": ("seconds", 1e-3),
    "seconds": ("seconds", 1.0),
    "bytes": ("bytes", 1.0),
    "none": ("samples", 1.0),
}

Index = Annotated[int, Field(ge=0)]
Number = Annotated[float, Field(allow_inf_nan=False)]


class SpeedscopeFrame(BaseModel, coerce_numbers_to_str=True):
    name: str | None = None
    file: str | None = None


@dataclass(slots=True)
class FrameEvent:
    type: Literal["O", "C"]
    at: Number
    frame: Index


class ExportExtras(BaseModel):
    """What `to_speedscope` adds to a profile. `weight` is how it wrote a weight of 1."""

    version: Literal[1]
    event: str
    unit: str
    scale: Annotated[Number, Field(gt=0)]
    weight: Annotated[Number, Field(gt=0)]
    samples: Index | None
    modules: dict[str, str]
    notes: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=20)]


class SpeedscopeProfile(BaseModel, coerce_numbers_to_str=True):
    type: Literal["sampled", "evented"]
    name: str | None = None
    unit: str = "none"
    end: Number | None = Field(None, alias="endValue")
    samples: Annotated[list[Annotated[list[Index], FailFast()]], FailFast()] = []
    weights: Annotated[list[Annotated[Number, Field(ge=0)]], FailFast()] = []
    events: Annotated[list[FrameEvent], FailFast()] = []
    offerscope: ExportExtras | None = None


class SharedFrames(BaseModel):
    frames: Annotated[list[SpeedscopeFrame], FailFast()]


class SpeedscopeFile(BaseModel):
    shared: SharedFrames
    profiles: Annotated[list[SpeedscopeProfile], FailFast()]
    active: int | None = Field(None, alias="activeProfileIndex")


def recognises(head: str) -> bool:
    """Even with other text before it, so that the error can name that text's line."""
    return re.search(r'^\{\s*"', head[:1000], re.MULTILINE) is not None and bool(
        _SIGNS.search(head)
    )


@reader(
    "a speedscope file", Purpose.PROFILE, Evidence.SIGNATURE, lambda file: recognises(file.start)
)
@reader("", Purpose.PROFILE, Evidence.HINT, lambda file: re.match(r'\{\s*"', file.start))
def read(text: str) -> list[Stacks]:
    file = _parse(text)
    check_profile_count(len(file.profiles))
    names = _names(file.shared.frames)
    modules = {
        name: package_of(f"_ ({frame.file})")
        for name, frame in zip(names, file.shared.frames, strict=True)
        if frame.file
    }
    profiles = []
    for index, profile in enumerate(file.profiles):
        unit, scale = _UNITS.get(profile.unit.lower(), (profile.unit, 1.0))
        stacks = Stacks(profile.name or "", unit, scale, format="speedscope")
        try:
            (_add_samples if profile.type == "sampled" else _add_events)(stacks, profile, names)
        except IndexError:
            message = f"refers to a frame that is not among the file's {len(names):,}."
            raise InputError(Problem(message, field=f"profiles[{index}]")) from None
        except InputError as error:
            raise InputError(Problem(str(error), field=f"profiles[{index}]")) from None
        stacks.modules = {name: modules[name] for name in stacks.names if name in modules}
        profiles.append(_restored(stacks, profile.offerscope) if profile.offerscope else stacks)
    if file.active and 0 < file.active < len(profiles):
        profiles.insert(0, profiles.pop(file.active))
    return profiles


def _restored(stacks: Stacks, extras: ExportExtras) -> Stacks:
    weights = array("d", (round(weight / extras.weight, 9) for weight in stacks.weights))
    return replace(stacks, weights=weights, **extras.model_dump(exclude={"version", "weight"}))


def _parse(text: str) -> SpeedscopeFile:
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        message = f"This is not valid JSON, or it is cut off: {error.msg}."
        raise InputError(Problem(message, line=error.lineno)) from None
    if not isinstance(document, dict) or not document.keys() & {"shared", "profiles"}:
        raise InputError(
            "This JSON is not a speedscope file. If it is a profile from another tool, "
            "open it in speedscope and use Export."
        )
    try:
        return SpeedscopeFile.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        raise InputError(Problem(f"{first['msg']}.", field=place[1:])) from None


def _names(frames: list[SpeedscopeFrame]) -> list[str]:
    """Frames for the lines of one function merge; namesakes in different files stay apart."""
    files = Counter(name for name, _ in {(frame.name, frame.file) for frame in frames})
    return [
        (frame.name or "(anonymous)")
        + (f" ({frame.file})" if frame.file and files[frame.name] > 1 else "")
        for frame in frames
    ]


def _add_samples(stacks: Stacks, profile: SpeedscopeProfile, names: list[str]) -> None:
    weights = profile.weights
    if weights and len(weights) != len(profile.samples):
        counts = f"{len(profile.samples):,} and {len(weights):,}"
        raise InputError(f"has unequal numbers of samples and of weights: {counts}.")
    for sample, weight in zip(profile.samples, weights or repeat(1.0), strict=False):
        stacks.add([names[index] for index in sample] or ["[no stack]"], weight)
    if stacks.unit == "samples" and stacks.total.is_integer():
        stacks.samples = int(stacks.total)
    # With each stack once, at a weight of its own, the samples were added up before writing.
    elif len(set(weights)) <= 1 or sum(map(bool, stacks.weights)) < len(weights):
        stacks.samples = len(profile.samples)


def _add_events(stacks: Stacks, profile: SpeedscopeProfile, names: list[str]) -> None:
    nodes = [ROOT]
    frames: list[str] = []
    now = -float("inf")
    for index, event in enumerate(profile.events):
        if event.at < now:
            raise InputError(f"events[{index}] is earlier than the event before it.")
        if frames:
            stacks.weights[nodes[-1]] += event.at - now
        now, name = event.at, names[event.frame]
        if event.type == "O":
            frames.append(name)
            check_depth(len(frames))
            nodes.append(stacks.child(nodes[-1], name))
        elif frames and frames.pop() == name:
            nodes.pop()
        else:
            raise InputError(f'events[{index}] closes "{name[:80]}", which is not the open frame.')
    if frames:
        stacks.weights[nodes[-1]] += max(0, (profile.end or now) - now)
        stacks.notes.append("Frames that were never closed count until the end of the profile.")
