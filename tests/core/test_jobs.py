import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from traceback import walk_stack

import numpy as np
import pytest

from explorer import signed, strauss
from explorer.core.jobs import Job, pause_other_jobs
from explorer.core.stop import PAUSED, RUNNING, Stop, Stopped, wait_while_paused
from tests.support.waiting import wait_until

COMPUTATIONS = {
    "metropolis": lambda stop: strauss.simulate(strauss.Model(), 0.1, seed=1, stop=stop).trace,
    "rewire": lambda stop: (
        signed.compare(signed.toy(), "rewire", samples=3, seed=1, stop=stop).counts
    ),
}


@pytest.mark.parametrize("compute", COMPUTATIONS.values(), ids=COMPUTATIONS)
def test_paused_kernel_waits_and_then_gives_same_result(compute, monkeypatch):
    expected = compute(Stop())
    stop = Stop()
    monkeypatch.setattr(stop, "check", lambda: None)  # so that only compiled code can wait
    stop.set_paused("test", True)
    with ThreadPoolExecutor() as pool:
        future = pool.submit(compute, stop)
        wait_until(is_any_thread_paused)
        assert not future.done()
        stop.set_paused("test", False)
        np.testing.assert_array_equal(future.result(60), expected)


def is_any_thread_paused():
    for frame in sys._current_frames().values():
        if any(each.f_code is wait_while_paused.__code__ for each, _ in walk_stack(frame)):
            return True
    return False


def test_request_ends_pause():
    job = Job()
    job.set_suspended(True)
    with ThreadPoolExecutor() as pool:
        future = pool.submit(job.stop.check)
        wait_until(is_any_thread_paused)
        job.stop.request()
        assert isinstance(future.exception(30), Stopped)
    job.set_suspended(False)
    assert job.stop.requested


def test_pause_lasts_until_every_reason_is_removed():
    stop = Stop()
    stop.set_paused("hidden", True)
    stop.set_paused("budget", True)
    stop.set_paused("budget", False)
    assert stop.flag[0] == PAUSED
    assert not stop.requested
    assert pickle.loads(pickle.dumps(stop)).flag[0] == RUNNING
    stop.set_paused("hidden", False)
    assert stop.flag[0] == RUNNING


def test_urgent_work_pauses_only_other_jobs_and_only_while_it_runs():
    earlier, urgent, later = Job(), Job(), Job()
    with earlier.run(), urgent.run():
        with pause_other_jobs(), later.run():
            flags = [job.stop.flag[0] for job in (earlier, urgent, later)]
        assert flags == [PAUSED, RUNNING, PAUSED]
        assert earlier.stop.flag[0] == RUNNING
