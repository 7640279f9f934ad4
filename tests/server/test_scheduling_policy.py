import itertools
from collections import Counter

import pytest

from explorer.server.scheduling_policy import SchedulingPolicy

TICK = 0.025


class Simulation:
    """Runs jobs of known CPU time on two cores, with a simulated clock."""

    def __init__(self):
        self.policy = SchedulingPolicy(core_count=2)
        self.now = 0.0
        self.remaining = {}
        self.received = Counter()
        self.end_times = {}

    def add_job(self, key, cpu_seconds, thread_count=2):
        self.remaining[key] = cpu_seconds
        self.policy.update_job(key, thread_count, self.now)

    def advance(self, seconds):
        for _ in range(round(seconds / TICK)):
            paused = self.policy.select_paused_jobs(self.now)
            jobs = self.policy.jobs.items()
            threads = {key: job.thread_count for key, job in jobs if key not in paused}
            self.now += TICK
            for key, thread_count in threads.items():
                self.received[key] += TICK * 2 * thread_count / max(2, sum(threads.values()))
                if self.received[key] >= self.remaining[key]:
                    self.end_times[key] = self.now
                    self.policy.update_job(key, None, self.now)


@pytest.fixture
def simulation():
    return Simulation()


def test_first_result_is_as_fast_beside_ten_long_runs_as_alone(simulation):
    alone = Simulation()
    alone.add_job("short", 1)
    alone.advance(2)
    for index in range(10):
        simulation.add_job(index, 1000)
    simulation.advance(21)
    simulation.add_job("short", 1)
    simulation.advance(2)
    assert simulation.end_times["short"] - 21 == pytest.approx(alone.end_times["short"], abs=TICK)


def test_long_runs_share_cores_equally_whenever_they_began(simulation):
    simulation.add_job("early", 1000)
    simulation.advance(60)
    simulation.add_job("late", 1000)
    simulation.advance(2)
    simulation.received.clear()
    simulation.advance(20)
    assert simulation.received["early"] == pytest.approx(20, abs=1)
    assert simulation.received["late"] == pytest.approx(20, abs=1)


def test_equal_short_jobs_finish_in_order_and_not_all_at_end(simulation):
    for index in range(10):
        simulation.add_job(index, 2)
    simulation.advance(12)
    end_times = [simulation.end_times[index] for index in range(10)]
    assert all(later - earlier > 0.5 for earlier, later in itertools.pairwise(end_times))


def test_long_run_gets_tenth_of_cpu_while_short_jobs_queue(simulation):
    simulation.add_job("long", 1000)
    simulation.advance(5)
    for index in range(100):
        simulation.add_job(index, 2)
    simulation.advance(5)
    simulation.received["long"] = 0
    simulation.advance(25)
    assert simulation.received["long"] == pytest.approx(5, abs=0.5)


def test_new_job_is_never_paused(simulation):
    for index in range(40):
        simulation.add_job(index, 1)
    assert simulation.policy.select_paused_jobs(simulation.now) == set()


def test_waiting_job_neither_takes_core_nor_is_paused(simulation):
    for key, thread_count in ("waiting", 0), ("first", 1), ("second", 1), ("third", 1):
        simulation.add_job(key, 1000, thread_count)
    simulation.advance(0.2)
    assert simulation.policy.select_paused_jobs(simulation.now) == {"third"}
