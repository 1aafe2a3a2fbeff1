"""Tells which of a scenario's frameworks is which of those in a log."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from allocator.importers.master.evidence import MeasuredFramework
from allocator.scenario.frameworks import FrameworkGroup


def match_frameworks(
    groups: Sequence[FrameworkGroup],
    measured: Sequence[MeasuredFramework],
    names_by_id: Mapping[str, str],
) -> dict[str, MeasuredFramework]:
    """By each group's name. A dump of the same import has ids, and a stored scenario only names.

    An import tells frameworks of one name apart by the end of their ids: `spark` has the lowest
    id, and the next is `spark@0007`. A group of copies goes by the one in the middle, by offers.
    """
    matched = {names_by_id[each.id]: each for each in measured if each.id in names_by_id}
    copies_of = {group.name: group.count for group in groups}
    by_name: defaultdict[str, list[MeasuredFramework]] = defaultdict(list)
    for each in measured:
        if each.id in names_by_id:
            continue
        name = each.name or "unnamed"
        stem, _, number = name.rpartition("-")
        if (with_id := f"{name}@{each.id.rpartition('-')[2][:40]}") in copies_of:
            by_name[with_id].append(each)
        elif name not in copies_of and number.isdecimal() and copies_of.get(stem, 1) > 1:
            by_name[stem].append(each)
        else:
            by_name[name if name in copies_of else each.id].append(each)
    for name, count in copies_of.items():
        if name in matched or not (found := by_name.get(name)):
            continue
        if count > 1:
            matched[name] = sorted(found, key=lambda each: each.offers)[len(found) // 2]
        else:
            matched[name] = min(found, key=lambda each: (each.removed, each.id))
    return matched
