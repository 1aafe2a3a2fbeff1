"""Trying out changes to a mapping without making them."""

from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Overlay(dict[Key, Value]):
    """Holds only what was assigned to it. `[]` finds any other key in the mapping beneath."""

    __slots__ = ("_beneath",)

    def __init__(self, beneath: Mapping[Key, Value]) -> None:
        self._beneath = beneath

    def __missing__(self, key: Key) -> Value:
        return self._beneath[key]
