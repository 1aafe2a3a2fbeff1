"""The master's allocator flags. No other flag is read: some hold credentials."""

import re
from collections.abc import Callable
from typing import Any

import orjson

from allocator.errors import InputError
from allocator.importers.draft import Draft
from allocator.importers.mesos.records import MALFORMED, Dump, DumpedRole, domain_of
from allocator.resources import parse_quantities
from allocator.resources.role_names import check_role
from allocator.scenario import parse_time
from allocator.scenario.amounts import Stated


def read_period(value: str) -> float:
    if not (seconds := parse_time(value)):
        raise InputError("a period cannot be zero")
    return seconds


def read_sorter(value: str) -> str:
    return "random" if value == "random" else "drf"


# Each flag's field under `allocator`, and its reader.
SETTINGS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "allocation_interval": ("interval", read_period),
    "offer_timeout": ("offer_timeout", read_period),
    "min_allocatable_resources": (
        "min_allocatable",
        lambda value: [Stated(parse_quantities(each)) for each in value.split("|") if each],
    ),
    "fair_sharing_excluded_resource_names": (
        "fairness_exclude",
        lambda value: re.findall(r"[^\s,{}]+", value),
    ),
    "filter_gpu_resources": ("filter_gpu_resources", lambda value: value.lower() != "false"),
    "user_sorter": ("sorter", read_sorter),
    "role_sorter": ("sorter", read_sorter),
    "domain": ("region", lambda value: domain_of({"domain": orjson.loads(value)})[0]),
}
ALSO_READ = ("framework_sorter", "weights", "whitelist", "allocator")


def allocator_flags(flags: dict[str, Any]) -> dict[str, str]:
    return {name: str(flags[name]) for name in (*SETTINGS, *ALSO_READ) if name in flags}


def apply_flags(dump: Dump, draft: Draft) -> None:
    if dump.flags is None:
        draft.assume(
            "flags",
            "No file holds the master's flags, so the allocator has Mesos's defaults.",
            *("allocator.interval", "allocator.offer_timeout", "allocator.min_allocatable"),
            confirm="/flags",
        )
        return
    for flag, (setting, read) in SETTINGS.items():
        try:
            if flag in dump.flags:
                draft.configure(**{setting: read(dump.flags[flag])})
        except MALFORMED:
            message = f"The flag --{flag} could not be read, so it has its default."
            draft.assume("flags", message, f"allocator.{setting}", confirm="/flags")
    # `--weights` only seeds the registry, so any reply that has weights overrides it.
    if not dump.has_weights:
        add_weights(dump.flags.get("weights", ""), dump, draft)
    note_what_is_not_simulated(dump.flags, draft)


def add_weights(flag: str, dump: Dump, draft: Draft) -> None:
    for role, _, weight in (pair.partition("=") for pair in flag.split(",") if pair):
        try:
            dump.roles.setdefault(check_role(role.strip()), DumpedRole()).weight = float(weight)
        except ValueError:
            draft.warn("Part of the flag --weights could not be read, and was left out.")


def note_what_is_not_simulated(flags: dict[str, str], draft: Draft) -> None:
    role_sorter = flags.get("role_sorter", flags.get("user_sorter", "drf"))
    if flags.get("framework_sorter", role_sorter) != role_sorter:
        message = "Roles and frameworks have different sorters; here both use that of the roles."
        draft.assume("flags", message, "allocator.sorter")
    if flags.get("whitelist", "*") not in ("*", ""):
        message = "The master has a whitelist that no dump shows, so every agent counts as on it."
        draft.assume("flags", message, "agents[*].active", confirm="the master's whitelist file")
    if not flags.get("allocator", "hierarchical").lower().startswith("hierarchical"):
        draft.assume("flags", "The master's own allocator module is replaced by the standard one.")
