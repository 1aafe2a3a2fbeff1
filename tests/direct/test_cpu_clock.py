from types import SimpleNamespace

import pytest

from allocator.simulation.direct import cpu_clock


@pytest.fixture
def machine(monkeypatch):
    machine = SimpleNamespace(passed=100.0, used=7.0, system_calls=0)

    def thread_time():
        machine.system_calls += 1
        return machine.used

    monkeypatch.setattr(cpu_clock, "perf_counter", lambda: machine.passed)
    monkeypatch.setattr(cpu_clock, "thread_time", thread_time)
    return machine


def time_rounds(machine, rounds):
    """Each is the microseconds for which the thread works, and then waits for the core."""
    clock, measured = cpu_clock.CpuClock(), []
    for works, waits in rounds:
        start = clock.read()
        machine.used += works / 1e6
        machine.passed += (works + waits) / 1e6
        measured.append(round((clock.read() - start) * 1e6))
    return measured


def test_short_rounds_are_timed_with_few_system_calls(machine):
    assert time_rounds(machine, [(11, 0)] * 100) == [11] * 100
    assert machine.system_calls == 6


def test_another_processs_turn_is_left_out(machine):
    assert time_rounds(machine, [(10, 0), (30, 4000), (900, 0)]) == [10, 30, 900]


def test_a_short_pause_makes_no_later_round_negative(machine):
    assert time_rounds(machine, [(10, 150), (60, 0), (500, 0)]) == [160, 0, 500]


def test_it_goes_on_in_a_fork_whose_cpu_time_starts_again(machine):
    clock = cpu_clock.CpuClock()
    machine.used, machine.passed = 0.0, 101.0
    start = clock.read()
    machine.used, machine.passed = 0.25, 102.0

    assert (start, clock.read()) == (0, 0.25)
