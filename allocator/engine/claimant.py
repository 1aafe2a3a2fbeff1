"""What a sorter sees of a role or a framework."""

from allocator.engine.fairness import Contender, ShareBasis, dominant_share


class Claimant:
    """A role, or a framework in one of its roles, as it stands now. It cannot be changed.

    A role's figures cover its subroles. Where a role has both subroles and frameworks, the
    frameworks compete with the subroles as one claimant, named like "eng/.", of weight 1.
    """

    __slots__ = ("_basis", "_contender", "_history")

    def __init__(self, contender: Contender, basis: ShareBasis, history: bool = False) -> None:
        self._contender = contender
        self._basis = basis
        self._history = history

    @property
    def name(self) -> str:
        """A role's whole path, or a framework's id."""
        return self._contender.path

    @property
    def weight(self) -> float:
        """A role's weight. That of a framework is 1."""
        return self._contender.weight

    @property
    def held(self) -> dict[str, float]:
        """What it is allocated or offered, in the scenario's units: {"cpus": 1.5, "mem": 512}."""
        return {name: amount / 1000 for name, amount in self._contender.held.quantities.items()}

    def share(self, resource: str) -> float:
        """The fraction of the cluster's total that it holds; 0 under `fairness_exclude`."""
        held = self._contender.held.quantities.get(resource, 0)
        return dominant_share({resource: held}, self._basis)

    @property
    def dominant_share(self) -> float:
        """The largest of its shares."""
        return dominant_share(self._contender.held.quantities, self._basis)

    @property
    def usage(self) -> float:
        """Its dominant share, averaged over the past with a weight that halves every `half_life`.

        Time before the run counts as holding nothing.
        """
        if not self._history:
            raise AttributeError("usage is kept only for a sorter that is given history=True")
        return self._contender.usage

    def __repr__(self) -> str:
        return f"Claimant({self.name!r}, weight={self.weight}, held={self.held})"
