"""CPU time and peak memory of `offerscope import` on a master's log, at two sizes.

Memory should stay level, and time grow with the size. The logs are written to a temporary folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

MASTER = "7d3e2a10-41c2-4f6e-9a55-0c1b2d3e4f50"
FRAMEWORKS, OFFERS_EACH = 200, 10


def rounds(version: str) -> Iterator[str]:
    """Each round's lines, through syslog and with GLOG_v=1. One offer in 20 is never answered."""
    numbers = count()
    for round in count():
        time = datetime(2022, 12, 31, 23, 30) + timedelta(seconds=3 * round)
        prefix = f"{time:%b %d %H:%M:%S} m1 mesos-master[60]: I{time:%m%d %H:%M:%S}"
        lines = [f"hierarchical.cpp:1] Performed allocation for 2000 agents in 2.{round}secs"]
        for framework in range(FRAMEWORKS):
            id = f"{MASTER}-{framework:04}"
            who = f"framework {id} (job {framework}) at scheduler-{MASTER}@10.0.0.7:9090"
            offers = [f"{MASTER}-O{next(numbers)}" for _ in range(OFFERS_EACH)]
            sent = (
                f"offers [ {', '.join(offers)} ]" if version == "1.11" else f"{OFFERS_EACH} offers"
            )
            lines.append(f"master.cpp:1] Sending {sent} to {who}")
            for offer in offers[framework % 2 :]:
                lines += [
                    f"master.cpp:1] Processing DECLINE call for offers: [ {offer} ] for {who}",
                    f"master.cpp:1] Removing offer {offer}",
                    f"hierarchical.cpp:1] Framework {id} filtered agent {MASTER}-S1 for 5secs",
                ]
        yield "".join(f"{prefix}.{n * 100:06}  6198 {line}\n" for n, line in enumerate(lines))


def measure(path: Path) -> tuple[int, float, float]:
    """The rounds that it found, its CPU seconds and its peak MB."""
    command = [str(Path(sys.executable).with_name("offerscope")), "import", str(path), "--json"]
    with tempfile.TemporaryFile() as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
        if status:
            sys.exit("The import failed.")
        output.seek(0)
        found = json.load(output)["master"]["rounds"]
    return found, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--version", choices=["1.6", "1.11"], default="1.11")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder, Path(folder, "master.log").open("w") as log:
        blocks, written = rounds(options.version), 0
        for megabytes in (options.megabytes / 8, options.megabytes):
            while log.tell() < megabytes * 2**20:
                log.write(next(blocks))
                written += 1
            log.flush()
            found, seconds, peak = measure(Path(log.name))
            if found != written:
                sys.exit(f"It found {found} rounds of {written}.")
            print(f"{megabytes:6,.0f} MB: {seconds:5.1f} CPU-s, peak {peak:,.0f} MB")
            results.append((seconds, peak))
    (small_time, small_peak), (time, peak) = results
    print(
        f"8 times the size: {time / small_time:.1f}x the time, {peak / small_peak:.2f}x the memory"
    )


if __name__ == "__main__":
    main()
