"""Policies that users write: registering them, loading their files, and reporting their faults."""

import linecache
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from hashlib import sha256
from math import isnan
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from allocator.engine.claimant import Claimant
from allocator.engine.fairness import Contender, ShareBasis
from allocator.engine.placements import PLACEMENTS, AgentView, Placement, TaskView
from allocator.engine.registry import Policy, Registry
from allocator.engine.sorters import SORTERS, Sorter
from allocator.errors import InputError, Problem

ENVIRONMENT_VARIABLE = "OFFERSCOPE_PLUGINS"
ENTRY_POINT_GROUP = "offerscope.plugins"
NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")

SortFunction = TypeVar("SortFunction", bound=Callable[[Claimant], float])
PlaceFunction = TypeVar("PlaceFunction", bound=Callable[[AgentView, TaskView], float])


class Plugin:
    """A user's function that scores something. Calling `score` gives a number or `InputError`."""

    def __init__(self, kind: str, name: str, function: Callable[..., object]) -> None:
        if not hasattr(function, "__code__"):
            raise InputError(f'The {kind} "{name}" must be a function.')
        self.kind, self.name, self.function = kind, name, function
        self.label = f'{kind} "{name}"'
        self.file = function.__code__.co_filename
        self.digest = sha256(_source(function).encode(errors="replace")).hexdigest()[:16]

    def score(self, *views: object) -> float:
        try:
            value = self.function(*views)
            if isinstance(value, float | Real | Decimal) and not isnan(value):
                return float(value)
            fault = f"returned {value!r:.60}, not a number"
            line = self.function.__code__.co_firstlineno
        except (Exception, SystemExit) as error:
            fault = f"raised {_describe(error)}"
            line = _last_line(error, self.file) or self.function.__code__.co_firstlineno
        asked = " and ".join(f"{view!r:.200}" for view in views)
        message = f"The {self.label} {fault}. It was given {asked}."
        raise InputError(Problem(message, self.file, line))

    def register(self, registry: Registry[Policy], policy: Policy) -> None:
        """Defining the same function again, as in a notebook, replaces the earlier one."""
        earlier = PLUGINS.get(self.label)
        if earlier and _full_name(earlier.function) == _full_name(self.function):
            del registry[self.name]
        registry.add(self.name, policy)
        PLUGINS[self.label] = self


PLUGINS: dict[str, Plugin] = {}
"""By label, such as `sorter "cpu-share"`."""

LOADED_FILES: list[Path] = []


def sorter(name: str, *, history: bool = False) -> Callable[[SortFunction], SortFunction]:
    """Register a function from a `Claimant` to a number as a sorter. The lowest goes first.

    It must give the same number for the same claimant. With `history`, it may read `usage`.
    """
    name = _checked_name("sorter", name)

    def register(function: SortFunction) -> SortFunction:
        plugin = Plugin("sorter", name, function)

        def plugin_key(contender: Contender, basis: ShareBasis) -> float:
            return plugin.score(Claimant(contender, basis, history))

        rule = f'The role to which the plug-in "{name}" gives the lowest number is served first.'
        made = Sorter(name, name, rule, plugin_key, needs_history=history, digest=plugin.digest)
        plugin.register(SORTERS, made)
        return function

    return register


def placement(name: str) -> Callable[[PlaceFunction], PlaceFunction]:
    """Register a function from an `AgentView` and a `TaskView` to a number as a placement.

    It is asked only about agents where the task fits. The lowest wins, and of equals the first.
    """
    name = _checked_name("placement", name)

    def register(function: PlaceFunction) -> PlaceFunction:
        plugin = Plugin("placement", name, function)
        rule = f'A task goes to the agent to which the plug-in "{name}" gives the lowest number.'
        plugin.register(PLACEMENTS, Placement(name, rule, plugin.score, digest=plugin.digest))
        return function

    return register


def _checked_name(kind: str, name: object) -> str:
    """In lower case, as a scenario's is read."""
    if not isinstance(name, str) or not NAME.fullmatch(name.lower()):
        raise InputError(
            f'A {kind} needs a name of letters, digits, "-" and "_" that starts with a letter, '
            f'as in @allocator.{kind}("my-policy").'
        )
    return name.lower()


def changed_plugins(digests: Mapping[str, str]) -> list[str]:
    """Of the plug-ins that a stored run used, those that are now absent or have other source."""
    now = {label: plugin.digest for label, plugin in PLUGINS.items()}
    return [label for label, digest in digests.items() if now.get(label) != digest]


def load_plugins(files: Iterable[Path] = ()) -> None:
    """Load the installed plug-ins, those that the environment names, and these. Each loads once."""
    from importlib.metadata import entry_points  # Slow to import, and the library needs none.

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except (Exception, SystemExit) as error:
            message = f'The installed plug-in "{entry.name}" cannot be loaded: {_describe(error)}.'
            raise InputError(Problem(message, entry.value)) from None
    for file in [*files_in_environment(), *files]:
        _load_file(file.expanduser().resolve())


def files_in_environment() -> list[Path]:
    names = re.split(f"[,{os.pathsep}]", os.environ.get(ENVIRONMENT_VARIABLE, ""))
    return [Path(name.strip()) for name in names if name.strip()]


def _load_file(path: Path) -> None:
    if path in LOADED_FILES:
        return
    file, before = str(path), dict(PLUGINS)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(Problem(f"This plug-in cannot be read: {error.strerror}.", file)) from None
    module = ModuleType(f"offerscope_plugin_{len(LOADED_FILES)}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    try:
        # Not imported: cached bytecode could be older than the source that is fingerprinted.
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        message = f"This plug-in cannot be loaded: {_describe(error)}."
        raise InputError(Problem(message, file, _last_line(error, file))) from None
    if before == PLUGINS:
        advice = 'Mark a function with @allocator.sorter("name") or @allocator.placement("name").'
        raise InputError(Problem(f"This file has no plug-in. {advice}", file))
    LOADED_FILES.append(path)


def _source(function: Any) -> str:
    """The whole files of a function and of those that it wraps, since it may use their globals."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    wrapped = getattr(function, "__wrapped__", None)
    inner = _source(wrapped) if hasattr(wrapped, "__code__") else ""
    return (text or repr((code.co_code, code.co_consts, code.co_names))) + inner


def _full_name(function: Any) -> tuple[str, str]:
    return function.__module__, function.__qualname__


def _describe(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    kind = "" if isinstance(error, InputError) else type(error).__name__
    return ": ".join(filter(None, [kind, text[:300].rstrip(".")]))


def _last_line(error: BaseException, file: str) -> int | None:
    """The line of the user's file at which it went wrong, though that be in a call from there."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return error.lineno
    frames = traceback.extract_tb(error.__traceback__)
    return next((frame.lineno for frame in reversed(frames) if frame.filename == file), None)
