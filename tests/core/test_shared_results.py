import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from explorer.core import shared_results
from explorer.core.jobs import Job
from explorer.core.shared_results import get_shared_result, stream_shared_result
from explorer.core.stop import Stop, Stopped
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("empty_cache")


class Visitor:
    """Streams the fractions 1/4 to 1 on a thread. Computing each needs a permit."""

    def __init__(self, pool, permit_count=0):
        self.job = Job()
        self.permits = threading.Semaphore(permit_count)
        self.computed = []
        self.received = []
        self.future = pool.submit(self.receive_snapshots)

    def compute_fractions(self):
        for fraction in 0.25, 0.5, 0.75, 1:
            while not self.permits.acquire(timeout=0.005):
                self.job.stop.check()
            self.computed.append(fraction)
            yield fraction

    def receive_snapshots(self):
        with self.job.run():
            for value in stream_shared_result("key", self.compute_fractions, float, self.job.stop):
                self.received.append(value)


@pytest.fixture
def visitors(monkeypatch):
    """A leader that has computed half, and a follower that has received it."""
    monkeypatch.setattr(shared_results, "_PUBLISH_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(shared_results, "_MAX_PUBLISH_TIME_FRACTION", float("inf"))
    with ThreadPoolExecutor() as pool:
        leader = Visitor(pool, permit_count=2)
        wait_until(lambda: leader.received == [0.25, 0.5])
        follower = Visitor(pool, permit_count=4)
        wait_until(lambda: follower.received == [0.5])
        yield leader, follower
        leader.job.stop.request()
        follower.job.stop.request()


def test_follower_receives_partial_and_final_results_without_computing(visitors):
    leader, follower = visitors
    leader.permits.release(2)
    follower.future.result(30)
    assert follower.received[-1] == 1
    assert follower.computed == []


def test_follower_takes_over_from_cancelled_leader_and_never_goes_back(visitors):
    leader, follower = visitors
    leader.job.stop.request()
    follower.future.result(30)
    assert follower.received == [0.5, 0.5, 0.75, 1]
    assert isinstance(leader.future.exception(30), Stopped)


def test_follower_takes_over_from_suspended_leader_which_then_uses_its_result(visitors):
    leader, follower = visitors
    leader.job.set_suspended(True)
    follower.future.result(30)
    leader.job.set_suspended(False)
    leader.permits.release()
    leader.future.result(30)
    assert leader.received[-1] == follower.received[-1] == 1
    assert 1 not in leader.computed


def test_resumed_leader_continues_where_it_was(visitors):
    leader, follower = visitors
    follower.job.stop.request()
    assert isinstance(follower.future.exception(30), Stopped)
    leader.job.set_suspended(True)
    leader.job.set_suspended(False)
    leader.permits.release(2)
    leader.future.result(30)
    assert leader.computed == leader.received == [0.25, 0.5, 0.75, 1]


def test_error_is_not_stored():
    with pytest.raises(ZeroDivisionError):
        get_shared_result("key", lambda: 1 / 0)
    assert get_shared_result("key", lambda: "first") == "first"
    assert get_shared_result("key", lambda: "second") == "first"


def test_stream_that_ends_early_on_stop_is_not_stored():
    stop = Stop()

    def stop_halfway():
        yield 0.5
        stop.request()

    with pytest.raises(Stopped):
        list(stream_shared_result("key", stop_halfway, float, stop))
    assert list(stream_shared_result("key", lambda: [1], float, Stop())) == [1]


def test_unwritable_cache_directory_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TRIAD_EXPLORER_CACHE", str(tmp_path / "file"))
    assert list(stream_shared_result("key", lambda: [0.5, 1], float, Stop())) == [0.5, 1]


def get_leader_pid(barrier):
    barrier.wait(60)
    return os.getpid(), get_shared_result("key", lambda: Stop().sleep(0.2) or os.getpid())


@pytest.mark.slow
def test_simultaneous_processes_get_one_result():
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(4, context) as pool:
        pids, results = zip(*pool.map(get_leader_pid, [manager.Barrier(4)] * 4), strict=True)
    assert len(set(pids)) == 4
    assert len(set(results)) == 1
