"""When a role's jobs were evicted, and when others were evicted for them."""

from collections import Counter, defaultdict

from allocator.resources.lineage import lineage
from allocator.simulation import Recording


def evictions_of(recording: Recording, role: str) -> tuple[Counter[int], Counter[int]]:
    """By round: the jobs of a role and its subroles that were evicted, and those evicted for it."""
    suffered: Counter[int] = Counter()
    caused: Counter[int] = Counter()
    # An eviction names only a framework. The job that then started tells in which of its roles.
    unclaimed: defaultdict[tuple[str | None, float | None], int] = defaultdict(int)
    for each in recording.attempts():
        is_own = role in lineage(each.role)
        if is_own and (count := unclaimed.pop((each.framework, each.start), 0)):
            caused[recording.round_at(each.start or 0)] += count
        if each.fate == "evicted":
            unclaimed[each.evicted_by, each.stop] += each.count
            if is_own:
                suffered[recording.round_at(each.stop)] += each.count
    return suffered, caused
