"""Background jobs, which pause while they are hidden or the server's CPU budget is spent."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator

from explorer.core.cpu_budget import get_scheduler_client
from explorer.core.stop import Stop

_current_job = contextvars.ContextVar["Job | None"]("current_job", default=None)

_registry_lock = threading.Lock()
_running_jobs: set[Job] = set()
_urgent_jobs: set[Job] = set()


class Job:
    """One background task. It reports how many threads it keeps busy to the server's scheduler.

    Parameters
    ----------
    is_animation : bool
        An animation limits its own rate, so the scheduler counts no thread for it.
    """

    def __init__(self, *, is_animation: bool = False) -> None:
        self.stop = Stop()
        self.is_suspended = False
        self._is_animation = is_animation
        self._lock = threading.RLock()
        self._thread_counts: dict[object, int] = {}  # of the open `use_threads` blocks, in order
        self._suspend_callbacks: list[Callable[[], None]] = []

    @contextlib.contextmanager
    def run(self) -> Iterator[None]:
        """Make this the calling thread's job while the body runs."""
        with _register_job(self, _running_jobs), _current_job.set(self), use_threads(1):
            yield

    def set_suspended(self, is_suspended: bool) -> None:
        """Pause the job until further notice, or resume it."""
        with self._lock:
            if is_suspended == self.is_suspended:
                return
            self.is_suspended = is_suspended
            self.stop.set_paused("suspended", is_suspended)
            self._report_thread_count()
            if is_suspended:
                for callback in self._suspend_callbacks:
                    callback()

    def _report_thread_count(self) -> None:
        thread_count = None
        if self._thread_counts and not self.is_suspended:
            thread_count = 0 if self._is_animation else next(reversed(self._thread_counts.values()))
        if client := get_scheduler_client():
            client.report_job(self.stop, thread_count)


@contextlib.contextmanager
def use_threads(thread_count: int) -> Iterator[None]:
    """Declare that the current job, if any, keeps `thread_count` threads busy. 0 means waiting."""
    if not (job := _current_job.get()):
        yield
        return
    block_key = object()
    with job._lock:
        job._thread_counts[block_key] = thread_count
        job._report_thread_count()
    try:
        yield
    finally:
        with job._lock:
            del job._thread_counts[block_key]
            job._report_thread_count()


@contextlib.contextmanager
def pause_other_jobs() -> Iterator[None]:
    """Pause this process's other jobs during a short body, which would wait for them at the GIL."""
    with _register_job(_current_job.get() or Job(), _urgent_jobs):
        yield


@contextlib.contextmanager
def _register_job(job: Job, registry: set[Job]) -> Iterator[None]:
    def change_registry(change: Callable[[Job], None]) -> None:
        with _registry_lock:
            change(job)
            for each in _running_jobs:
                each.stop.set_paused("urgent", bool(_urgent_jobs) and each not in _urgent_jobs)

    change_registry(registry.add)
    try:
        yield
    finally:
        change_registry(registry.discard)


@contextlib.contextmanager
def call_on_suspend(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback`, from any thread, if the current job is suspended during the body."""
    job = _current_job.get() or Job()
    with job._lock:
        job._suspend_callbacks.append(callback)
        if job.is_suspended:
            callback()
    try:
        yield
    finally:
        with job._lock:
            job._suspend_callbacks.remove(callback)


def is_suspended() -> bool:
    """Return whether the calling thread has a job, and that job is suspended."""
    job = _current_job.get()
    return job is not None and job.is_suspended
