"""`offerscope explain`."""

import os
import shlex
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from allocator.analysis import (
    Explanation,
    Turn,
    explain,
    find_findings,
    offer_order,
    with_more_tasks,
)
from allocator.analysis.idle import idle_sentence
from allocator.analysis.longest_waits import longest_waits
from allocator.analysis.questions import job_to_explain
from allocator.durations import duration
from allocator.engine import relax_garbage_collector
from allocator.errors import InputError
from allocator.scenario import Scenario, dump_scenario, edit_scenario
from allocator.scenario.assignments import read_assignments
from allocator.scenario.phrases import amount
from allocator.simulation import Recording, simulate
from explorer.cli.options import INPUT, OUTPUT, json_option, plugin_option, seed_option, set_option
from explorer.cli.reading import open_scenario
from explorer.cli.saving import check_outputs, write
from explorer.cli.terminal import print_json, print_table, progress_bar, say

OPTION_FOR_FIELD = {"count": "--launch", "resources": "--size", "role": "--role"}


@click.command("explain")
@click.argument("path", metavar="SCENARIO", type=INPUT)
@click.option("--framework", metavar="ID", required=True, help="The framework that waits.")
@click.option(
    "--launch", type=click.IntRange(1), metavar="N", help="Ask whether N more tasks could launch."
)
@click.option("--size", metavar="RESOURCES", help='Of each such task, as in "cpus:1;mem:512".')
@click.option("--role", help="Of those tasks.  [default: the framework's first]")
@click.option(
    "--with",
    "details",
    metavar="FIELD=VALUE",
    multiple=True,
    help="Another field of those tasks, as in gang=4, or executor=cpus:0.1. May be repeated.",
)
@click.option("--round", "number", type=int, help="The round to explain.  [default: the last]")
@click.option(
    "--job",
    type=click.IntRange(1),
    metavar="N",
    help="Explain this job, by default as it arrives.  [default: the framework's oldest]",
)
@click.option("--agent", metavar="ID", help="Also show this agent's verdict and offer order.")
@click.option("--remedies/--no-remedies", default=True, help="Search for remedies, by reruns.")
@click.option("-o", "--output", type=OUTPUT, help="Write the scenario with a remedy applied.")
@click.option(
    "--apply",
    "chosen",
    type=click.IntRange(1),
    metavar="N",
    help="The number of the remedy that --output applies.  [default: 1]",
)
@click.option(
    "--baseline",
    type=OUTPUT,
    help="Write the scenario with --launch and --set but no remedy, to compare with.",
)
@click.option(
    "--processes",
    type=click.IntRange(1),
    metavar="N",
    help="How many reruns to make at once.  [default: one for each core]",
)
@seed_option
@set_option
@plugin_option
@json_option
def command(
    path: Path,
    framework: str,
    launch: int | None,
    size: str | None,
    role: str | None,
    details: tuple[str, ...],
    number: int | None,
    job: int | None,
    agent: str | None,
    remedies: bool,
    output: Path | None,
    chosen: int | None,
    baseline: Path | None,
    processes: int | None,
    seed: int | None,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Say why a framework is waiting, and prove what would help.

    \b
    Examples:
      offerscope explain cluster.yaml --framework marathon
      offerscope explain cluster.yaml --framework marathon --launch 20 --size "cpus:1;mem:512"
      offerscope explain cluster.yaml --framework marathon --round 12 --agent node-3
      offerscope explain cluster.yaml --framework marathon -o fixed.yaml
    """
    if chosen and output is None:
        raise click.UsageError("--apply needs --output, the file to write.")
    if output and not remedies:
        raise click.UsageError("--output applies a remedy, so cannot go with --no-remedies.")
    if bool(launch) != (size is not None) or ((role or details) and not launch):
        raise click.UsageError("To ask about more tasks, give both --launch and --size.")
    check_outputs(baseline, output)
    relax_garbage_collector()
    scenario = open_scenario(path, changes)
    if launch:
        tasks = {"role": role, **read_assignments(details), "count": launch, "resources": size}
        scenario, framework = _ask(scenario, framework, tasks)
        job = job or job_to_explain(scenario, framework)
    if seed is not None:
        scenario = edit_scenario(scenario, {"seed": seed})
    printer = _Printer(agent)
    with progress_bar("Explaining") as progress:
        try:
            order: tuple[Turn, ...] = ()
            if agent and not scenario.is_direct:
                if job and number is None:
                    number = explain(scenario, framework, job=job, remedies=False).round
                order = offer_order(scenario, agent, number, progress=progress)
            found = explain(
                scenario,
                framework,
                number,
                job=job,
                remedies=remedies,
                progress=progress,
                processes=processes or os.cpu_count() or 1,
                so_far=None if as_json else partial(printer.print_news, order=order),
            )
        except InputError as error:
            raise error.in_file(str(path)) from None

    if as_json:
        print_json(found.as_json() | ({"order": [asdict(turn) for turn in order]} if agent else {}))
    else:
        printer.print_news(found, order)
        if remedies and found.wants_remedies:
            _print_remedies(found)
        elif not (found.pending or job):
            _print_other_waits(scenario, framework)
    if baseline:
        write(dump_scenario(scenario), baseline)
    if output:
        chosen = chosen or 1
        if chosen > len(found.remedies):
            raise InputError(f"there is no remedy {chosen} to apply: {len(found.remedies)} found")
        write(dump_scenario(found.remedies[chosen - 1].apply(scenario)), output)
        if not as_json:
            _print_next_step(chosen, baseline or (None if launch or changes else path), output)


class _Printer:
    """A search for remedies can be long, so the cause and each remedy are printed when known."""

    def __init__(self, agent: str | None) -> None:
        self._agent = agent
        self._printed: set[str] | None = None

    def print_news(self, found: Explanation, order: tuple[Turn, ...]) -> None:
        if self._printed is None:
            self._printed = set()
            _print_cause(found)
            if self._agent:
                _print_agent(found, self._agent, order)
        for remedy in found.remedies:
            if remedy.change not in self._printed:
                self._printed.add(remedy.change)
                say(f"Proven: {remedy.change}")


def _ask(scenario: Scenario, framework: str, tasks: dict[str, Any]) -> tuple[Scenario, str]:
    if "framework" in tasks or "scenario" in tasks:
        raise click.UsageError("--with takes the fields of a task, such as gang or max_per.")
    try:
        return with_more_tasks(scenario, framework, **tasks)
    except InputError as error:
        problems = (p._replace(field=_option_for(p.field)) for p in error.problems)
        raise InputError(*problems) from None


def _option_for(field: str | None) -> str | None:
    if field in (None, "framework"):
        return None
    return OPTION_FOR_FIELD.get(field or "", f"--with {field}")


def _print_next_step(chosen: int, before: Path | None, after: Path) -> None:
    advice = "It has your other changes too: add --baseline FILE for a scenario to compare it with."
    if before:
        advice = f"Next: offerscope compare {shlex.join([str(before), str(after)])}"
    say(f"Wrote {after}, with remedy {chosen}. {advice}")


def _print_cause(found: Explanation) -> None:
    say(found.sentence)
    for note in found.notes:
        say(f"Note: {note}")
    for caveat in found.doubts:
        check = f"To confirm it, see {caveat.confirm}."
        say(f"Conditional ({caveat.cause}): {caveat.assumption} {check}")
    say()
    if found.agents:
        rows = [
            (cause, count, "\n".join(one.text for one in found.culprits if one.cause == cause))
            for cause, count in found.agents.items()
        ]
        print_table(["cause", "agents", "culprit"], rows, f"Agents in round {found.round:,}")
    if found.idle:
        idle = [
            (part.cause, amount(part.resource, round(part.amount * 1000))) for part in found.idle
        ]
        print_table(["cause", "idle>"], idle, "Idle capacity")
        if any(part.scattered for part in found.idle):
            say(f"{idle_sentence(found.idle, found.mode)}\n")


def _print_agent(found: Explanation, agent: str, order: tuple[Turn, ...]) -> None:
    for verdict in found.verdicts:
        if verdict.agent == agent:
            say(f"{agent} ({verdict.cause}): {verdict.detail}\n")
    if found.mode == "direct":
        return
    rows = [
        (one.stage, one.place, one.framework, one.role, one.role_share, one.share, one.offer)
        for one in order
    ]
    columns = ["stage", "place", "framework", "role", "role's share", "own share", "offered"]
    print_table(columns, rows, f"Offer order on {agent}")


def _print_other_waits(scenario: Scenario, framework: str) -> None:
    recording = Recording.of(simulate(scenario, record=True).chunks)
    if scenario.is_direct:
        for each in longest_waits(recording, framework):
            options = shlex.join(["--framework", each.framework, "--job", str(each.job)])
            waited = f"Job {each.job:,} of {each.framework} waited {duration(each.wait)}."
            say(f"{waited} Ask with {options} --round {each.round}")
        return
    for finding in find_findings(recording):
        if finding.kind == "starved" and finding.framework:
            options = shlex.join(["--framework", finding.framework, "--round", str(finding.round)])
            say(f"{finding.text} Ask with {options}")


def _print_remedies(found: Explanation) -> None:
    is_direct = found.mode == "direct"
    if found.remedies:
        rows = [
            (
                place,
                f"{remedy.change} (conditional)" if remedy.conditional else remedy.change,
                remedy.launched,
                duration(remedy.job_wait) if is_direct else remedy.left_waiting,
                remedy.gain,
                remedy.cost,
            )
            for place, remedy in enumerate(found.remedies, 1)
        ]
        seeds = max(remedy.seeds for remedy in found.remedies)
        over = f"on each of {seeds} seeds" if seeds > 1 else "over the whole run"
        figures = f"{found.launched:,} launched, {found.left_waiting:,} left waiting"
        if is_direct:
            figures = f"{found.launched:,} launched, and the job waits {duration(found.job_wait)}"
        waiting = "job waits>" if is_direct else "left waiting"
        columns = ["", "change", "launched", waiting, f"gain {over}", "who loses"]
        say()
        print_table(columns, rows, f"Proven remedies, best first (without any: {figures})")
    else:
        say(f"Nothing that was tried is proven to help {found.framework}.")
    if found.tried:
        reasons = {one.change: f". {one.reason}" for one in found.unproven}
        say("Tried, and not proven to help:")
        for change in found.tried:
            say(f"  - {change}{reasons.get(change, '')}")
