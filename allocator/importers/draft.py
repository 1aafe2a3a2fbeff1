"""A scenario while the importers are still putting it together."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from allocator.errors import Problem
from allocator.scenario.model import Assumption, Topic


@dataclass
class Draft:
    document: dict[str, Any]
    """The scenario's fields, as `from_document` takes them."""
    warnings: list[Problem] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    """What the report says beyond, or in place of, the scenario's own totals."""
    framework_names: dict[str, str] = field(default_factory=dict)
    """By the ids that the master knows them by."""

    def assume(self, topic: Topic, text: str, *fields: str, confirm: str = "") -> None:
        self.adopt(Assumption(topic=topic, text=text, fields=list(fields), confirm=confirm))

    def adopt(self, assumption: Assumption) -> None:
        """Once only, since files may be applied to a scenario again and again."""
        if assumption not in (known := self.document.get("assumptions", [])):
            self.document["assumptions"] = [*known, assumption]

    def settle(self, topic: Topic) -> None:
        """Drop the assumptions on a topic, now that a file has given the facts."""
        assumptions = self.document.get("assumptions", [])
        self.document["assumptions"] = [each for each in assumptions if each.topic != topic]

    def warn(self, message: str) -> None:
        self.warnings.append(Problem(message))

    def settings(self) -> dict[str, Any]:
        """The allocator's settings that have been stated so far."""
        settings = self.document.get("allocator", {})
        if isinstance(settings, BaseModel):
            return {name: getattr(settings, name) for name in settings.model_fields_set}
        return dict(settings)

    def configure(self, **settings: Any) -> None:
        self.document["allocator"] = self.settings() | settings
