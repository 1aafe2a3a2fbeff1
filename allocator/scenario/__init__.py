"""Scenarios: reading, checking, editing and comparing them, and expanding one for a run."""

from allocator.scenario.difference import FieldChange, diff_scenarios
from allocator.scenario.expansion import expand
from allocator.scenario.frameworks import Behavior
from allocator.scenario.loading import (
    dump_scenario,
    edit_scenario,
    find_warnings,
    from_document,
    json_schema,
    load_scenario,
    parse_scenario,
    review_scenario,
    to_document,
)
from allocator.scenario.model import Assumption, Scenario
from allocator.scenario.modes import to_direct, to_offers, why_ignored
from allocator.scenario.paths import field_path, value_at
from allocator.scenario.plan import (
    Event,
    Job,
    Plan,
    PlannedAgent,
    PlannedFramework,
    PlannedRole,
    Running,
)
from allocator.scenario.policies import plugin_digests
from allocator.scenario.sweepable import sweepable_fields
from allocator.scenario.times import format_time, parse_time

__all__ = [
    "Assumption",
    "Behavior",
    "Event",
    "FieldChange",
    "Job",
    "Plan",
    "PlannedAgent",
    "PlannedFramework",
    "PlannedRole",
    "Running",
    "Scenario",
    "diff_scenarios",
    "dump_scenario",
    "edit_scenario",
    "expand",
    "field_path",
    "find_warnings",
    "format_time",
    "from_document",
    "json_schema",
    "load_scenario",
    "parse_scenario",
    "parse_time",
    "plugin_digests",
    "review_scenario",
    "sweepable_fields",
    "to_direct",
    "to_document",
    "to_offers",
    "value_at",
    "why_ignored",
]
