"""A caller can stop its processes at any moment."""

import time
from contextlib import closing
from multiprocessing import get_context

import pytest

from allocator.analysis.processes import Calls

MORE_THAN_A_PIPE_HOLDS = 10**7


def stop_while_an_output_is_on_its_way():
    for _ in range(5):
        calls = Calls(bytes, 2, get_context("fork"))
        for key in range(8):
            calls.add(key, MORE_THAN_A_PIPE_HOLDS)
        with closing(calls.as_finished()) as finished:
            next(finished)


def test_stopping_does_not_wait_forever_for_an_output_that_was_half_sent():
    caller = get_context("fork").Process(target=stop_while_an_output_is_on_its_way)
    caller.start()
    caller.join(timeout=60)
    exit_code = caller.exitcode
    caller.kill()

    assert exit_code == 0


def test_a_heartbeat_can_stop_calls_of_which_none_has_finished():
    def cancel():
        raise InterruptedError

    calls = Calls(time.sleep, 1)
    calls.add("long", 60)

    with pytest.raises(InterruptedError):
        next(calls.as_finished(cancel))
