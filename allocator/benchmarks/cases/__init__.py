"""Five costs that Mesos paid, each rebuilt in small so that it can be measured and profiled."""

from allocator.benchmarks.cases import (
    copy_on_write,
    port_ranges,
    resource_arithmetic,
    role_tree_tracking,
    suppressed_frameworks,
)
from allocator.benchmarks.cases.running import StudyFindings, run_study
from allocator.benchmarks.cases.study import Study

__all__ = ["STUDIES", "Study", "StudyFindings", "run_study"]

STUDIES: dict[str, Study] = {
    study.slug: study
    for study in (
        port_ranges.STUDY,
        suppressed_frameworks.STUDY,
        role_tree_tracking.STUDY,
        resource_arithmetic.STUDY,
        copy_on_write.STUDY,
    )
}
