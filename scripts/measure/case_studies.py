"""Runs each case study, and prints its effect and where its flamegraph changed most.

Usage: python scripts/measure/case_studies.py [STUDY...]
"""

import sys
from time import monotonic

from allocator.benchmarks.cases import STUDIES, run_study
from allocator.benchmarks.machine import benchmark_lock


def main(slugs: list[str]) -> None:
    for study in (STUDIES[slug] for slug in slugs or STUDIES):
        with benchmark_lock():
            start = monotonic()
            findings, _, _ = run_study(study)
        outcome = findings.outcomes[0]
        effect = outcome.verdicts[outcome.sizes.index(study.headline_size)]
        named = "the cause" if findings.largest_change == findings.cause else "NOT THE CAUSE"
        print(
            f"{study.title}: {monotonic() - start:.0f} s; {1 / effect.ratio:.1f}× at "
            f"{study.headline_size} {outcome.axis} ({effect.verdict}); "
            f"{findings.share_of_change:.0%} of the change is in "
            f"{findings.largest_change.partition(' (')[0]}, {named}",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
