"""What `offerscope profile` prints about a profile, or about two."""

from allocator.profiling import Stacks, function_costs, largest_changes
from allocator.profiling.costs import format_cost
from explorer.cli.terminal import print_json, print_table, say


def print_costs(stacks: Stacks, top: int, as_json: bool) -> None:
    costs = function_costs(stacks)[:top]
    if as_json:
        about = {key: getattr(stacks, key) for key in ("format", "event", "unit", "samples")}
        functions = [cost._asdict() for cost in costs]
        print_json({**about, "total": stacks.total, "notes": stacks.notes, "functions": functions})
        return
    facts = [stacks.format, stacks.event, format_cost(stacks.total, stacks.unit)]
    if stacks.samples and stacks.unit != "samples":
        facts.append(format_cost(stacks.samples, "samples"))
    say(", ".join(filter(None, facts)))
    share = ".2%" if stacks.format == "perf report" else ".1%"  # as the report states it
    rows = (
        [
            format_cost(own, stacks.unit),
            *(f"{x / stacks.total:{share}}" for x in (own, total)),
            name,
        ]
        for name, own, total in costs
    )
    print_table(["Self>", "Self %>", "Total %>", "Function"], rows)


def print_changes(before: Stacks, after: Stacks, normalise: bool, top: int, as_json: bool) -> None:
    changes = largest_changes(before, after, normalise)[:top]
    unit = "percent" if normalise else after.unit
    if as_json:
        print_json({"unit": unit, "changes": [change._asdict() for change in changes]})
        return
    totals = " to ".join(format_cost(each.total, each.unit) for each in (before, after))
    say(f"{after.event or 'The total'} went from {totals}")
    rows = (
        [
            ("+" if change.own_change > 0 else "") + format_cost(change.own_change, unit),
            format_cost(change.own_before, unit) if change.total_before else "new",
            format_cost(change.own_after, unit) if change.total_after else "gone",
            change.name,
        ]
        for change in changes
    )
    print_table(["Change in self>", "Before>", "After>", "Function"], rows)
