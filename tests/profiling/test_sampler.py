import gc
import pstats
import signal
import time

import pytest

from allocator.profiling import CallCounter, Sampler, function_costs, sample, to_pstats
from allocator.profiling.names import split_name


def burn(seconds):
    """Uses a known amount of CPU time, however busy the machine is."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def cheap_caller():
    for _ in range(9):
        burn(0.0005)


def dear_caller():
    burn(0.0255)


def program():
    cheap_caller()
    dear_caller()


def factorial(n):
    return n * factorial(n - 1) if n else 1


def shares(stacks):
    whole = sum(stacks.weights)
    return {
        tuple(split_name(name)[0] for name in stack): weight / whole
        for stack, weight in stacks.items()
    }


def by_function(mapping):
    return {split_name(name)[0]: value for name, value in mapping.items()}


def test_each_path_to_a_function_gets_its_true_width():
    # Nine calls in ten come from the cheap caller, so a guess from call counts would be far off.
    widths = shares(sample(program, min_samples=600, max_seconds=60))

    assert widths["program", "cheap_caller", "burn"] == pytest.approx(0.15, abs=0.05)
    assert widths["program", "dear_caller", "burn"] == pytest.approx(0.85, abs=0.05)


def test_work_too_short_to_sample_is_repeated_and_reported_for_one_repeat():
    repeats = []
    stacks = sample(lambda: repeats.append(burn(0.0004)), min_samples=100, max_seconds=60)

    assert stacks.samples >= 100
    assert stacks.total == pytest.approx(stacks.samples * 0.001 / len(repeats))
    assert stacks.notes[0].startswith(f"Repeated {len(repeats)} times")


def test_setup_is_not_sampled():
    stacks = sample(lambda _: cheap_caller(), setup=dear_caller, min_samples=10)

    assert any("cheap_caller" in name for name in stacks.names)
    assert not any("dear_caller" in name for name in stacks.names)


def test_time_off_the_cpu_gets_no_samples():
    def wait():
        time.sleep(0.05)

    with Sampler(interval=0.005) as sampler:
        wait()
        burn(0.05)

    assert shares(sampler.stacks())["burn",] > 0.7


def test_a_comprehension_counts_as_its_function():
    def collect():
        return [burn(0.002) for _ in range(5)]

    names = sample(collect, min_samples=5).names

    assert any("collect" in name for name in names)
    assert not any("listcomp" in name for name in names)


def test_the_timer_and_its_handler_are_put_back_after_an_error():
    handler = signal.getsignal(signal.SIGALRM)

    with pytest.raises(ZeroDivisionError), Sampler():
        raise ZeroDivisionError

    assert signal.getsignal(signal.SIGALRM) is handler
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_calls_are_counted_on_functions_and_edges_under_the_samplers_names():
    with CallCounter() as counter:
        program()
    graph = counter.graph()

    edges = {tuple(split_name(n)[0] for n in edge): c.count for edge, c in graph.edges.items()}
    assert by_function(graph.functions)["burn"].count == 10
    assert (edges["cheap_caller", "burn"], edges["dear_caller", "burn"]) == (9, 1)
    assert function_costs(sample(program, min_samples=1))[0].name in graph.functions


def test_pstats_opens_our_file_and_sees_the_recursion(tmp_path):
    with CallCounter() as counter:
        factorial(5)
    (tmp_path / "calls.pstats").write_bytes(to_pstats(counter.graph()))

    stats = pstats.Stats(str(tmp_path / "calls.pstats")).get_stats_profile()

    assert stats.func_profiles["factorial"].ncalls == "6/1"


def test_a_pause_of_the_collector_is_not_blamed_on_the_running_function():
    kept = [[] for _ in range(100_000)]

    found = shares(sample(lambda: (gc.collect(), len(kept)), min_samples=50))

    assert max(found, key=found.get) == ("<garbage collection>",)
