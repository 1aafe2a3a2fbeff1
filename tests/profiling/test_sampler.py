import gc
import pstats
import signal
import time
from types import SimpleNamespace

import pytest

from allocator.profiling import CallCounter, Sampler, function_costs, sample, to_pstats
from allocator.profiling.names import split_name

CPU = SimpleNamespace(seconds=0.0)


@pytest.fixture
def ticks_on_demand(monkeypatch):
    """Stops the sampler's timer, and gives it a CPU clock that only `burn` moves."""
    clock = SimpleNamespace(thread_time=lambda: CPU.seconds, monotonic=lambda: 0)
    monkeypatch.setattr("allocator.profiling.sampler.time", clock)
    monkeypatch.setattr(signal, "setitimer", lambda *_: (0, 0))


def burn(seconds):
    CPU.seconds += seconds
    if callable(signal.getsignal(signal.SIGALRM)):
        signal.raise_signal(signal.SIGALRM)


def cheap_caller():
    for _ in range(9):
        burn(0.001)


def dear_caller():
    burn(0.051)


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


def test_each_path_to_a_function_gets_its_true_width(ticks_on_demand):
    # Nine calls in ten come from the cheap caller, so a guess from call counts would be far off.
    assert shares(sample(program, min_samples=1)) == {
        ("program", "cheap_caller", "burn"): 0.15,
        ("program", "dear_caller", "burn"): 0.85,
    }


def test_work_too_short_to_sample_is_repeated_and_reported_for_one_repeat(ticks_on_demand):
    stacks = sample(lambda: burn(0.0004), min_samples=100)

    assert (stacks.samples, stacks.total) == (100, pytest.approx(0.1 / 249))
    assert stacks.notes[0].startswith("Repeated 249 times")


def test_setup_is_not_sampled(ticks_on_demand):
    stacks = sample(lambda _: cheap_caller(), setup=dear_caller, min_samples=10)

    assert any("cheap_caller" in name for name in stacks.names)
    assert not any("dear_caller" in name for name in stacks.names)


def test_a_tick_with_no_cpu_time_behind_it_is_no_sample(ticks_on_demand):
    def wait():
        burn(0)

    with Sampler() as sampler:
        wait()
        burn(0.05)

    assert shares(sampler.stacks()) == {("burn",): 1}


def test_a_comprehension_counts_as_its_function(ticks_on_demand):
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


def test_calls_are_counted_on_functions_and_edges_under_the_samplers_names(ticks_on_demand):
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


def test_calls_are_timed_by_the_cpu_clock(monkeypatch):
    monkeypatch.setattr(time, "thread_time_ns", lambda: round(CPU.seconds * 1e9))
    with CallCounter() as counter:
        program()

    assert by_function(counter.graph().functions)["program"].total == pytest.approx(0.06)


def test_a_pause_of_the_collector_is_not_blamed_on_the_running_function(ticks_on_demand):
    with Sampler() as sampler:
        gc.callbacks.append(lambda phase, _: phase == "start" and burn(0.01))
        gc.collect(0)
        gc.callbacks.pop()

    assert shares(sampler.stacks()) == {("<garbage collection>",): 1}
