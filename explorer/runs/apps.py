from django.apps import AppConfig

from allocator.engine.plugins import load_plugins


class RunsConfig(AppConfig):
    name = "explorer.runs"

    def ready(self) -> None:
        load_plugins()
