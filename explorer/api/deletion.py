"""Deleting, with a way to ask first what would go."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet
from django.db.models.deletion import Collector
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from explorer.database.disk_space import make_room, shrink_database
from explorer.database.faults import retry_after_conflicts

INNER_PARTS = {"jobs.Job", "runs.Chunk", "sweeps.SearchStep"}

Target = Model | QuerySet[Any]


class DeletionSerializer(serializers.Serializer[Any]):
    deletes = serializers.DictField(child=serializers.IntegerField())


class Cascade(Collector):
    """All that goes with the targets.

    Django defers the fields that a kind of job inherits, and then fetches them row by row.
    """

    def __init__(self, *targets: Target) -> None:
        super().__init__(using=DEFAULT_DB_ALIAS, origin=targets[0])
        for target in targets:
            self.collect([target] if isinstance(target, Model) else target)

    def lock_jobs(self) -> None:
        """Waits for those that are storing their results, and keeps the rest from doing so."""
        for model, instances in self.data.items():
            if model._meta.label == "jobs.Job":
                jobs = model._base_manager.filter(pk__in=[job.pk for job in instances])
                list(jobs.order_by("pk").select_for_update().values_list("pk"))

    def collect(self, objs: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(objs, QuerySet) and objs.query.deferred_loading[0]:
            parents = objs.model._meta.parents
            if inherited := [f.name for parent in parents for f in parent._meta.concrete_fields]:
                objs = objs.only(*inherited)
        super().collect(objs, *args, **kwargs)


def dependants(target: Target) -> dict[str, int]:
    """How many of each kind of thing would be deleted along with `target`, or with its rows."""
    collector = Cascade(target)
    doomed: dict[type[Model], set[object]] = defaultdict(set)
    for model, instances in collector.data.items():
        doomed[model].update(instance.pk for instance in instances if instance != target)
    for rows in collector.fast_deletes:
        if rows.model._meta.label not in INNER_PARTS:
            doomed[rows.model].update(rows.values_list("pk", flat=True))
    return {
        str(model._meta.verbose_name_plural): len(keys)
        for model, keys in doomed.items()
        if keys and model._meta.label not in INNER_PARTS and not model._meta.auto_created
    }


def delete_with_dependants(find_targets: Callable[[], Sequence[Target]]) -> None:
    """Deletes while workers and other requests may be adding to what goes.

    SQLite has one writer at a time. On PostgreSQL a job's row is locked first, as a worker locks
    it, and the deletion starts again if something was added all the same.
    """

    def delete() -> None:
        if connection.features.has_select_for_update:
            Cascade(*find_targets()).lock_jobs()
        Cascade(*find_targets()).delete()

    make_room()
    retry_after_conflicts(delete)
    shrink_database()


class DeletionMixin(GenericAPIView[Any]):
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Delete this, and all that `deletion/` lists. Jobs among them stop."""
        delete_with_dependants(lambda: [self.get_object()])
        return Response(status=204)

    @extend_schema(responses=DeletionSerializer)
    @action(detail=True)
    def deletion(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """What a DELETE would remove along with this."""
        return Response({"deletes": dependants(self.get_object())})
