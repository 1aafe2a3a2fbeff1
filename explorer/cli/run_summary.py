"""What `offerscope run` prints for people."""

from allocator.analysis.outcome_words import describe_outcome
from allocator.durations import duration
from allocator.scenario.phrases import amounts, work
from allocator.simulation import Outcome, Result
from explorer.cli.terminal import print_table, say

MOST_ROWS = 30
WAIT_COLUMNS = ["Median wait>", "95% wait>"]


def describe(name: str, result: Result) -> None:
    is_direct = result.mode == "direct"
    say(f"{name}: " + "\n".join(describe_outcome(result)))
    say()
    if is_direct:
        columns = ["Jobs", "Pending tasks", *WAIT_COLUMNS, "Slowdown>", "Restarts", "Mean share>"]
        cells = _job_cells
    else:
        columns, cells = ["Launched", "Pending", *WAIT_COLUMNS, "Mean share>"], _task_cells
    print_table(
        ["Framework", *columns, *([] if is_direct else ["Offers", "First offer>"])],
        [
            [name, *cells(each), *([] if is_direct else [each.offers, each.first_offer_round])]
            for name, each in _most_telling(result.frameworks)
        ],
    )
    print_table(
        ["Role", *columns, "Consumed at the end"],
        [
            [path, *cells(each), amounts(result.consumed[path])]
            for path, each in _most_telling(result.roles)
        ],
    )
    if lending := sorted(result.lending.items()):
        rows = [[path, *map(work, sides)] for path, sides in lending[:MOST_ROWS]]
        print_table(["Role", "Lent", "Borrowed"], rows)
    if max(len(result.frameworks), len(result.roles)) > MOST_ROWS:
        say(f"A table shows {MOST_ROWS}, first those with most tasks pending; --json lists all.")
    if result.cluster.pending:
        say("To see why a framework waits: offerscope explain SCENARIO --framework ID")


def _most_telling(outcomes: dict[str, Outcome]) -> list[tuple[str, Outcome]]:
    if len(outcomes) <= MOST_ROWS:
        return list(outcomes.items())
    return sorted(outcomes.items(), key=lambda row: (-row[1].pending, -row[1].launched))[:MOST_ROWS]


def _task_cells(outcome: Outcome) -> list[object]:
    waits = map(duration, (outcome.median_wait, outcome.p95_wait))
    return [outcome.launched, outcome.pending, *waits, f"{outcome.share:.1%}"]


def _job_cells(outcome: Outcome) -> list[object]:
    waits = map(duration, (outcome.median_wait, outcome.p95_wait))
    slowdown = outcome.bounded_slowdown and f"{outcome.bounded_slowdown:,.2f}"
    return [
        outcome.jobs,
        outcome.pending,
        *waits,
        slowdown,
        outcome.restarts,
        f"{outcome.share:.1%}",
    ]
