"""Import and run a generated log of 30,000 jobs on 93,312 processors, and one a tenth as long."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

PROCESSORS, NODES = 93_312, 5_832
LOAD = 0.8


def generate_log(count: int) -> Iterator[str]:
    """Widths from 1 to 65,536 processors, run times from 10 s to a day, and loose estimates."""
    random = Random(0)
    jobs = [
        (int(2 ** random.uniform(0, 16)), int(10 ** random.uniform(1, 4.9))) for _ in range(count)
    ]
    gap = sum(width * time for width, time in jobs) / (LOAD * PROCESSORS * count)
    yield f"; MaxNodes: {NODES}\n; MaxProcs: {PROCESSORS}\n"
    arrival = 0.0
    for number, (width, time) in enumerate(jobs, start=1):
        arrival += random.expovariate(1 / gap)
        asked, user = int(time * random.uniform(1, 5)), random.randrange(500)
        fields = [
            number,
            int(arrival),
            -1,
            time,
            width,
            -1,
            -1,
            width,
            asked,
            -1,
            1,
            user,
            user // 5,
        ]
        yield " ".join(map(str, fields)) + " -1 -1 -1 -1 -1\n"


def cost(*arguments: str | Path) -> str:
    command = [Path(sys.executable).with_name("offerscope"), *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    cpu = usage.ru_utime + usage.ru_stime
    return f"{arguments[0]} takes {cpu:.1f} s of CPU and {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    with TemporaryDirectory() as folder:
        log, scenario = Path(folder, "log.swf"), Path(folder, "log.yaml")
        for count in (3_000, 30_000):
            log.write_text("".join(generate_log(count)))
            print(f"{count:,} jobs: {cost('import', log, '-o', scenario)}; {cost('run', scenario)}")


if __name__ == "__main__":
    main()
