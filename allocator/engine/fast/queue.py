"""The offer queue: the role tree cut down to those who can receive, in offer order."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fairness import Contender
from allocator.engine.fast.places import Branch, Leaf, LotteryBranch, Place
from allocator.engine.frameworks import Subscription
from allocator.engine.roles import Role
from allocator.resources import Bundle


class OfferQueue:
    """Invariant: a subscription has a place if it is eligible, and a role or stand-in if such a
    subscription is below it. So suppressed frameworks and idle subtrees cost a round nothing.

    Cost: O(depth) for each subscription in the journal.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._new_branch = LotteryBranch if cluster.sorter.drawn else Branch
        self.root = self._new_branch(cluster.roles.root)
        self.rank = cluster.sorter.ranker(cluster.share_basis)
        self.branches: dict[Contender, Branch] = {cluster.roles.root: self.root}
        self.leaves: dict[Subscription, Leaf] = {}
        # By top-level role: places whose marks last only while its quota stays as tight.
        self.held_back: defaultdict[Role, set[Place]] = defaultdict(set)
        self.limited: set[Role] = set()  # Top-level roles under which a search has met a limit.
        self._any_refused = False

    def catch_up(self) -> None:
        journal = self._cluster.journal
        for subscription in journal.moved:
            self._move(subscription)
        self._clear_skips(filter(None, map(self.leaves.get, journal.opened)))
        if self._any_refused:
            self._forget_refusals(journal.unfiltered.union(journal.opened))
        if journal.rescaled:
            self.rank = self._cluster.sorter.ranker(self._cluster.share_basis)
            for branch in self.branches.values():
                branch.rescale()
        else:
            self._rerank({subscription.role for subscription in journal.moved})

    def front(self) -> Leaf:
        """The very first framework in offer order."""
        place: Any = self.root.end
        while place.subscription is None:
            place = (place.ready or place.reorder(self.rank))[0][3].end
        return place  # type: ignore[no-any-return]

    def move_back(self, served: Iterable[Place]) -> None:
        """Re-rank those that were served from an agent."""
        rank = self.rank
        for place in served:
            parent: Branch = place.parent  # type: ignore[assignment]  # The root is never served.
            if (keys := parent.ready) is not None:
                del keys[0 if keys[0] is place.key else bisect_left(keys, place.key)]
                place.key = key = rank(place.contender, place)
                insort(keys, key)
            elif parent.end is parent:
                parent.move_back(place, rank)

    def move_front_back(self, place: Place) -> None:
        """`move_back` for the front, which was first at each level and is often last now."""
        rank = self.rank
        while (parent := place.parent) is not None:
            if (keys := parent.ready) is not None:
                del keys[0]
                place.key = key = rank(place.contender, place)
                if keys[-1] < key:
                    keys.append(key)
                else:
                    insort(keys, key)
            elif parent.end is parent:
                parent.move_back(place, rank)
            place = parent

    def note_refusal(self, branch: Branch, agent: Agent, usable: Bundle) -> None:
        if branch.refused is None:
            branch.refused, self._any_refused = {}, True
        branch.refused[agent] = usable

    def _forget_refusals(self, subscriptions: Iterable[Subscription]) -> None:
        for leaf in filter(None, map(self.leaves.get, subscriptions)):
            place: Place = leaf
            while parent := place.parent:
                parent.refused, place = None, parent

    def loosen(self, tops: set[Role]) -> None:
        """Clear the marks that quota caused under these top-level roles, since it has changed."""
        self.limited -= tops
        self._clear_skips(place for top in tops for place in self.held_back.pop(top, ()))

    def _clear_skips(self, places: Iterable[Place]) -> None:
        cleared = set()
        for place in places:
            place.skip_mask = 0
            above = place.parent
            while above and above not in cleared:
                cleared.add(above)
                above.skip_mask = 0
                above.shortlists.clear()
                above = above.parent

    def forget_agent_classes(self) -> None:
        self.held_back.clear()
        for leaf in self.leaves.values():
            leaf.skip_mask = 0
        for branch in self.branches.values():
            branch.skip_mask = 0
            branch.shortlists.clear()

    def leading_to(self, roles: Iterable[str]) -> dict[Branch, set[Place]]:
        """For each branch, the children that are one of these roles or an ancestor of one."""
        leading: dict[Branch, set[Place]] = {}
        for path in roles:
            for role in self._cluster.roles[path].lineage:
                branch = self.branches.get(role)
                if branch and branch.parent:
                    leading.setdefault(branch.parent, set()).add(branch)
        return leading

    def _move(self, subscription: Subscription) -> None:
        leaf = self.leaves.get(subscription)
        if leaf and leaf.parent:
            if subscription.eligible and leaf.parent.contender is subscription.lineage[1]:
                leaf.parent.outdate(leaf)
                return
            del self.leaves[subscription]
            self._detach(leaf, subscription.role.top)
        if subscription.eligible:
            leaf = self.leaves[subscription] = Leaf(subscription)
            self._attach(leaf, subscription.lineage[1:])
            leaf.trace_lineage()

    def _attach(self, place: Place, above: Iterable[Contender]) -> None:
        for contender in above:
            if contender in self.branches:
                self.branches[contender].adopt(place)
                return
            branch = self.branches[contender] = self._new_branch(contender)
            branch.adopt(place)
            place = branch

    def _detach(self, place: Place, top: Role) -> None:
        while parent := place.parent:
            parent.disown(place)
            if top in self.held_back:
                self.held_back[top].discard(place)
            if parent.children or parent is self.root:
                return
            del self.branches[parent.contender]
            place = parent

    def _rerank(self, roles: set[Role]) -> None:
        contenders = {above for role in roles for above in (role.stand_in, *role.lineage) if above}
        for branch in filter(None, map(self.branches.get, contenders)):
            if branch.parent:
                branch.parent.outdate(branch)
