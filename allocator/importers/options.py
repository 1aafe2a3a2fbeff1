"""What a user may choose about an import."""

from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.scenario import parse_time
from allocator.scenario.phrases import series
from allocator.scenario.times import FOREVER

Time = str | float | None

CHOICES = {
    "mode": ("direct", "offers"),
    "estimates": ("recorded", "exact"),
    "qos": ("roles", "priorities"),
}
# With the values that each cannot have.
TIME_OPTIONS = {"interval": (0, FOREVER), "from": (FOREVER,), "until": ()}


class ImportOptions(NamedTuple):
    """None leaves the choice to the importer. Times are in seconds, on the trace's own clock."""

    interval: float | None
    start: float | None
    until: float | None
    mode: str | None
    estimates: str | None
    qos: str | None


def read_options(times: dict[str, Time], choices: dict[str, str | None]) -> ImportOptions:
    """Each is given under the name that users know it by. An empty one is absent."""
    problems, seconds = [], {}
    for option, value in times.items():
        try:
            seconds[option] = None if value in (None, "") else parse_time(value)
            if seconds[option] in TIME_OPTIONS[option]:
                raise InputError(f"cannot be {value}.")
        except InputError as error:
            problems.append(Problem(str(error), field=option))
    chosen = {option: (value or "").strip().lower() or None for option, value in choices.items()}
    for option, value in chosen.items():
        if value and value not in CHOICES[option]:
            message = f'the choices are {series(CHOICES[option])}, not "{value[:40]}".'
            problems.append(Problem(message, field=option))
    if seconds.get("interval"):
        if chosen["mode"] == "direct":
            message = "direct scheduling has none. Leave it out, or choose offers."
            problems.append(Problem(message, field="interval"))
        chosen["mode"] = "offers"
    if problems:
        raise InputError(*problems)
    return ImportOptions(seconds["interval"], seconds["from"], seconds["until"], **chosen)
