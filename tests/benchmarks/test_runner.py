import json
import runpy
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from allocator.benchmarks import micro, workloads
from allocator.benchmarks.catalogue import BENCHMARKS, BenchmarkSetup
from allocator.benchmarks.machine import benchmark_lock
from allocator.benchmarks.runner import measure, take_turns
from allocator.benchmarks.stopwatch import time_work
from allocator.engine import replay
from allocator.errors import InputError

WORKLOADS = [name for name, benchmark in BENCHMARKS.items() if benchmark.is_workload]


def calls(name, size):
    return getattr(workloads, name.replace("-", "_"))(**size)


def offers(name, size, engine):
    answers = replay(map(json.dumps, calls(name, size)), engine)
    return [sorted(map(str, answer["offers"])) for answer in answers]


@pytest.mark.parametrize("name", WORKLOADS)
def test_the_usual_sizes_are_the_workloads_that_mesos_was_timed_on(shared, name):
    original = runpy.run_path(shared / "benchmarks/workloads.py")["WORKLOADS"][name]

    assert list(calls(name, BENCHMARKS[name].size)) == list(original(1))


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.parametrize("counts", [(1, 1, 1), (2, 7, 3), (3, 2, 5)])
def test_agents_frameworks_and_roles_can_each_be_set(name, counts):
    size = dict(zip(("agents", "frameworks", "roles"), counts, strict=True))
    made = list(calls(name, size))

    subscribed = [call["roles"][0] for call in made if call["call"] == "add_framework"]
    assert sum(call["call"] == "add_agent" for call in made) == size["agents"]
    assert len(subscribed) == size["frameworks"]
    assert len(set(subscribed)) == min(size["roles"], size["frameworks"])
    assert offers(name, size, "fast") == offers(name, size, "literal")


def test_adding_agents_adding_frameworks_and_each_round_are_timed_apart():
    (result,) = measure(
        [BenchmarkSetup.of("suppress-offers", {"agents": 4, "frameworks": 10})], repeats=3
    )

    rounds = [f"round {number}" for number in range(5)]
    assert [p.name for p in result.phases] == [
        "add frameworks",
        "add agents",
        "other calls",
        *rounds,
    ]
    assert result.offers == [4, 4, 4, 4, 0]
    assert result.repeats == 3
    assert result.peak_memory_bytes > 0


def test_peak_memory_grows_with_the_cluster():
    small, large = measure(
        [BenchmarkSetup.of("suppress-offers", scale=s) for s in (0.005, 0.05)], repeats=1
    )

    assert large.peak_memory_bytes > 4 * small.peak_memory_bytes


@pytest.mark.parametrize("operands", [micro.scalars, micro.reservations, micro.ranges])
def test_a_micro_benchmark_does_real_arithmetic(operands):
    total, part, keep = operands(200)

    assert total.contains(part)
    assert total - part != total
    assert (total - part) + part == total
    assert 0 < len(total.filter(keep)) < len(total)


def test_repeats_take_turns_in_both_orders():
    assert list(take_turns(2, 4)) == [0, 1, 1, 0, 0, 1, 1, 0]


def test_progress_can_cancel_a_benchmark():
    def progress(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure([BenchmarkSetup.of("scalars")], repeats=5, progress=progress)


def test_timing_leaves_no_timer_behind_when_the_work_fails():
    handler = signal.getsignal(signal.SIGALRM)

    with pytest.raises(ZeroDivisionError):
        time_work(lambda: 1 / 0)

    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert signal.getsignal(signal.SIGALRM) is handler


def test_work_can_be_timed_off_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(time_work, list).result().pace > 0


def test_a_second_benchmark_waits_for_the_first():
    def give_up():
        raise TimeoutError

    with benchmark_lock(), pytest.raises(TimeoutError), benchmark_lock(give_up):
        pass
    with benchmark_lock(give_up):
        pass


def test_a_growth_curve_doubles_up_to_the_size_or_from_it():
    setup = BenchmarkSetup.of("suppress-offers")

    assert [s.size["agents"] for s in setup.growing("agents")] == [125, 250, 500, 1000]
    assert [s.size["frameworks"] for s in setup.growing("agents")] == [6000] * 4
    assert [s.size["frameworks"] for s in setup.growing("all")] == [750, 1500, 3000, 6000]
    assert [s.size["roles"] for s in setup.growing("roles")] == [1, 2, 4, 8]


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("mixed-flet", {}, 'Did you mean "mixed-fleet"'),
        ("scalars", {"agents": 5}, "scalars has only resources"),
        ("mixed-fleet", {"agents": 10**9}, "is not from 1 to"),
        ("mixed-fleet", {"roles": 0}, "is not from 1 to"),
    ],
)
def test_a_wrong_set_up_is_refused(name, size, message):
    with pytest.raises(InputError, match=message):
        BenchmarkSetup.of(name, size)
