from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models import ForeignKey

from explorer.database.disk_space import watch_writes
from explorer.database.lookups import ExactKey


class JobsConfig(AppConfig):
    name = "explorer.jobs"

    def ready(self) -> None:
        ForeignKey.register_lookup(ExactKey)
        connection_created.connect(watch_writes)
