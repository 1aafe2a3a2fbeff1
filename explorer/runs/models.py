"""A run is a pure function of a revision, some changes to it, a seed, an engine and plug-ins."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import models
from django.db.models.functions import Length
from django.utils.functional import cached_property

from allocator.engine import Offer
from allocator.engine.plugins import changed_plugins
from allocator.scenario import Scenario, edit_scenario
from allocator.scenario.difference import changes_in_words
from allocator.scenario.paths import with_changes
from allocator.simulation import VERSION, Recording, digest
from allocator.simulation.digests import run_fingerprint
from explorer.api.errors import Conflict
from explorer.database.packing import PackedField
from explorer.jobs.models import Job, Status
from explorer.jobs.offloading import leave_web_process
from explorer.scenarios.models import Revision

# Compressed. Unpacked whole, so much takes some tens of megabytes and a tenth of a second.
SMALL_RECORDING_BYTES = 2**20


class Engine(models.TextChoices):
    FAST = "fast"
    LITERAL = "literal"


class Run(Job):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="runs")
    changes = PackedField(default=dict, help_text="Values by field path, on top of the revision.")
    note = models.TextField(blank=True, help_text="Its changes in words, if it tries a what-if.")
    kept_as = models.PositiveIntegerField(null=True, help_text="The revision made of its changes.")
    seed = models.BigIntegerField()
    engine = models.CharField(max_length=10, choices=Engine, default=Engine.FAST)
    profile = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=64, db_index=True, help_text="Equal in equal runs.")

    version = models.PositiveIntegerField(null=True, help_text="Of the simulator that ran it.")
    plugins = models.JSONField(default=dict, help_text="Digests of the source of those it used.")
    rounds = models.PositiveIntegerField(null=True)
    offers = models.PositiveBigIntegerField(null=True)
    summary = PackedField(null=True)

    @classmethod
    def of(
        cls,
        revision: Revision,
        seed: int | None = None,
        engine: str = "fast",
        changes: Mapping[str, Any] | None = None,
        **options: bool | str,
    ) -> "Run":
        """An unsaved run, for `submit`. The options are `profile`, `background` and `note`."""
        run = cls(revision=revision, engine=engine, changes=dict(changes or {}), **options)
        if seed is None:
            seed = run.load().seed if run.changes else revision.seed
        run.seed = seed
        run.fingerprint = run.fresh_fingerprint()
        return run

    def fresh_fingerprint(self) -> str:
        revision = self.revision
        return run_fingerprint(revision.digest, revision.load, self.changes, self.seed, self.engine)

    def get_absolute_url(self) -> str:
        return f"/runs/{self.pk}/"

    @property
    def changes_in_words(self) -> str:
        """What tells it from a plain run of its revision; empty if nothing does."""
        return self.note or changes_in_words(self.changes)

    def load(self) -> Scenario:
        if not Run.revision.is_cached(self):
            self.revision = Revision.objects.defer(*Revision.HEAVY).get(pk=self.revision_id)
        scenario = self.revision.load()
        if self.changes and self.plugins:
            # It was checked when it ran, and must open even if a plug-in has gone since.
            return Scenario.model_validate(with_changes(scenario, self.changes))
        return edit_scenario(scenario, self.changes) if self.changes else scenario

    def load_as_run(self) -> Scenario:
        """With the seed that this run had."""
        return edit_scenario(self.load(), {"seed": self.seed})

    @cached_property
    def recording(self) -> Recording:
        if self.status != Status.DONE:
            raise Conflict(f"Run {self.pk} is {self.status}, so it has no results.")
        self.leave_web_process_if_large()
        return Recording(self.read_chunks)

    @cached_property
    def detailed_recording(self) -> Recording:
        """One that has single jobs and agents: its own, or else that of its `Rerecording`."""
        if self.recording.has_agents:
            return self.recording
        if not self.rerecordings.filter(status=Status.DONE).exists():
            raise Conflict(
                f"Run {self.pk} was stored without its jobs and agents. "
                f"POST to runs/{self.pk}/rerecording/, and wait until that job is done."
            )

        def read(names: Sequence[str]) -> dict[str, bytes]:
            chunks = self.read_chunks([Rerecording.PREFIX + name for name in names])
            return {name.removeprefix(Rerecording.PREFIX): data for name, data in chunks.items()}

        return Recording(read)

    def leave_web_process_if_large(self, part: str = "") -> None:
        """Whatever is read from a run, its summary too, grows with its recording."""
        if recorded_bytes(self.pk, self.finished) > SMALL_RECORDING_BYTES:
            leave_web_process(f"{part} of run {self.pk}" if part else f"run {self.pk}")

    def read_chunks(self, names: Sequence[str]) -> dict[str, bytes]:
        chunks = self.chunks.filter(name__in=names).values_list("name", "data")
        return {name: bytes(data) for name, data in chunks}

    @property
    def outdated(self) -> bool:
        """Whether the simulator or a plug-in has changed since, so that a rerun may differ."""
        return self.version not in (None, VERSION) or bool(changed_plugins(self.plugins))

    def mismatch(self, round: int, offers: Sequence[Offer]) -> str | None:
        """What to tell the user if a rerun's offers in that round are not this run's."""
        if changed := changed_plugins(self.plugins):
            return (
                f"The {changed[0]} has changed since this run, so what is shown here may differ "
                "from the recording. Start a new run."
            )
        if digest(offers) == self.recording.cluster_at(round).digest:
            return None
        return (
            f"Running this again gives other offers in round {round:,} than it did then, so what "
            "is shown here may differ from the recording. Offerscope has changed since: "
            "start a new run."
        )


class Rerecording(Job):
    """Runs an older run again. The new recording's chunks are kept beside the run's own."""

    PREFIX = "again/"

    subject = models.ForeignKey(Run, models.CASCADE, related_name="rerecordings")
    differs = models.BooleanField(default=False, help_text="Whether it made other offers.")

    class Meta:
        verbose_name_plural = "reruns"


class Chunk(models.Model):
    """A part of a run's recording, which compresses its parts and marks their format itself."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="chunks")
    name = models.CharField(max_length=40)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_chunk_a_name")]


@lru_cache(maxsize=64)
def recorded_bytes(run: int, finished: datetime | None) -> int:
    """Playing asks for every frame, and a long run has thousands of chunks."""
    return Chunk.objects.filter(run=run).aggregate(size=models.Sum(Length("data")))["size"] or 0
