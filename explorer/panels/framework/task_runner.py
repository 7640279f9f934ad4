"""Background tasks for one view: a new task cancels the previous, and updates are throttled."""

import functools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Self

from explorer.core.cpu_budget import get_update_interval
from explorer.core.jobs import Job
from explorer.core.progress import describe_time_left, poll_in_background
from explorer.core.stop import Stop, Stopped
from explorer.panels.framework.status import Status

# The interval between updates. Jupyter's server drops messages above its rate limit, and a run that
# has lasted for seconds changes too little to be worth ten updates a second.
_MIN_INTERVAL_SECONDS = 0.1
_MAX_INTERVAL_SECONDS = 0.5
_INTERVAL_FRACTION = 0.1  # of the time since the task began
_CANCEL_TIMEOUT_SECONDS = 0.5  # the longest wait for a cancelled task that does not poll `stop`


class TaskRunner:
    """Runs one task at a time on a background thread, and draws what it yields.

    Parameters
    ----------
    lock : threading.RLock
        Held while drawing. A cancelled task is never drawn.
    status : Status
        Shows the errors of the task and of drawing.
    is_animation : bool
        Whether the tasks limit their own rate, so that the server's CPU budget never pauses them.
    """

    def __init__(
        self, lock: threading.RLock, status: Status, *, is_animation: bool = False
    ) -> None:
        self._lock = lock
        self._status = status
        self._task_lock = threading.Lock()
        self._is_animation = is_animation
        self._is_paused = False
        self._job = Job()
        self._on_error: Callable[[], None] | None = None
        self._thread: threading.Thread | None = None

    def start_stream[Snapshot](
        self,
        task: Callable[[Stop], Iterable[Snapshot]],
        draw: Callable[[Snapshot], None],
        *,
        on_error: Callable[[], None] | None = None,
        draw_time_left: Callable[[str], None] | None = None,
    ) -> None:
        """Cancel the current task, and start one that yields snapshots.

        Parameters
        ----------
        task : callable
            Takes a `Stop` and yields snapshots. It must not read or set any widget.
        draw : callable
            Takes a snapshot. Each must be complete, as any but the last may be skipped.
        on_error : callable, optional
            Called after the page has shown an error of `task` or `draw`.
        draw_time_left : callable, optional
            Called at intervals, also between snapshots, with the estimated time left as text.
        """
        with self._lock:
            self.cancel()
            self._on_error = on_error
            self._status.clear_error(self)
            self._job = Job(is_animation=self._is_animation)
            self._job.set_suspended(self._is_paused)
            self._thread = threading.Thread(
                target=self._run_task, args=(task, draw, draw_time_left, self._job), daemon=True
            )
            self._thread.start()

    def start_task[Result](
        self, task: Callable[[Stop], Result], draw: Callable[[Result], None]
    ) -> None:
        """Cancel the current task, and start one that returns a single result."""
        self.start_stream(lambda stop: [task(stop)], draw)

    def cancel(self) -> None:
        """Request the current task to stop, without waiting for it."""
        with self._lock:
            self._job.stop.request()

    def set_paused(self, is_paused: bool) -> None:
        """Suspend the current task and any later one where it next polls its `Stop`, or resume."""
        with self._lock:
            self._is_paused = is_paused
            self._job.set_suspended(is_paused)

    @property
    def is_busy(self) -> bool:
        """Whether the latest task is still running."""
        return self._thread is not None and self._thread.is_alive()

    def _run_task(
        self,
        task: Callable[[Stop], Iterable[Any]],
        draw: Callable[[Any], None],
        draw_time_left: Callable[[str], None] | None,
        job: Job,
    ) -> None:
        stop = job.stop

        def call_unless_stopped(callback: Callable[[Any], None], value: Any) -> None:
            with self._lock, self._report_errors(stop):
                if not stop.requested:  # `check` could pause while the lock is held
                    callback(value)

        def update_time_left() -> None:
            if draw_time_left and not job.is_suspended:
                call_unless_stopped(draw_time_left, describe_time_left(stop))

        polling = poll_in_background(update_time_left) if draw_time_left else nullcontext()
        throttle = _Throttle(functools.partial(call_unless_stopped, draw))
        with self._acquire_task_lock(stop), job.run(), self._report_errors(stop), throttle, polling:
            stop.check()
            for snapshot in task(stop):
                if stop.requested:
                    break
                throttle.submit(snapshot)

    @contextmanager
    def _acquire_task_lock(self, stop: Stop) -> Iterator[None]:
        """Wait for the previous task, so that dragging a slider does not accumulate threads."""
        deadline = time.monotonic() + _CANCEL_TIMEOUT_SECONDS
        is_acquired = False
        while not (is_acquired or stop.requested or time.monotonic() > deadline):
            is_acquired = self._task_lock.acquire(timeout=0.02)
        try:
            yield
        finally:
            if is_acquired:
                self._task_lock.release()

    @contextmanager
    def _report_errors(self, stop: Stop) -> Iterator[None]:
        try:
            yield
        except Stopped:
            pass
        except Exception as error:
            with self._lock:
                if not stop.requested:
                    self._status.show_error(self, error)
                    if self._on_error:
                        self._on_error()


class _Throttle:
    """Draws at most one snapshot for each update interval: the newest. Exiting draws the last."""

    def __init__(self, draw: Callable[[Any], None]) -> None:
        self._draw = draw
        self._pending: list[Any] = []  # at most one snapshot, which may be None
        self._timer: threading.Timer | None = None
        self._start_time = time.monotonic()
        self._next_draw_time = 0.0
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()

    def submit(self, snapshot: Any) -> None:
        with self._lock:
            self._pending = [snapshot]
            delay = self._next_draw_time - time.monotonic()
            if delay <= 0:
                self._flush()
            elif self._timer is None:
                self._timer = threading.Timer(delay, self._flush)
                self._timer.start()

    def _flush(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            if self._pending:
                start_cpu_time = time.thread_time()
                self._draw(self._pending.pop())
                cost_seconds = time.thread_time() - start_cpu_time
                now = time.monotonic()
                interval = min(_INTERVAL_FRACTION * (now - self._start_time), _MAX_INTERVAL_SECONDS)
                interval = max(interval, _MIN_INTERVAL_SECONDS)
                self._next_draw_time = now + get_update_interval(interval, cost_seconds)
