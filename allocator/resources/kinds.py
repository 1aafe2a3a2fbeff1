"""What a resource is, apart from its amount."""

import re
from sys import intern
from threading import Lock
from typing import Any, Final, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

# Traits are plain bits, not an enum.Flag, because a round tests them for every grant.
RESERVED: Final = 1
REVOCABLE: Final = 2
SHARED: Final = 4
REFINED: Final = 8
COUNTABLE: Final = 16  # ranges and sets
SOURCED: Final = 32  # a disk that names its source or volume
NOT_PLAIN: Final = RESERVED | REVOCABLE | COUNTABLE

Preference: TypeAlias = tuple[bool, int, bool, int, str]

_TEXT_SYNTAX = re.compile(r"[\s:;()]")


class Reservation(NamedTuple):
    """One entry of a reservation stack."""

    type: str  # STATIC or DYNAMIC
    role: str
    principal: str | None = None
    labels: tuple[tuple[str, str], ...] = ()


class DiskSource(NamedTuple):
    type: str  # PATH or MOUNT; storage providers also report BLOCK and RAW
    root: str | None = None
    id: str | None = None


class Identity(NamedTuple):
    name: str
    type: str
    reservations: tuple[Reservation, ...]
    source: DiskSource | None
    volume: str | None
    revocable: bool
    shared: bool
    size: int


class Kind:
    """The identity of a resource, with all that follows from it worked out once.

    Invariant: equal identities are the same object, so bundles hash and compare kinds by address
    and never look at a label. The table that ensures it holds kinds weakly.

    An indivisible kind includes its `size`, so a part of it is another kind, which no bundle with
    the whole contains. Its amount in a bundle is `size` times the number of copies.
    """

    __slots__ = (
        "__weakref__",
        "_preference",
        "group",
        "identity",
        "indivisible",
        "name",
        "plain",
        "refined",
        "reservations",
        "revocable",
        "role",
        "scalar",
        "shared",
        "size",
        "source",
        "text",
        "traits",
        "type",
        "volume",
    )

    _interned: "WeakValueDictionary[Identity, Kind]" = WeakValueDictionary()
    _interning = Lock()

    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self.name, self.type, self.reservations, self.source = identity[:4]
        self.volume, self.revocable, self.shared, self.size = identity[4:]
        self.role = self.reservations[-1].role if self.reservations else None
        self.scalar = self.type == "SCALAR"
        self.refined = len(self.reservations) > 1
        self.indivisible = self.volume is not None or (
            self.source is not None and self.source.type != "PATH"
        )
        self.traits = (
            RESERVED * bool(self.reservations)
            | REVOCABLE * self.revocable
            | SHARED * self.shared
            | REFINED * self.refined
            | COUNTABLE * (not self.scalar)
            | SOURCED * (self.source is not None or self.volume is not None)
        )
        self.plain = not self.traits & NOT_PLAIN
        # Kinds of one group count alike towards a big enough offer. Strings cache their hash.
        self.group = intern(f"{self.traits & ~SOURCED} {self.name}")
        self.text = self._as_text()
        self._preference: Preference | None = None

    @classmethod
    def of(
        cls,
        name: str,
        type: str = "SCALAR",
        reservations: tuple[Reservation, ...] = (),
        source: DiskSource | None = None,
        volume: str | None = None,
        revocable: bool = False,
        shared: bool = False,
        size: int = 0,
    ) -> "Kind":
        stack = tuple(step._replace(labels=tuple(sorted(step.labels))) for step in reservations)
        identity = Identity(name, type, stack, source, volume, revocable, shared, size)
        with cls._interning:
            kind = cls._interned.get(identity)
            if kind is None:
                kind = cls._interned[identity] = cls(identity)
        return kind

    def replace(self, **changes: Any) -> "Kind":
        """The kind that differs from this one in the named parts."""
        return Kind.of(*self.identity._replace(**changes))

    def usable_by(self, role: str) -> bool:
        """Whether this is unreserved, or reserved to `role` or one of its ancestors."""
        return self.role is None or role == self.role or role.startswith(self.role + "/")

    def preference(self) -> Preference:
        """A task takes the lowest first: firm before revocable, narrowly reserved before
        unreserved, and then the least waste of disks."""
        if self._preference is None:
            narrowness, text = len(self.role or ""), self.text or repr(self.identity)
            self._preference = self.revocable, -narrowness, self.indivisible, self.size, text
        return self._preference

    def _as_text(self) -> str | None:
        """`cpus` or `cpus(eng)`, unless Mesos resource text cannot say what this is."""
        if self.traits & (REVOCABLE | SOURCED) or _TEXT_SYNTAX.search(self.name):
            return None
        if self.role is None:
            return self.name
        static = self.reservations == (Reservation("STATIC", self.role),)
        return (
            f"{self.name}({self.role})" if static and not _TEXT_SYNTAX.search(self.role) else None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Kind.of, tuple(self.identity)

    def __str__(self) -> str:
        notes = [self.role, self.source and self.source.type, self.volume]
        notes += ["revocable" * self.revocable, "shared" * self.shared]
        return f"{self.name}({', '.join(filter(None, notes))})" if any(notes) else self.name

    def __repr__(self) -> str:
        return f"Kind({self})"
