"""What `offerscope run` prints for people."""

from allocator.analysis.recorded_waits import judge_waits
from allocator.analysis.round_cost import describe_costs
from allocator.durations import duration
from allocator.scenario.phrases import amounts, plural, work
from allocator.simulation import Outcome, Result
from explorer.cli.terminal import print_table, say

MOST_ROWS = 30
WAIT_COLUMNS = ["Median wait>", "95% wait>"]


def describe(name: str, result: Result) -> None:
    is_direct = result.mode == "direct"
    _describe_cluster(name, result)
    if result.round_costs:
        say(describe_costs(result.round_costs))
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


def _describe_cluster(name: str, result: Result) -> None:
    cluster, rounds = result.cluster, plural(result.rounds, "round")
    tasks = f"{plural(cluster.launched, 'task')} launched and {cluster.pending:,} still pending"
    if result.mode == "direct":
        jobs = plural(cluster.jobs or 0, "job")
        say(f"{name}: {jobs} scheduled directly in {rounds}, with {tasks}.")
    else:
        say(f"{name}: {tasks}, after {rounds} and {plural(result.offers, 'offer')}.")
    if cluster.utilisation:
        say(f"Mean utilisation: {_parts(cluster.utilisation)}.")
    if result.mode == "direct" and cluster.mean_wait is not None:
        waits = map(duration, (cluster.mean_wait, cluster.median_wait, cluster.p95_wait))
        say("Waits by job: mean {}, median {}, 95% {}.".format(*waits))
    if result.mode == "direct" and cluster.bounded_slowdown is not None:
        say(f"Bounded slowdown: {cluster.bounded_slowdown:,.2f}.")
    if cluster.restarts:
        say(
            f"Restarts: {cluster.restarts:,}, of which {cluster.evictions:,} by eviction. "
            f"Work lost: {work(cluster.lost_work or {})}."
        )
    if any((cluster.fragmentation or {}).values()):
        say(
            f"Free while a job had no space (fragmentation): {_parts(cluster.fragmentation or {})}."
        )
    if cluster.recorded:
        say(judge_waits(cluster.recorded))


def _parts(parts: dict[str, float]) -> str:
    return ", ".join(f"{name} {part:.1%}" for name, part in parts.items())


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
