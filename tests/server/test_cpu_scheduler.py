import os
import sys
from multiprocessing.connection import Client

import pytest

from explorer.core import cpu_budget, jobs
from explorer.core.cpu_budget import SchedulerClient, get_update_interval
from explorer.core.parallel import run_batches
from explorer.core.stop import PAUSED, Stop
from explorer.server import scheduling_policy
from explorer.server.cpu_scheduler import run_scheduler
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def disable_turns(monkeypatch):
    monkeypatch.setattr(scheduling_policy, "LEVEL_LIMITS_SECONDS", (0,))
    monkeypatch.setattr(scheduling_policy, "TURN_SECONDS", float("inf"))


def start_other_visitor():
    client = SchedulerClient(os.environ[cpu_budget.ADDRESS_VARIABLE])
    stop = Stop()
    client.report_job(stop, 1)
    wait_until(lambda: client.load)
    return client, stop


def is_paused(stop):
    return stop.flag[0] == PAUSED


def test_job_beyond_budget_pauses_until_core_is_free():
    job = jobs.Job()
    with run_scheduler(core_count=1):
        client, other_stop = start_other_visitor()
        with job.run():
            wait_until(lambda: is_paused(job.stop))
            client.report_job(other_stop, None)
            wait_until(lambda: not is_paused(job.stop))


def test_suspended_or_waiting_job_frees_its_core():
    job = jobs.Job()
    with run_scheduler(core_count=1), job.run():
        wait_until(lambda: cpu_budget.get_scheduler_client().load)
        _client, other_stop = start_other_visitor()
        wait_until(lambda: is_paused(other_stop))
        with jobs.use_threads(0):
            wait_until(lambda: not is_paused(other_stop))
        wait_until(lambda: is_paused(other_stop))
        job.set_suspended(True)
        wait_until(lambda: not is_paused(other_stop))


def test_parallel_batches_count_as_several_threads():
    job = jobs.Job()
    with run_scheduler(core_count=2), job.run():
        wait_until(lambda: cpu_budget.get_scheduler_client().load)
        _client, other_stop = start_other_visitor()
        results = run_batches(lambda _shared, task, _stop: task, None, [1, 2], n_jobs=2)
        assert next(results) == 1
        wait_until(lambda: is_paused(other_stop))
        assert list(results) == [2]
        wait_until(lambda: not is_paused(other_stop))


def test_jobs_of_exited_kernel_free_their_cores():
    with run_scheduler(core_count=1):
        with Client(os.environ[cpu_budget.ADDRESS_VARIABLE]) as connection:
            connection.send_bytes(b"[1, 1]")
            connection.recv_bytes()
            _client, stop = start_other_visitor()
            wait_until(lambda: is_paused(stop))
        wait_until(lambda: not is_paused(stop))


def test_paused_job_resumes_when_scheduler_closes():
    with run_scheduler(core_count=1):
        visitors = [start_other_visitor() for _ in range(2)]
        _client, stop = visitors[1]
        wait_until(lambda: is_paused(stop))
    wait_until(lambda: not is_paused(stop))


def test_update_interval_grows_with_number_of_active_visitors():
    assert get_update_interval(0.1, 0.05) == 0.1
    with run_scheduler(core_count=2), jobs.Job(is_animation=True).run():
        for _ in range(9):
            start_other_visitor()
        # Ten visitors, whose updates of 0.05 s may take a quarter of two cores.
        wait_until(lambda: get_update_interval(0.1, 0.05) == pytest.approx(1, rel=0.2))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
def test_only_worker_threads_of_served_kernel_get_lower_priority():
    def list_worker_niceness():
        return list(run_batches(lambda *_: [os.nice(0)], None, [1, 2], n_jobs=2))

    niceness = os.nice(0)
    assert list_worker_niceness() == [[niceness]] * 2
    with run_scheduler():
        assert list_worker_niceness() == [[max(niceness, 10)]] * 2
        assert list(run_batches(lambda *_: [os.nice(0)], None, [1], n_jobs=1)) == [[niceness]]
