"""A master's /metrics/snapshot, or its reply to GET_METRICS."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import orjson

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, InputFile, Purpose, reader
from allocator.importers.documents import JSON_START, broken_json, next_value
from allocator.importers.master.evidence import MeasuredFramework, MetricFigures, TimeSpread
from allocator.importers.master.histogram import significant
from allocator.importers.mesos.cluster import printable
from allocator.limits import MAX_FRAMEWORKS

FETCH = "Fetch the leading master's: curl -fsS http://MASTER:5050/metrics/snapshot -o metrics.json"
# Mesos writes a slash as \/.
FIRST_KEY = re.compile(
    r'\{\s*"(?:(?:allocator|master|registrar|system|frameworks|slave|containerizer|overlay)\\?/'
    r'[^"]*"\s*:\s*[-\d"n]|get_metrics"|type"\s*:\s*"GET_METRICS")'
)
FRAMEWORK_KEY = re.compile(r"master/frameworks/([^/]*)/([^/]+)/(.+)")
SUPPRESSED_KEY = re.compile(r"roles/(.+)/suppressed")
FILTERS_KEY = re.compile(r"allocator/mesos/offer_filters/roles/(.+)/active")
COUNTS = {
    "offers/sent": "offers",
    "offers/accepted": "accepts",
    "offers/declined": "declines",
    "calls/revive": "revives",
    "calls/suppress": "suppresses",
}
LARGEST = 1e15


class MetricsSnapshot(NamedTuple):
    figures: MetricFigures
    frameworks: list[MeasuredFramework]


def is_snapshot(file: InputFile) -> bool:
    text = file.head_text.lstrip()
    start = JSON_START.match(text)
    return bool(start and FIRST_KEY.match(text, start.end()))


@reader("a Mesos master's metrics", Purpose.MASTER, Evidence.SIGNATURE, is_snapshot)
def read_snapshot(text: str) -> MetricsSnapshot:
    values = read_values(text)
    if not any(key.startswith(("master/", "allocator/")) for key in values):
        whose = "an agent's" if any(key.startswith("slave/") for key in values) else "no master's"
        raise InputError(f"These are {whose} metrics. {FETCH}")
    if values.get("master/elected") == 0:
        raise InputError(f"These are the metrics of a standby, which runs no rounds. {FETCH}")

    def count(key: str) -> int | None:
        return int(values[key]) if key in values else None

    queued = count("allocator/mesos/event_queue_dispatches")
    figures = MetricFigures(
        uptime=values.get("master/uptime_secs"),
        agents=count("master/slaves_active"),
        rounds=count("allocator/mesos/allocation_runs"),
        round_seconds=timer(values, "allocator/mesos/allocation_run_ms"),
        backlog_seconds=timer(values, "allocator/mesos/allocation_run_latency_ms"),
        queued_calls=count("allocator/event_queue_dispatches") if queued is None else queued,
        filters={
            printable(role[1]): int(value)
            for key, value in values.items()
            if value and (role := FILTERS_KEY.fullmatch(key))
        },
    )
    return MetricsSnapshot(figures, read_frameworks(values))


def read_values(text: str) -> dict[str, float]:
    first = JSON_START.match(text, len(text) - len(text.lstrip()))
    start = first.end() if first else 0
    try:
        reply: Any = next_value(text, start)[0]
    except orjson.JSONDecodeError as error:
        raise broken_json(error, text, start, FETCH) from None
    if "get_metrics" in reply:
        try:
            reply = {
                str(each["name"]): each.get("value") for each in reply["get_metrics"]["metrics"]
            }
        except (LookupError, TypeError, AttributeError):
            raise InputError(f"This reply is not in the form that Mesos writes. {FETCH}") from None
    values = {}
    for key, value in reply.items():
        if isinstance(value, int | float) and 0 <= value < LARGEST:
            values[key] = value
        elif value is not None and key.startswith(("allocator/mesos/", "master/")):
            message = f"must be a number that is not negative, as Mesos writes it. {FETCH}"
            raise InputError(Problem(message, field=printable(key)))
    return values


def timer(values: dict[str, float], key: str) -> TimeSpread | None:
    """The key by itself holds the latest time, in milliseconds."""

    def seconds(suffix: str) -> float | None:
        return significant(values[key + suffix] / 1000, 9) if key + suffix in values else None

    median = seconds("/p50" if f"{key}/p50" in values else "")
    if median is None:
        return None
    return TimeSpread(median, seconds("/p95"), seconds("/p99"), seconds("/max"))


def read_frameworks(values: dict[str, float]) -> list[MeasuredFramework]:
    frameworks: dict[str, MeasuredFramework] = {}
    for key, value in values.items():
        if not (found := FRAMEWORK_KEY.fullmatch(key)):
            continue
        name, id, metric = found.groups()
        if id not in frameworks:
            frameworks[id] = MeasuredFramework(printable(id), printable(unquote(name)))
        framework = frameworks[id]
        if metric in COUNTS:
            setattr(framework, COUNTS[metric], int(value))
        elif role := SUPPRESSED_KEY.fullmatch(metric):
            framework.suppressed = framework.suppressed or []
            framework.suppressed += [printable(role[1])] if value else []
        elif metric == "subscribed":
            framework.removed = not value
    if len(frameworks) > MAX_FRAMEWORKS:
        raise InputError(f"It names more frameworks than the limit of {MAX_FRAMEWORKS:,}.")
    return list(frameworks.values())
