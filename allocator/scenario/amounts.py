"""Resources and quota in a scenario: Mesos text, a map with units, or a list of parts."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, TypeAdapter

from allocator.errors import InputError
from allocator.resources import (
    Amount,
    Bundle,
    DiskSource,
    Kind,
    Reservation,
    dump_resources,
    format_quantities,
    parse_limits,
    parse_quantities,
    parse_resources,
)
from allocator.resources.kinds import RESERVED, REVOCABLE, SOURCED
from allocator.scenario.fields import AnyCase, Many, Name, RolePath, Section, mesos_value

MEGABYTES = {"": 2**-20, "k": 2**-10, "m": 1, "g": 2**10, "t": 2**20, "p": 2**30}
SIZE_WITH_UNIT = re.compile(
    r"(?<![^;\s])((?:mem|disk)\s*(?:\([^();]*\))?\s*:\s*)(\d{1,18}(?:\.\d*)?)\s*"
    r"(?:([kmgtp])i?b?|b)\s*(?=;|$)",
    re.IGNORECASE,
)
MESOS_KEYS = {"name", "type", "scalar", "ranges", "set", "role", "reservation", "reservations"}
MESOS_KEYS |= {"disk", "revocable", "shared", "allocation_info", "provider_id"}


class Stated(dict[str, int]):
    """Amounts that are already in thousandths, unlike those of any other map in a scenario."""


def as_text(value: object) -> str:
    """Mesos text in megabytes, from text or a map, either of which may have units."""
    if isinstance(value, Mapping):
        for name, amount in value.items():
            if amount is None or ";" in f"{name}{amount}":
                raise InputError(
                    f'"{str(name)[:40]}" needs one amount, as in {{cpus: 2, mem: 4GB}}.'
                )
        value = ";".join(f"{name}:{mesos_value(amount)}" for name, amount in value.items())
    if not isinstance(value, str):
        raise InputError('must be text such as "cpus:2;mem:512", or a map such as {mem: 4GB}.')
    return SIZE_WITH_UNIT.sub(
        lambda size: f"{size[1]}{float(size[2]) * MEGABYTES[(size[3] or '').lower()]}", value
    )


@lru_cache(maxsize=8192)
def bundle_from(text: str) -> Bundle:
    """Cached, so that the many tasks and agents of one size share a bundle."""
    return parse_resources(as_text(text))


def quota_reader(parse: Callable[[str], dict[str, int]]) -> PlainValidator:
    return PlainValidator(
        lambda value: value if isinstance(value, Stated) else Stated(parse(as_text(value))),
        json_schema_input_type=str | dict[str, float | str],
    )


class ReservedTo(Section):
    role: RolePath
    type: AnyCase[Literal["static", "dynamic"]] = "dynamic"
    principal: Name | None = None
    labels: dict[Name, str] = Field(default_factory=dict)

    def reservation(self) -> Reservation:
        if self.role == "*":
            raise InputError('nothing can be reserved to "*".')
        return Reservation(self.type.upper(), self.role, self.principal, tuple(self.labels.items()))


class Part(Section):
    """Resources that share an identity which Mesos text cannot say."""

    amounts: Annotated[
        Bundle, PlainValidator(lambda v: bundle_from(as_text(v)), str | dict[str, Any])
    ]
    reservations: Many[ReservedTo] = Field(default_factory=list)
    """More than one makes a refined reservation."""
    source: AnyCase[Literal["path", "mount"]] | None = None
    root: Name | None = None
    volume: Name | None = None
    """The id of a persistent volume."""
    shared: bool = False
    revocable: bool = False

    def resources(self) -> Iterator[tuple[Kind, Amount]]:
        if self.root and not self.source:
            raise InputError("a root needs a source: path or mount.")
        source = DiskSource(self.source.upper(), self.root) if self.source else None
        added = tuple(step.reservation() for step in self.reservations)
        for kind, amount in self.amounts.items():
            stack = kind.reservations + added
            if (source or self.volume) and (kind.name, kind.type) != ("disk", "SCALAR"):
                raise InputError(f"only disk can have a source or be a volume, not {kind.name}.")
            if self.shared and not (self.volume and stack and not self.revocable):
                raise InputError("only a reserved volume that is not revocable can be shared.")
            identity = (stack, source, self.volume, self.revocable, self.shared)
            yield Kind.of(kind.name, kind.type, *identity), amount


def read_resources(value: object) -> Bundle:
    if isinstance(value, Bundle):
        return value
    if isinstance(value, list):
        return Bundle.of(resource for item in value for resource in read_item(item).items())
    return bundle_from(value if isinstance(value, str) else as_text(value))


def read_item(item: object) -> Bundle:
    if not isinstance(item, dict):
        return bundle_from(as_text(item))
    if "name" in item:
        return read_mesos_object(item)
    if "amounts" in item or not Part.model_fields.keys().isdisjoint(item):
        return Bundle.of(Part.model_validate(item).resources())
    return bundle_from(as_text(item))


def read_mesos_object(item: dict[str, Any]) -> Bundle:
    """A Mesos `Resource`, in which our YAML reader has left numbers and flags as text."""
    if unknown := sorted(map(str, item.keys() - MESOS_KEYS)):
        raise InputError(f'a Mesos Resource object has no "{unknown[0]}".')
    resource = dict(item)
    for flag in ("revocable", "shared"):  # Mesos marks these by an object's mere presence.
        if isinstance(written := item.get(flag), str | bool) and not read_flag(written):
            del resource[flag]
    if isinstance(scalar := resource.get("scalar"), dict) and isinstance(scalar.get("value"), str):
        thousandths = parse_limits(f"{item['name']}:{scalar['value']}")
        resource["scalar"] = {"value": sum(thousandths.values()) / 1000}
    return parse_resources([resource])


def read_flag(written: str | bool) -> bool:
    return TypeAdapter(bool).validate_python(written)


def write_resources(bundle: Bundle) -> Any:
    """Text where that says it all; otherwise a list, with one part for each identity."""
    if all(kind.text and kind.type != "SET" for kind, _ in bundle.items()):
        return str(bundle)
    groups: dict[object, dict[Kind, Amount]] = {}
    for kind, amount in bundle.items():
        groups.setdefault(None if kind.text else kind.identity[2:], {})[kind] = amount
    parts = [part for group in groups.values() for part in write_parts(Bundle(group))]
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else sorted(parts, key=str)


def write_parts(alike: Bundle) -> list[Any]:
    kind, amount = next(iter(alike.items()))
    amounts = dump_resources(alike if kind.text else bare(alike))
    if isinstance(amounts, list) or not (kind.text or fits_a_part(alike)):
        return list(dump_resources(alike))
    if kind.text:
        return [amounts]
    part = {
        "amounts": f"disk:{kind.size / 1000:.15g}" if kind.indivisible else amounts,
        "reservations": [write_reservation(step) for step in kind.reservations],
        "source": kind.source and kind.source.type.lower(),
        "root": kind.source and kind.source.root,
        "volume": kind.volume,
        "shared": kind.shared,
        "revocable": kind.revocable,
    }
    copies = amount // kind.size if kind.indivisible else 1
    return [{key: value for key, value in part.items() if value}] * copies


def fits_a_part(alike: Bundle) -> bool:
    """A few rare identities can only be written as Mesos `Resource` objects."""
    return all(
        all(len(dict(step.labels)) == len(step.labels) for step in kind.reservations)
        and (kind.name == "disk" or not (kind.source or kind.volume))
        and (not kind.source or (kind.source.type in ("PATH", "MOUNT") and not kind.source.id))
        for kind, _ in alike.items()
    )


def write_reservation(step: Reservation) -> dict[str, Any]:
    written = {
        "role": step.role,
        "type": "static" if step.type == "STATIC" else None,
        "principal": step.principal,
        "labels": dict(step.labels),
    }
    return {key: value for key, value in written.items() if value}


def bare(bundle: Bundle) -> Bundle:
    """The same amounts, with no reservation, volume or other identity."""
    if not bundle.traits & (RESERVED | REVOCABLE | SOURCED):
        return bundle
    return Bundle.of((bare_kind(kind.name, kind.type), amount) for kind, amount in bundle.items())


bare_kind = lru_cache(maxsize=1024)(Kind.of)


def only_amounts(bundle: Bundle) -> Bundle:
    if not bundle:
        raise InputError('asks for nothing. Give amounts, such as "cpus:1;mem:512".')
    if bare(bundle) is not bundle:
        raise InputError(f'must be amounts alone, without roles or volumes: "{bare(bundle)}".')
    return bundle


Resources = Annotated[
    Bundle,
    PlainValidator(read_resources, str | dict[str, Any] | list[str | Part | dict[str, Any]]),
    PlainSerializer(write_resources),
]
TaskResources = Annotated[Resources, AfterValidator(only_amounts)]
Amounts = Annotated[Stated, quota_reader(parse_quantities), PlainSerializer(format_quantities)]
Limits = Annotated[Stated, quota_reader(parse_limits), PlainSerializer(format_quantities)]
