"""Scenarios from files, text and documents, with all their errors at once; and back to text."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any
from warnings import warn

from pydantic import ValidationError

from allocator.errors import InputError, Problem
from allocator.files import check_size, read_bytes, read_text
from allocator.limits import MAX_PROBLEMS, MAX_SCENARIO_BYTES
from allocator.scenario.checks import contradictions, misfits
from allocator.scenario.error_recovery import ErrorRecovery
from allocator.scenario.messages import faults_in
from allocator.scenario.model import Scenario
from allocator.scenario.paths import field_path, with_changes
from allocator.scenario.placement import starts_alike
from allocator.scenario.size_checks import past_limits, refuse_long_lists
from allocator.scenario.warnings import likely_mistakes
from allocator.scenario.yaml_text import Document, Fault, write_yaml

MAX_WARNINGS = 50


def load_scenario(path: str | Path) -> Scenario:
    """Read the scenario in a YAML or JSON file."""
    return parse_scenario(read_bytes(path), str(path))


def parse_scenario(content: str | bytes, file: str | None = None) -> Scenario:
    """Read a scenario from its text. `file` is only named in errors."""
    scenario, _, of_encoding = read_scenario(content, file)
    for warning in of_encoding:
        warn(str(warning), UnicodeWarning, stacklevel=2)
    return scenario


def review_scenario(
    content: str | bytes, file: str | None = None, changes: Mapping[str, Any] | None = None
) -> tuple[Scenario, list[Problem]]:
    """A scenario, with any `changes` made by field path, and its warnings, each with its line."""
    scenario, document, of_encoding = read_scenario(content, file, changes)
    warnings = of_encoding + find_warnings(scenario, document)
    return scenario, [each._replace(file=file) for each in warnings]


def find_warnings(scenario: Scenario, document: Document | None = None) -> list[Problem]:
    return as_problems(likely_mistakes(scenario), document, MAX_WARNINGS, "warnings")


def read_scenario(
    content: str | bytes, file: str | None, changes: Mapping[str, Any] | None = None
) -> tuple[Scenario, Document, list[Problem]]:
    """The scenario, the document that knows its lines, and any warning about its encoding."""
    try:
        check_size(len(content), MAX_SCENARIO_BYTES)
        text, warnings = (
            (content, []) if isinstance(content, str) else read_text(content, MAX_SCENARIO_BYTES)
        )
        text = text.removeprefix("\ufeff")
        refuse_long_lists(text)
        document = Document(text)
        scenario = changed(document, changes) if changes else validate(document.root, document)
        return scenario, document, [Problem(w, file) for w in warnings]
    except InputError as error:
        raise (error.in_file(file) if file else error) from None


def changed(document: Document, changes: Mapping[str, Any]) -> Scenario:
    """Parts are held against each other only after the changes, which may be what mends them."""
    try:
        written = Scenario.model_validate(document.root)
    except ValidationError:
        written = None
    if written is None or document.problems or any(past_limits(written)):
        written = validate(document.root, document)
    return validate(with_changes(written, changes))


def from_document(document: Mapping[str, Any]) -> Scenario:
    """A scenario from the plain values that a file would hold."""
    return validate(dict(document))


def edit_scenario(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """A copy with each field path set to its value. None resets a field or removes an entry."""
    return validate(with_changes(scenario, changes), original=scenario)


def validate(
    values: Any, document: Document | None = None, original: Scenario | None = None
) -> Scenario:
    if not isinstance(values, dict):
        found = "is empty" if values is None else "is not a map of keys and values"
        raise InputError(Problem(f"This {found}. A scenario has agents and frameworks.", line=1))
    try:
        scenario = Scenario.model_validate(values)
    except ValidationError as error:
        faults = [*faults_in(error), *remaining_faults(values, error)]
        raise InputError(*errors(faults, document)) from None
    faults = list(past_limits(scenario))
    if not faults:
        faults = list(islice(contradictions(scenario), 10 * MAX_PROBLEMS))
        placeable = not any(where[0] in ("agents", "frameworks") for where, _ in faults)
        # Placing what runs at the start is the dearest check, and most edits cannot affect it.
        if placeable and not (original and starts_alike(original, scenario)):
            faults += misfits(scenario)
    if problems := errors(faults, document):
        raise InputError(*problems)
    return scenario


def remaining_faults(values: dict[str, Any], error: ValidationError) -> list[Fault]:
    if error.error_count() > MAX_PROBLEMS:
        return []
    recovery = ErrorRecovery(values, error)
    if recovery.scenario is None:
        return []
    faults = list(past_limits(recovery.scenario))
    faults = faults or list(contradictions(recovery.scenario, frozenset(recovery.unsure)))
    return [(recovery.original(location), message) for location, message in faults]


def errors(faults: list[Fault], document: Document | None) -> list[Problem]:
    repeated_keys = document.problems[:MAX_PROBLEMS] if document else []
    problems = repeated_keys + as_problems(faults, document, MAX_PROBLEMS, "errors")
    return sorted(problems, key=lambda problem: problem.line or float("inf"))


def as_problems(
    faults: Iterable[Fault], document: Document | None, most: int, noun: str
) -> list[Problem]:
    distinct = list(dict.fromkeys(faults))
    problems = []
    for where, message in distinct[:most]:
        line = document.line_of(where) if document and where else None
        problems.append(Problem(message, None, line, field_path(*where)))
    if len(distinct) > most:
        problems.append(Problem(f"And {len(distinct) - most:,} more {noun}."))
    return problems


def to_document(scenario: Scenario) -> dict[str, Any]:
    """The plain values that a file would hold, with defaults left out."""
    return {"version": scenario.version} | scenario.model_dump(mode="json", exclude_defaults=True)


def dump_scenario(scenario: Scenario) -> str:
    """YAML that reads back as an equal scenario."""
    return write_yaml(to_document(scenario))


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a scenario file, for editors and validators."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | Scenario.model_json_schema()
