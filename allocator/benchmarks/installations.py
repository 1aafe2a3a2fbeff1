"""Times two versions of the code against each other, each in processes of its own."""

import subprocess
from collections.abc import Sequence

from allocator.benchmarks.catalogue import BenchmarkSetup
from allocator.benchmarks.results import BenchmarkResult, read_results
from allocator.benchmarks.runner import Progress, take_turns
from allocator.errors import InputError, Problem


def measure_installations(
    commands: Sequence[Sequence[str]], setup: BenchmarkSetup, repeats: int, progress: Progress
) -> list[BenchmarkResult]:
    """A result from each `offerscope` command. Each process takes the machine's lock itself."""
    taken: list[list[BenchmarkResult]] = [[] for _ in commands]
    for done, index in enumerate(take_turns(len(commands), repeats)):
        progress(done, len(commands) * repeats)
        taken[index].append(_two_repeats(commands[index], setup))
    return [_last_samples(results) for results in taken]


def _two_repeats(command: Sequence[str], setup: BenchmarkSetup) -> BenchmarkResult:
    """The first repeat is the warm-up; a real one would also trace memory, which is slow."""
    options = {**setup.size, "engine": setup.engine, "warmups": 0, "repeats": 2}
    arguments = ["bench", setup.benchmark, "--json", *(f"--{k}={v}" for k, v in options.items())]
    try:
        done = subprocess.run([*command, *arguments], capture_output=True, check=True)
        return read_results(done.stdout.decode(errors="replace")).results[0]
    except OSError as error:
        raise InputError(Problem(f"cannot be run: {error.strerror}.", command[0])) from None
    except subprocess.CalledProcessError as error:
        last_words = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        message = f"ended with status {error.returncode}. {last_words}"
        raise InputError(Problem(message, command[0])) from None
    except InputError as error:
        raise error.in_file(command[0]) from None


def _last_samples(results: list[BenchmarkResult]) -> BenchmarkResult:
    phases = [
        alike[0].model_copy(
            update={"samples": [p.samples[-1] for p in alike], "pace": [p.pace[-1] for p in alike]}
        )
        for alike in zip(*(result.phases for result in results), strict=True)
    ]
    return results[0].model_copy(update={"phases": phases, "warmups": 1})
