"""`perf script`: a header line for each sample, then its frames from the innermost out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from allocator.formats import Evidence, Purpose, reader
from allocator.profiling.readers.call_trees import INLINED
from allocator.profiling.readers.events import check_profile_count, perf_unit
from allocator.profiling.readers.script_lines import (
    TIME,
    ScriptFrame,
    ScriptSample,
    read_frame,
    read_header,
    read_lone_frame,
)
from allocator.profiling.stacks import Stacks, check_depth


def _samples(text: str) -> Iterator[ScriptSample]:
    frames: dict[str, ScriptFrame] = {}  # most lines repeat
    sample, headed = None, False
    resolves_inlining = INLINED in text
    for previous, line in pairwise(["", *text.split("\n")]):
        frame = frames.get(line)
        if frame is None:
            bare = line.strip()
            if bare.startswith("#") or (headed and not bare):
                continue
            header = read_header(line) if bare else None
            # Where the output has no headers at all, only a blank line ends a sample.
            if header or not bare:
                if sample:
                    yield sample
                sample, headed = header, header is not None
                continue
            if not headed and (lone := read_lone_frame(line)):
                yield lone
                continue
            frame = read_frame(bare)
            # With neither task nor event, a header is just the command, after a blank line.
            if not previous and line.startswith(bare) and not (frame and " " in bare):
                if sample:
                    yield sample
                sample, headed = ScriptSample(bare, needs_frames=True), False
                continue
            if frame is None:
                continue
            frames[line] = frame
        sample = sample or ScriptSample()
        # When perf resolves inlining, it prints some innermost frames twice, at one address.
        if not (resolves_inlining and line == previous and len(sample.frames) == 1):
            sample.frames.append(frame)
        check_depth(len(sample.frames))
    if sample:
        yield sample


def recognises(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip() and not line.startswith("#")]
    framed = 0
    for line in islice(lines, 200):
        if header := read_header(line) or read_lone_frame(line):
            framed += bool(header.event and TIME.search(line, 0, 200)) or bool(header.inline)
        elif line[0].isspace() and (frame := read_frame(line.strip())):
            address = line.split()[0]
            framed += bool(frame.module) or (line[0] == "\t" and len(address) > 2)
    return framed > 0 and 5 * framed >= min(len(lines), 200)


@reader(
    "the output of `perf script`",
    Purpose.PROFILE,
    Evidence.SYNTAX,
    lambda file: recognises(file.start),
)
def read(text: str) -> list[Stacks]:
    events: defaultdict[str, Counter[tuple[tuple[ScriptFrame, ...], int | None]]] = defaultdict(
        Counter
    )
    for sample in _samples(text):
        if sample.event != "PERF_RECORD" and (sample.frames or not sample.needs_frames):
            events[sample.event][sample.stack, sample.period] += 1
            check_profile_count(len(events))
    profiles = [_collect(event, counts) for event, counts in events.items()]
    return sorted(profiles, key=lambda stacks: -(stacks.samples or 0))


def _collect(event: str, counts: Counter[tuple[tuple[ScriptFrame, ...], int | None]]) -> Stacks:
    """Weights are sample counts if samples are alike, and periods if not, as `perf report` does."""
    stacks = Stacks(event, samples=counts.total(), format="perf script")
    known = all(period is not None for _, period in counts)
    periods = {period or 0 for _, period in counts if known}
    weighted = len(periods) > 1
    if any(periods):
        stacks.unit, per_period = perf_unit(event)
        stacks.scale = per_period * (1 if weighted else max(periods))
    if weighted:
        stacks.notes.append("The samples have different periods, so each is weighted by its own.")
    for (frames, period), count in counts.items():
        stacks.add([frame.name for frame in frames], count * ((period or 0) if weighted else 1))
        stacks.modules.update(frame for frame in frames if frame.module)
    return stacks
