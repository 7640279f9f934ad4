import threading

import pytest

from explorer.panels.framework.status import Status
from explorer.panels.framework.task_runner import TaskRunner


@pytest.fixture
def status():
    return Status()


@pytest.fixture
def runner(status):
    return TaskRunner(threading.RLock(), status)


def join_runner(runner):
    runner._thread.join(30)
    assert not runner.is_busy


def test_start_stream_throttles_snapshots_and_draws_last(runner):
    drawn = []
    runner.start_stream(lambda stop: range(5000), drawn.append)
    join_runner(runner)
    assert drawn[0] == 0
    assert drawn[-1] == 4999
    assert len(drawn) < 5000


def test_start_stream_draws_pending_snapshot_while_task_runs(runner):
    second_drawn = threading.Event()
    wait_results = []

    def yield_two_snapshots(stop):
        yield from (1, 2)
        wait_results.append(second_drawn.wait(30))

    runner.start_stream(yield_two_snapshots, lambda value: value == 2 and second_drawn.set())
    join_runner(runner)
    assert wait_results == [True]


@pytest.mark.parametrize("should_raise", [False, True])
def test_cancelled_task_that_ignores_stop_neither_blocks_nor_draws(runner, status, should_raise):
    started = threading.Event()
    release = threading.Event()
    drawn = []

    def block_until_released(stop):
        started.set()
        release.wait(30)
        return 1 / 0 if should_raise else "old"

    runner.start_task(block_until_released, drawn.append)
    started.wait(30)
    old_thread = runner._thread
    runner.start_task(lambda stop: "new", drawn.append)
    join_runner(runner)
    assert old_thread.is_alive()
    release.set()
    old_thread.join(30)
    assert drawn == ["new"]
    assert status.value == ""


def test_error_is_escaped_and_shown_until_next_task(runner, status):
    def raise_error(stop):
        raise ValueError("no <b>such</b> node")

    runner.start_task(raise_error, print)
    join_runner(runner)
    assert "no &lt;b&gt;such" in status.value
    runner.start_task(lambda stop: 1, lambda value: None)
    assert status.value == ""
