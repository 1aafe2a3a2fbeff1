"""Writing the calls made to an allocator as a trace that `replay` reads."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from typing import Any

from allocator.engine.allocator import Allocator, Declined
from allocator.engine.calls import CALLS, FIELDS, VERSION
from allocator.engine.config import Config


class TracingAllocator(Allocator):
    """An allocator that hands `write` each call that it carries out, as a JSON-ready object."""

    def __init__(
        self, config: Config, engine: str, write: Callable[[dict[str, Any]], object]
    ) -> None:
        super().__init__(config, engine)
        self._write = write
        # The agent order is always stated, since Mesos's own default is the other one.
        settings = _unless_default(config._asdict(), Config._field_defaults)
        self._record(
            "configure", {"version": VERSION, "agent_order": config.agent_order, **settings}
        )
        for call in CALLS.keys() - {"configure"}:
            setattr(self, call, self._traced(call, getattr(self, call)))

    def decline_rest(self, framework: str, refuse_seconds: float | None = None) -> Declined:
        """A trace has no such call."""
        declined = []
        for role, subscription in self._framework(framework).subscriptions.items():
            if offers := sorted((agent.id, what) for agent, what in subscription.offers.items()):
                declined.append((role, [what for _, what in offers]))
            for agent, what in offers:
                self.decline(framework, role, agent, what, refuse_seconds)
        return declined

    def _traced(self, call: str, method: Callable[..., Any]) -> Callable[..., Any]:
        defaults = {name: p.default for name, p in signature(method).parameters.items()}

        @wraps(method)
        def traced(*args: Any, **kwargs: Any) -> Any:
            result = method(*args, **kwargs)
            given = dict(zip(defaults, args, strict=False), **kwargs)
            self._record(call, _unless_default(given, defaults))
            return result

        return traced

    def _record(self, call: str, fields: Mapping[str, Any]) -> None:
        self._write({"call": call, **{name: FIELDS[name].write(v) for name, v in fields.items()}})


def _unless_default(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value != defaults[name]}
