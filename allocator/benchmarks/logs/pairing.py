"""Finds the same step in each series of a log. Like is paired with like, or with nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from allocator.benchmarks.logs.context import COUNT
from allocator.benchmarks.logs.measurements import Measurement

# What a log states about a step's circumstances, such as {"agent": "3000", "sorter": "drf"}.
Facts = dict[str, str]
Step = dict[int, Measurement]  # by the number of the series

_OFFER_COUNT = re.compile(r"(?<=^made )\S+ \S+")
_COUNTED = re.compile(rf"({COUNT}) ((?:running |completed )?[a-z/'-]+?)s?(?![a-z/'-])")
_NAMED = {
    "sorter": re.compile(r"(\w+) sorter"),
    "run": re.compile(r"^((?:non)?quota(?= run)|baseline|benchmark(?=:))"),
    "size": re.compile(r"size: (\d+)"),
}


def pair_steps(series: list[list[Measurement]]) -> list[Step]:
    """Steps pair if they agree on every fact that all the series state.

    One that a series leaves out is passed over, unless it is what tells two steps of another apart.
    """
    described = [list(zip(each, _facts_of(each), strict=True)) for each in series]
    stated = [{name for _, facts in each for name in facts} for each in described]
    common = sorted(set.intersection(*stated) - {"operands"})
    alike: dict[object, dict[int, list[tuple[Measurement, Facts]]]] = defaultdict(dict)
    for index, each in enumerate(described):
        for measurement, facts in each:
            key = (_plain(_OFFER_COUNT.sub("", measurement.label.lower())), *map(facts.get, common))
            alike[key].setdefault(index, []).append((measurement, facts))
    steps = [step for group in alike.values() for step in _in_order(group)]
    places = {id(m): place for place, m in enumerate(m for each in series for m in each)}
    return sorted(steps, key=lambda step: places[id(step[min(step)])])


def _in_order(group: dict[int, list[tuple[Measurement, Facts]]]) -> Iterator[Step]:
    """Pairs the first with the first. If that might be a guess, all their facts must agree."""
    is_guess = len({len(each) for each in group.values()}) > 1 and any(
        facts != each[0][1] for each in group.values() for _, facts in each
    )
    rows: dict[object, dict[int, list[Measurement]]] = defaultdict(dict)
    for index, each in group.items():
        for measurement, facts in each:
            rows[is_guess and frozenset(facts.items())].setdefault(index, []).append(measurement)
    for row in rows.values():
        for turn in range(max(map(len, row.values()))):
            yield {index: each[turn] for index, each in row.items() if turn < len(each)}


def _facts_of(series: list[Measurement]) -> Iterator[Facts]:
    """Where no set-up line gives the size of the cluster, "Added 300 agents" does."""
    added: Facts = {}
    heading = None
    for each in series:
        if heading != (heading := (each.benchmark, each.section, each.setup)):
            added = {}
        facts = {"test": each.test.casefold(), "section": _plain(each.section)}
        if each.label.lower().startswith("added"):
            added |= _stated_in(each.label)
        else:
            facts |= added
        if each.label.endswith(" operations"):
            ranges = _stated_in(each.detail).get("sub-range", "")
            facts |= {"operands": each.detail, "sub-range": ranges}
        yield {name: value for name, value in (facts | _stated_in(each.setup)).items() if value}


@lru_cache(maxsize=256)
def _stated_in(text: str) -> Facts:
    """Facts and not sentences are compared, as the wording changed between versions of Mesos."""
    text = _plain(text)
    facts = {noun: count for count, noun in _COUNTED.findall(text)}
    return facts | {name: m[1] for name, pattern in _NAMED.items() if (m := pattern.search(text))}


def _plain(text: str) -> str:
    """Mesos 1.0 renamed slaves to agents."""
    return re.sub(r"(?<=\d),(?=\d{3})", "", text.casefold().replace("slave", "agent"))
