"""The valid remainder of a faulty document, so that its other errors are found in the same go."""

from typing import Any

from pydantic import ValidationError

from allocator.scenario.model import Scenario
from allocator.scenario.phrases import did_you_mean
from allocator.scenario.yaml_text import Location

ATTEMPTS = 6  # each removal can expose one more: a bad value, then the entry that needed it


class ErrorRecovery:
    """Takes out each wrong value, and remembers where the survivors of each list stood."""

    def __init__(self, document: dict[str, Any], error: ValidationError) -> None:
        self.scenario: Scenario | None = None
        self.unsure: set[str] = set()
        self._document = document
        self._positions: dict[Location, list[int]] = {}  # by the list's original location
        for _ in range(ATTEMPTS):
            wrong = {self._existing(each["loc"]) for each in error.errors(include_url=False)}
            # From the last entry backwards, so that a removal moves none that is still to come.
            for location in sorted(filter(None, wrong), key=sort_key, reverse=True):
                self._remove(location)
            self._document = {"agents": [], "frameworks": []} | self._document
            if "interval" in self.unsure:
                # At the default interval, a sound duration may seem to have too many rounds.
                self._document.pop("duration", None)
            try:
                self.scenario = Scenario.model_validate(self._document)
                return
            except ValidationError as remaining:
                error = remaining

    def original(self, location: Location) -> Location:
        """Where something in the recovered scenario stands in the whole document."""
        result: Location = ()
        for step in location:
            positions = self._positions.get(result)
            result += (positions[step] if positions and isinstance(step, int) else step,)
        return result

    def _existing(self, location: Location) -> Location:
        node: Any = self._document
        for length, step in enumerate(location):
            in_list = isinstance(node, list) and isinstance(step, int) and step < len(node)
            if not in_list and not (isinstance(node, dict) and step in node):
                self._mark_unsure(location)
                return location[:length]
            node = node[step]
            if step == "resources":
                return location[: length + 1]
        return location

    def _mark_unsure(self, location: Location) -> None:
        """A misspelt key puts in doubt whatever the right one would have said."""
        section = str(location[0])
        if section not in Scenario.model_fields:
            known = [*Scenario.model_fields, "interval"]
            self.unsure.update(s for s in known if resembles(section, s))
            if resembles(section, "allocator"):
                self.unsure.update(["quota_model", "interval"])
        key = location[2] if len(location) > 2 else None
        if (
            section not in ("agents", "frameworks")
            or key is None
            or resembles(key, "name", "count")
        ):
            self.unsure.add(section)
        if section == "frameworks" and resembles(key, "roles", "role_tree"):
            self.unsure.add("subscriptions")
        if section == "allocator":
            settings = ("quota_model", "interval", "mode")
            self.unsure.update(s for s in settings if resembles(location[-1], s, "allocator"))

    def _remove(self, location: Location) -> None:
        self._mark_unsure(location)
        parent = self._document = dict(self._document)
        for step in location[:-1]:
            parent[step] = parent = parent[step].copy()  # type: ignore[index]
        if isinstance(parent, list):
            place = self.original(location[:-1])
            del self._positions.setdefault(place, list(range(len(parent))))[location[-1]]
        del parent[location[-1]]  # type: ignore[arg-type]


def resembles(key: object, *keys: str) -> bool:
    return bool(did_you_mean(str(key), keys))


def sort_key(location: Location) -> list[tuple[int, str]]:
    return [(step, "") if isinstance(step, int) else (0, step) for step in location]
