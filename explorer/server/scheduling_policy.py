"""Which background jobs may run: a multilevel feedback queue over all visitors' jobs.

A new job always runs, so a slider never waits. After that, jobs share the cores by the CPU time
that they have had: first results go before whole results, and those before long runs. Short jobs
run in order of arrival, as interleaving them would delay them all. Long runs take turns,
and go first for a tenth of the time, so that a busy class cannot starve them.
"""

import bisect
from collections.abc import Hashable
from dataclasses import dataclass

NEW_JOB_SECONDS = 0.05  # of CPU time, as are the limits below
LEVEL_LIMITS_SECONDS = (NEW_JOB_SECONDS, 0.4, 3.0)
TURN_SECONDS = 0.25  # of elapsed time, for long runs
_LONG_RUN_PERIOD_SECONDS = 10 * TURN_SECONDS


@dataclass
class _JobState:
    thread_count: int
    queue_time: float  # when it arrived, or when its last turn as a long run ended
    cpu_seconds: float = 0.0
    turn_seconds: float = 0.0
    is_paused: bool = False

    @property
    def level(self) -> int:
        return bisect.bisect(LEVEL_LIMITS_SECONDS, self.cpu_seconds)

    @property
    def is_long_run(self) -> bool:
        return self.level == len(LEVEL_LIMITS_SECONDS)


class SchedulingPolicy:
    """The state of all jobs. Each method takes the current time, in seconds."""

    def __init__(self, core_count: int) -> None:
        self.core_count = core_count
        self.jobs: dict[Hashable, _JobState] = {}
        self._last_time = 0.0

    @property
    def is_oversubscribed(self) -> bool:
        """Whether the jobs have more threads than there are cores."""
        return sum(job.thread_count for job in self.jobs.values()) > self.core_count

    def update_job(self, key: Hashable, thread_count: int | None, now: float) -> None:
        """Record the number of busy threads of a job, or remove it if that is None."""
        self._charge_running_jobs(now)
        if thread_count is None:
            self.jobs.pop(key, None)
        else:
            self.jobs.setdefault(key, _JobState(0, now)).thread_count = thread_count

    def select_paused_jobs(self, now: float) -> set[Hashable]:
        """Return the keys of the jobs that must wait from now on."""
        self._charge_running_jobs(now)
        free_cores = self.core_count
        prefers_long_runs = now % _LONG_RUN_PERIOD_SECONDS < TURN_SECONDS

        def get_rank(job: _JobState) -> tuple[float, float]:
            is_promoted = prefers_long_runs and job.is_long_run
            return 0.5 if is_promoted else job.level, job.queue_time

        for job in sorted(self.jobs.values(), key=get_rank):
            job.is_paused = free_cores <= 0 and job.level > 0 and job.thread_count > 0
            if not job.is_paused:
                free_cores -= job.thread_count
        return {key for key, job in self.jobs.items() if job.is_paused}

    def _charge_running_jobs(self, now: float) -> None:
        elapsed_seconds = now - self._last_time
        self._last_time = now
        running_jobs = [job for job in self.jobs.values() if job.thread_count and not job.is_paused]
        total_threads = sum(job.thread_count for job in running_jobs)
        for job in running_jobs:
            core_fraction = min(1, self.core_count / total_threads)
            job.cpu_seconds += elapsed_seconds * job.thread_count * core_fraction
            if job.is_long_run:
                job.turn_seconds += elapsed_seconds
                if job.turn_seconds >= TURN_SECONDS:
                    job.turn_seconds = 0.0
                    job.queue_time = now
