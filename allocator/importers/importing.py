"""Any mix of files in, one scenario and a report out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import not_
from pathlib import PurePath
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.files import Content, read_content
from allocator.formats import InputFile, Purpose, read_as
from allocator.importers.documents import JsonText, ScenarioText, read_json
from allocator.importers.draft import Draft
from allocator.importers.master import MasterEvidence, from_master, read_evidence
from allocator.importers.master.behavior import add_frameworks, apply_behavior
from allocator.importers.master.calibration import calibrate
from allocator.importers.master.matching import match_frameworks
from allocator.importers.mesos.cluster import add_cluster, printable
from allocator.importers.mesos.flags import apply_flags
from allocator.importers.mesos.maintenance import apply_maintenance
from allocator.importers.mesos.merging import merge
from allocator.importers.mesos.records import Dump
from allocator.importers.mesos.replies import by_file_name
from allocator.importers.mesos.resources import ResourceReader
from allocator.importers.mesos.roles import apply_roles
from allocator.importers.options import ImportOptions, Time, read_options
from allocator.importers.refusals import FETCH
from allocator.importers.report import Report, figures_of
from allocator.importers.traces.records import Trace
from allocator.importers.traces.workload import add_workload
from allocator.limits import MAX_FILES
from allocator.scenario import (
    Scenario,
    dump_scenario,
    find_warnings,
    from_document,
    review_scenario,
)

STAGES = 4  # of progress: reading, assembling, checking and writing


class Imported(NamedTuple):
    scenario: Scenario
    text: str
    """The scenario as YAML. For a scenario file by itself, its own text, comments and all."""
    report: Report


@dataclass
class ImportContents:
    """All that the files hold, sorted by kind."""

    base: Scenario | None
    base_text: str | None = None
    dump: Dump | None = None
    traces: list[Trace] = field(default_factory=list)
    files: list[tuple[str, str]] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    base_warnings: list[Problem] = field(default_factory=list)
    master: MasterEvidence | None = None

    @property
    def is_master_alone(self) -> bool:
        return bool(self.master) and not (self.base or self.dump or self.traces)

    def add(self, name: str, piece: Dump | Trace | ScenarioText) -> None:
        piece = by_file_name(piece, name) if isinstance(piece, Dump) else piece
        self.files.append((name, piece.kind))
        if isinstance(piece, Dump):
            self.dump = merge(self.dump, piece) if self.dump else piece
        elif isinstance(piece, Trace):
            self.traces.append(piece)
            self.notes += [Problem(note, name) for note in piece.notes]
        elif self.base is None:
            self.base, self.base_warnings = review_scenario(piece.text, name)
            self.base_text = piece.text
        else:
            raise InputError("This is a second scenario. Import one scenario at a time.")


def import_files(
    files: Sequence[tuple[str, Content]],
    *,
    interval: Time = None,
    start: Time = None,
    until: Time = None,
    mode: str | None = None,
    estimates: str | None = None,
    qos: str | None = None,
    base: Scenario | None = None,
    master: MasterEvidence | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Imported:
    """Make one scenario from (name, content) pairs, each recognised by its content.

    Roles, quota, weights and traces are applied to `base`, or to a scenario among the files.
    `start` and `until` choose a part of a trace, and `interval` is the time between rounds of
    offers. `options.CHOICES` has the values of `mode`, `estimates` and `qos`.

    A master's log or metrics, or the `master` of an earlier report, replace assumptions by
    measurements. A content may be a `Path`, and then a log is never held whole.
    """
    options = read_options(
        {"interval": interval, "from": start, "until": until},
        {"mode": mode, "estimates": estimates, "qos": qos},
    )
    contents = read_files(files, base, master, lambda done, total: progress(done, total * STAGES))
    progress(1, STAGES)
    if not contents.traces and (options.start is not None or options.until is not None):
        raise InputError('"from" and "until" choose a part of a trace, and no file is one.')
    is_unchanged = len(contents.files) == 1 and not (options.mode or contents.master)
    if contents.base and contents.base_text and is_unchanged:
        draft = Draft({}, contents.notes + contents.base_warnings)
        return finished(contents.base, contents.base_text, contents, draft)
    draft = assemble(contents, options)
    progress(2, STAGES)
    try:
        scenario = from_document(draft.document)
    except InputError as error:
        raise error.in_file(", ".join(name for name, _ in files)) from None
    if contents.master:
        scenario = with_evidence(contents.master, scenario, draft)
    said = " ".join(warning.message for warning in draft.warnings)
    if not contents.is_master_alone:
        draft.warnings += [each for each in find_warnings(scenario) if each.message not in said]
    progress(3, STAGES)
    return finished(scenario, dump_scenario(scenario), contents, draft)


def read_files(
    files: Sequence[tuple[str, Content]],
    base: Scenario | None,
    master: MasterEvidence | None,
    progress: Callable[[int, int], object],
) -> ImportContents:
    if not 1 <= len(files) <= MAX_FILES:
        raise InputError(f"Give at least one file, and at most the limit of {MAX_FILES}.")
    contents, resources = ImportContents(base, master=master), ResourceReader()
    problems: list[Problem] = []
    seen: set[bytes] = set()
    of_master = from_master(files)
    for name, content in compress(files, map(not_, of_master)):
        data = read_content(content)
        if data in seen and data.strip() != b"{}":  # its name tells what an empty reply is
            contents.notes.append(Problem("The same as an earlier file, so it counts once.", name))
            continue
        seen.add(data)
        try:
            read = read_as(Purpose.SCENARIO, file := InputFile(data, name))
            contents.notes += [Problem(warning, name) for warning in file.decoded.warnings]
            for piece in read_json(read.text, resources) if isinstance(read, JsonText) else [read]:
                contents.add(name, piece)
        except InputError as error:
            problems += error.in_file(name).problems
    if problems:
        raise InputError(*problems)
    if any(of_master):
        contents.master = read_evidence(list(compress(files, of_master)), progress, master)
    if contents.master:
        contents.files += contents.master.files
        contents.notes += map(Problem, contents.master.warnings)
    return contents


def assemble(contents: ImportContents, options: ImportOptions) -> Draft:
    base, dump = contents.base, contents.dump
    draft = Draft(dict(base) if base else blank_document(contents), contents.notes)
    if dump and (dump.agents is not None or dump.frameworks is not None):
        if base:
            raise InputError(
                "A dump of a cluster makes a scenario of its own. Only roles, quota, weights, "
                "flags, maintenance and traces can be applied to an existing one."
            )
        if dump.agents is None:
            raise InputError(f"The files list frameworks and no agents. Add /slaves. Or: {FETCH}")
        add_cluster(dump, draft)
    elif dump and dump.flags is not None:
        draft.settle("flags")
        apply_flags(dump, draft)
    if dump:
        apply_roles(dump, draft)
        apply_maintenance(dump, draft)
        draft.warnings += map(Problem, dump.notes)
    if dump and not (base or contents.traces or dump.agents is not None):
        if not dump.roles:
            raise InputError(f"The files hold no agents, roles or tasks. {FETCH}")
        draft.warn(
            "The files hold roles and no cluster. Import them together with the master's /state, "
            "or apply them to an existing scenario."
        )
    if contents.master and contents.is_master_alone:
        add_frameworks(contents.master, draft)
    if options.mode:
        draft.configure(mode=options.mode)
    if options.interval:
        draft.configure(interval=options.interval)
    if contents.traces:
        add_workload(contents.traces, options, runs_directly(contents, draft), draft)
    return draft


def with_evidence(evidence: MasterEvidence, scenario: Scenario, draft: Draft) -> Scenario:
    matched = match_frameworks(scenario.frameworks, evidence.frameworks, draft.framework_names)
    if matched:
        draft.figures["measured_frameworks"] = len(matched)
        scenario = apply_behavior(matched, evidence.counted_in == "log", scenario)
    elif evidence.frameworks and scenario.frameworks:
        draft.warn(
            "The master's log or metrics name none of the scenario's frameworks, so nothing was "
            "taken from them. Are they of the same cluster?"
        )
        return scenario
    return calibrate(evidence, scenario, draft)


def runs_directly(contents: ImportContents, draft: Draft) -> bool:
    """A trace does, unless a mode is stated or it joins a Mesos cluster or other frameworks."""
    joins_others = draft.document["frameworks"] or (contents.dump and contents.dump.agents)
    return bool(draft.settings().get("mode", "offers" if joins_others else "direct") == "direct")


def blank_document(contents: ImportContents) -> dict[str, object]:
    files = [(printable(PurePath(name).name), kind) for name, kind in contents.files]
    read = ", ".join(f"{name} ({kind})" for name, kind in files)
    # A trace is known by its tasks rather than by its list of nodes.
    title, _ = next((file for file in files if "node" not in file[1]), files[0])
    return {
        "name": title.partition(".")[0] or "Imported scenario",
        "description": f"Imported from {read}.",
        "agents": [],
        "frameworks": [],
    }


def finished(scenario: Scenario, text: str, contents: ImportContents, draft: Draft) -> Imported:
    assumptions = [assumption.text for assumption in scenario.assumptions]
    report = Report(
        contents.files,
        figures_of(scenario) | draft.figures,
        assumptions,
        list(map(str, draft.warnings)),
        contents.master,
        contents.is_master_alone,
    )
    return Imported(scenario, text, report)
