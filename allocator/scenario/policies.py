"""The plug-ins on which a scenario's results depend."""

from collections.abc import Mapping
from typing import Any

from allocator.engine.plugins import PLUGINS
from allocator.scenario.model import Scenario


def plugin_digests(scenario: Scenario, changes: Mapping[str, Any] | None = None) -> dict[str, str]:
    """A digest of the source of each loaded plug-in that the scenario names, by its label.

    One that `changes` so much as mention counts too: applying them to find out would be slow.
    """
    named = {("sorter", scenario.allocator.sorter), ("placement", scenario.allocator.placement)}
    named.update(("placement", group.behavior.placement) for group in scenario.frameworks)
    mentioned = repr(list(changes.values())).lower() if changes else ""
    return {
        label: plugin.digest
        for label, plugin in sorted(PLUGINS.items())
        if (plugin.kind, plugin.name) in named or plugin.name in mentioned
    }
