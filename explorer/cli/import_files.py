"""`offerscope import`: make a scenario from dumps and traces."""

import shlex
from pathlib import Path
from typing import Any

import click

from allocator.engine.collector import relax_garbage_collector
from allocator.files import content_of
from allocator.importers import Imported, import_files
from allocator.importers.options import CHOICES
from allocator.scenario import Scenario
from allocator.scenario.phrases import MEASURED_IN_MEGABYTES, plural
from explorer.cli.master_report import print_master
from explorer.cli.options import OUTPUT, json_option
from explorer.cli.saving import check_outputs, write
from explorer.cli.terminal import print_json, print_table, progress_bar, say, warn

FRAMEWORKS_SHOWN = 20


def one_of(option: str) -> click.Choice[str]:
    return click.Choice(CHOICES[option], case_sensitive=False)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="SCENARIO",
    type=OUTPUT,
    help="Write the scenario here, replacing any file of that name.",
)
@click.option(
    "--mode",
    type=one_of("mode"),
    help="How jobs meet resources. A trace is direct, and a Mesos dump uses offers.",
)
@click.option("--interval", metavar="TIME", help="Use offers, with rounds this far apart: 30s, 5m.")
@click.option("--from", "start", metavar="TIME", help="Start this far into a trace, such as 7d.")
@click.option("--until", metavar="TIME", help="Stop this far into a trace.")
@click.option(
    "--estimates",
    type=one_of("estimates"),
    help="For backfilling: the times that jobs requested, or their true run times.",
)
@click.option(
    "--qos",
    type=one_of("qos"),
    help="Whether QoS classes, such as LS and BE, are only roles or also priorities.",
)
@json_option
def command(files: tuple[str, ...], output: Path | None, as_json: bool, **options: Any) -> None:
    """Make a scenario from Mesos dumps or workload traces, or read a master's log.

    Each file is recognised by its content, and may be gzipped. What was assumed is listed.
    A master's log or /metrics/snapshot says why it is slow. With a dump, it also replaces
    assumptions about the frameworks by measurements.

    \b
    Examples:
      offerscope import state.json roles.json -o cluster.yaml
      offerscope import cluster.yaml quota.json -o cluster.yaml
      offerscope import state.json mesos-master.log* metrics.json -o cluster.yaml
      offerscope import log.swf.gz --estimates exact -o log.yaml
      offerscope import nodes.csv pods.csv --from 120d --until 121d -o day.yaml
    """
    relax_garbage_collector()
    check_outputs(output)
    contents = [(name, content_of(name)) for name in files]
    with progress_bar("Reading") as progress:
        imported = import_files(contents, progress=progress, **options)
    if output:
        write(imported.text, output)
    if as_json:
        print_json(imported.report.as_json())
    else:
        _describe(imported)
    for warning in imported.report.warnings:
        warn(f"warning: {warning}")
    if as_json:
        return
    if imported.report.is_of_master_alone:
        wrote = f"Wrote {output}, with the frameworks and no agents. " if output else ""
        say(f"{wrote}To try changes, import these files together with the master's /state.")
    elif output:
        say(f"Wrote {output}. Next: {_next_command(imported.scenario, output)}")
    else:
        say("Save it with -o FILE.")


def _next_command(scenario: Scenario, output: Path) -> str:
    """Nothing waits in a dump, so just running it would show nothing."""
    if scenario.assumed("demand") and scenario.frameworks:
        question = "--framework NAME --launch 20 --size 'cpus:1;mem:512'"
        return f"offerscope explain {shlex.quote(str(output))} {question}"
    return f"offerscope run {shlex.quote(str(output))}"


def _describe(imported: Imported) -> None:
    report = imported.report
    figures = report.figures
    for name, kind in report.files:
        say(f"Read {name}: {kind}")
    if report.master:
        print_master(report.master)
    if report.is_of_master_alone:
        return
    direct = figures["mode"] == "direct"
    nouns = ("agents", "frameworks", "tasks", "jobs" if direct else "rounds")
    counts = ", ".join(f"{noun}: {figures[noun]:,}" for noun in nouns).capitalize()
    say(f"{counts}, scheduled directly" if direct else f"{counts}, one every {figures['interval']}")
    _print_resources(figures)
    _print_roles(figures["roles"])
    _print_frameworks(imported.scenario)
    for assumption in imported.scenario.assumptions:
        other = assumption.alternative
        offer = f" {other.label} with --{other.option}." if other and other.option else ""
        say(f"Assumed: {assumption.text}{offer}")


def _print_resources(figures: dict[str, Any]) -> None:
    load = figures.get("peak_load")
    rows = []
    for name, total in figures["total"].items():
        if total:
            label = f"{name} (MB)" if name in MEASURED_IN_MEGABYTES else name
            held = [figures[side].get(name, 0) for side in ("allocated", "offered")]
            peak = [f"{load.get(name, 0):.1%}"] if load else []
            rows.append([label, total, *held, *peak])
    columns = ["Resource", "Total", "Allocated", "Offered"]
    if rows:
        print_table([*columns, "Peak load>"] if load else columns, rows)


def _print_roles(roles: dict[str, Any]) -> None:
    rows = [
        [path, role["weight"], _quota(role["guarantees"]), _quota(role["limits"])]
        for path, role in roles.items()
    ]
    if rows:
        print_table(["Role", "Weight", "Guarantees", "Limits"], rows)


def _print_frameworks(scenario: Scenario) -> None:
    rows = [
        [
            group.name if group.active else f"{group.name} (inactive)",
            ", ".join(group.roles),
            sum(each.count for each in group.running) + sum(each.count for each in group.tasks),
        ]
        for group in scenario.frameworks[:FRAMEWORKS_SHOWN]
    ]
    if rows:
        print_table(["Framework", "Roles", "Tasks"], rows)
    if rest := len(scenario.frameworks) - len(rows):
        say(f"... and {plural(rest, 'more framework')}.\n")


def _quota(quota: dict[str, float]) -> str | None:
    return ";".join(f"{name}:{amount:.15g}" for name, amount in quota.items()) or None
