"""Profiles that are not read here. Each is named for what it is, with how to convert it."""

import re

from allocator.formats import Evidence, Purpose, refuse

_BY_SPEEDSCOPE = "Open it in speedscope, choose Export, and use the JSON file that it saves."


def _binary(start: bytes, advice: str) -> None:
    refuse(Purpose.PROFILE, Evidence.BYTES, lambda file: re.match(start, file.head), advice)


def _text(signature: str, advice: str) -> None:
    refuse(
        Purpose.PROFILE, Evidence.SIGNATURE, lambda file: re.match(signature, file.start), advice
    )


_binary(
    # A marshalled dict whose first key is a tuple of three, with or without the reference flags.
    rb"[{\xfb](?:[)\xa9]\x03|[(\xa8]\x03\0\0\0|0\Z)",
    "This is a .pstats file. It is not opened here, because its format (Python's marshal) "
    "is unsafe to load from other people, and it holds caller-callee pairs rather than "
    "stacks. Record the program with a sampler, such as `py-spy record --format raw`.",
)
_binary(
    rb"PERFILE2|2ELIFREP",
    "This is a raw perf.data file, which needs the symbols of the machine that recorded "
    "it. There, run `perf script > profile.txt`, and use that file.",
)
_binary(
    # Protocol buffers: perhaps the time, and then a type of sample or the table of strings.
    rb"(?:H[\x80-\xff]{4,9}[\0-\x7f])?(?:[\nZ][\x02-\x08]\x08|2\x002[\x01-\x1f])",
    f"This is a pprof profile. {_BY_SPEEDSCOPE} Or convert it to folded stacks with "
    "`go tool pprof -raw FILE | stackcollapse-go.pl`.",
)
_binary(
    rb"\0{8}\x03\0{15}|heap profile: +\d+:|heap_v2/\d",
    "This is a profile from gperftools or jemalloc, which needs the program's symbols. Convert it "
    "to folded stacks with their pprof or jeprof, as in `jeprof --collapsed PROGRAM FILE`.",
)
_binary(
    rb"FLR\0",
    "This is a Java Flight Recorder file. Convert it to folded stacks with async-profiler's "
    "`jfrconv -o collapsed FILE`.",
)
_text(
    r'(?s)(?=.*?"(?:traceEvents"|ph"\s*:\s*"[A-Z]"))(?:\{\s*"(?:traceEvents|metadata)"|\[\s*\{)',
    f"This is a trace in Chrome's Trace Event format. {_BY_SPEEDSCOPE}",
)
_text(
    r'(?s)\{\s*".{0,2000}?"callFrame"\s*:\s*\{',
    f"This is a Chrome or Node.js profile (.cpuprofile or .heapprofile). {_BY_SPEEDSCOPE}",
)
_text(
    r'(?s)\{\s*"(?:meta|libs)"\s*:.*?"(?:stackTable|markerSchema|preprocessedProfileVersion)"',
    f"This is a profile from the Firefox Profiler or samply. {_BY_SPEEDSCOPE}",
)
_text(
    r"# callgrind format|version: 1\n(?:.*\n){0,20}?events: ",
    f"This is a Callgrind profile. {_BY_SPEEDSCOPE}",
)
