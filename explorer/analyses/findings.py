"""A stored run's findings, each with the address that shows it."""

from dataclasses import asdict
from datetime import datetime
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from allocator.analysis import find_findings
from explorer.runs.models import Run


def run_findings(run: Run) -> list[dict[str, Any]]:
    return _kept_findings(run, run.finished)


@lru_cache(maxsize=16)
def _kept_findings(run: Run, finished: datetime | None) -> list[dict[str, Any]]:
    """A finished run never changes. `finished` tells apart two runs that have had one id."""
    findings = [asdict(finding) for finding in find_findings(run.recording)]
    return [finding | {"url": tab_address(run, finding)} for finding in findings]


def tab_address(run: Run, place: dict[str, Any]) -> str:
    query = {key: place[key] for key in ("tab", "round", "framework", "role") if place.get(key)}
    query |= {"why_job": place["job"]} if place.get("job") and place["tab"] == "why" else {}
    return f"/runs/{run.pk}/?{urlencode(query)}"
