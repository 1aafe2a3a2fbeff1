"""The Master page, as `offerscope import` prints it."""

from allocator.durations import duration
from allocator.importers.master import MasterEvidence
from allocator.importers.master.summary import framework_rows, summarise
from allocator.scenario.phrases import plural
from explorer.cli.terminal import print_table, say

FRAMEWORKS_SHOWN = 15


def print_master(evidence: MasterEvidence) -> None:
    summary = summarise(evidence)
    if log := summary.log:
        say(f"The log covers {duration(log.seconds)}, from {log.start} to {log.end}.")
    say(f"\n{summary.headline}\n")
    for finding in summary.findings:
        say(f"- {finding.text} {finding.advice}".rstrip())
    say()
    is_mixed = summary.full_round_seconds not in (None, summary.round_seconds)
    spreads = {
        plural(summary.rounds, "round") if summary.rounds else "Rounds": summary.round_seconds,
        "Those over all agents": summary.full_round_seconds if is_mixed else None,
        "Wait in the allocator's queue": summary.backlog_seconds,
    }
    if times := [
        [label, *map(duration, (spread.p50, spread.p95, spread.p99, spread.max))]
        for label, spread in spreads.items()
        if spread
    ]:
        print_table(["", "p50>", "p95>", "p99>", "Longest>"], times)
    print_frameworks(evidence)


def print_frameworks(evidence: MasterEvidence) -> None:
    rows = framework_rows(evidence)
    cells = [
        [
            *(row.framework, row.offers, row.declines, row.revives),
            *(duration(row.refuse_seconds), duration(row.hold_seconds), row.suppressed),
        ]
        for row in rows[:FRAMEWORKS_SHOWN]
    ]
    columns = ["Framework", "Offers", "Declines", "Revives", "Refusal>", "Hold>", "Suppressed"]
    if cells:
        print_table(columns, cells, "Frameworks, worst first")
    if rest := len(rows) - len(cells):
        say(f"... and {plural(rest, 'more framework')}, which --json lists.\n")
