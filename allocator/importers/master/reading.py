"""Logs and snapshots of metrics in, one set of figures out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.files import Content, read_content, size_of
from allocator.formats import Evidence, InputFile, Purpose, refuse
from allocator.importers.documents import SCENARIO_SECTION
from allocator.importers.master.evidence import LogFigures, MasterEvidence, MeasuredFramework
from allocator.importers.master.glog import JSON_RECORD, LINE, LeapDay, MergedLog, clock_time
from allocator.importers.master.messages import LogTally
from allocator.importers.master.metrics import MetricsSnapshot, is_snapshot, read_snapshot
from allocator.scenario.phrases import plural

LOG, METRICS = "Mesos master log", "Mesos /metrics/snapshot"
# How a file of glog, syslog or journald starts, though the master's first line may be far down.
ANY_LOG = re.compile(
    r"\s*(Log file created at: |-- (Logs|Journal) begins? at |[IWEF]\d{4,8} \d\d:\d\d:\d\d\.\d+ "
    r"|([A-Z][a-z]{2} [ \d]\d |\d{4}-\d\d-\d\dT)\d\d:\d\d:\d\d\S* [\w.-]+ [\w./-]+(\[\d+\])?: )"
)
# Mesos's benchmarks run a master, and so may print its lines among their own.
BENCHMARK_OUTPUT = re.compile(r"^\[ RUN +\] |allocate\(\) took |^Using \d+ (agents|slaves)", re.M)
NO_LINES = "holds no line of a Mesos master"
NOTHING_TO_MEASURE = (
    "The log has no line on offers or rounds. Use the INFO log of the leading master: "
    "a standby, an agent and a WARNING log have none."
)


def is_log(file: InputFile) -> bool:
    text = file.head_text
    if JSON_RECORD.match(text.lstrip()):
        return bool(LINE.search(text)) or '"__CURSOR"' in text
    if not (LINE.search(text) or ANY_LOG.match(text)):
        return False
    # A dump or a scenario may quote a line.
    is_quoted = re.match(r'\s*(\[\s*)?\{\s*"', text)
    return not (is_quoted or SCENARIO_SECTION.search(text) or BENCHMARK_OUTPUT.search(text))


# A log is too large to decode whole, as registered readers do, so `read_evidence` streams it.
refuse(
    Purpose.MASTER,
    Evidence.BYTES,
    is_log,
    "This is a log, such as a Mesos master's. Import it, or drop it on Home.",
)


def from_master(files: Sequence[tuple[str, Content]]) -> list[bool]:
    """Which are logs or metrics. Beside a log, an empty file is one that was just rotated."""
    starts = [InputFile.start_of(content) for _, content in files]
    logs = list(map(is_log, starts))
    return [
        log or is_snapshot(file) or (any(logs) and not file.head)
        for log, file in zip(logs, starts, strict=True)
    ]


class LogReading(NamedTuple):
    figures: LogFigures
    frameworks: list[MeasuredFramework]
    warnings: list[str]


def read_evidence(
    files: Sequence[tuple[str, Content]],
    progress: Callable[[int, int], object] = lambda done, total: None,
    earlier: MasterEvidence | None = None,
) -> MasterEvidence:
    """Of one master's files, in any order. `from_master` tells which those are.

    What `earlier` has of a log is kept unless the files hold one, and likewise of the metrics.
    """
    kinds = [METRICS if is_snapshot(InputFile.start_of(data)) else LOG for _, data in files]
    logs = [file for file, kind in zip(files, kinds, strict=True) if kind == LOG]
    snapshots = [file for file, kind in zip(files, kinds, strict=True) if kind == METRICS]
    snapshot, warnings = latest_snapshot(snapshots) if snapshots else (None, [])
    log = read_logs(logs, progress) if logs else None
    read = [(name, kind) for (name, _), kind in zip(files, kinds, strict=True)]
    if earlier:
        counts = {earlier.counted_in: earlier.frameworks}
        if earlier.log and not log:
            log = LogReading(earlier.log, counts.get("log", []), earlier.warnings)
        if earlier.metrics and not snapshot:
            snapshot = MetricsSnapshot(earlier.metrics, counts.get("metrics", []))
        read = [file for file in earlier.files if file[1] not in kinds] + read
    logged, counted = log.frameworks if log else [], snapshot.frameworks if snapshot else []
    return MasterEvidence(
        files=read,
        log=log.figures if log else None,
        metrics=snapshot.figures if snapshot else None,
        frameworks=with_states(logged, counted) if logged else counted,
        counted_in="log" if logged or not snapshot else "metrics",
        warnings=(log.warnings if log else []) + warnings,
    )


def latest_snapshot(files: Sequence[tuple[str, Content]]) -> tuple[MetricsSnapshot, list[str]]:
    snapshots = []
    for name, content in files:
        try:
            snapshots.append((name, read_snapshot(InputFile(read_content(content)).decoded.text)))
        except InputError as error:
            raise error.in_file(name) from None
    name, latest = max(snapshots, key=lambda each: each[1].figures.uptime or 0)
    warning = f"Of the snapshots of metrics, only the one with the longest uptime counts: {name}."
    return latest, [warning] if len(files) > 1 else []


def read_logs(
    files: Sequence[tuple[str, Content]], progress: Callable[[int, int], object], leap: bool = False
) -> LogReading:
    done, total = 0, sum(size_of(content) for _, content in files)

    def advance(size: int) -> None:
        nonlocal done
        progress(done := done + size, total)

    log, tally = MergedLog(files, leap, advance), LogTally()
    names = ", ".join(name for name, _ in files)
    try:
        tally.read(log)
    except LeapDay:
        return read_logs(files, progress, leap=True)
    except InputError as error:
        raise error.in_file(names) from None
    if not (tally.frameworks or tally.rounds.count):
        raise InputError(Problem(NOTHING_TO_MEASURE, names))
    warnings = [
        f"{name} {NO_LINES}." for n, (name, _) in enumerate(files) if n not in log.with_lines
    ]
    if log.repeated:
        warnings.append(f"The files overlap by {plural(log.repeated, 'line')}, each counted once.")
    if tally.cut_off:
        warnings.append(
            f"{plural(tally.cut_off, 'line')} on offers or rounds could not be read to the end, as "
            "when long lines are cut off or wrapped. The counts may be too low."
        )
    if breaks := tally.clock.breaks:
        before, after = map(clock_time, tally.clock.first_break)
        more = f", and {plural(breaks - 1, 'more time')}" if breaks > 1 else ""
        warnings.append(
            f"The log jumps from {before} to {after}{more}. Is a file missing, or was the clock "
            "changed? The figures count only the time that it covers."
        )
    return LogReading(tally.figures(), tally.measured_frameworks(), warnings)


def with_states(
    logged: list[MeasuredFramework], counted: list[MeasuredFramework]
) -> list[MeasuredFramework]:
    """The log's counts, with what the snapshot says is suppressed: it may predate the log."""
    frameworks = {each.id: each for each in logged}
    for each in counted:
        known = frameworks.get(each.id) or MeasuredFramework(each.id, removed=each.removed)
        if each.suppressed is not None:
            known = replace(known, suppressed=each.suppressed, offered_since_suppressing=False)
        frameworks[each.id] = replace(
            known, name=known.name or each.name, has_suppressed=bool(each.suppresses)
        )
    return list(frameworks.values())
