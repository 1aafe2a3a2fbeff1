"""What matters in a finished run, in words. Read from its recording, so no rerun is needed."""

from allocator.analysis.findings.cluster import cluster_findings
from allocator.analysis.findings.episodes import episode_findings
from allocator.analysis.findings.finding import SEVERITIES, Finding
from allocator.analysis.findings.jobs import job_findings
from allocator.simulation import Recording

__all__ = ["Finding", "find_findings"]


def find_findings(recording: Recording) -> list[Finding]:
    """The run's findings. Kinds with a problem come first, and within a kind the worst."""
    kinds = [*job_findings(recording), *episode_findings(recording), *cluster_findings(recording)]
    kinds.sort(key=lambda kind: min((SEVERITIES.index(each.severity) for each in kind), default=0))
    return [finding for kind in kinds for finding in kind]
