"""Results that are computed once for all processes that share a cache directory.

The first to ask takes a file lock and leads: it computes, and publishes its partial results. The
others follow those. If the leader is cancelled, suspended or killed, a follower takes over.

Everything here is stored on disk and reaches other visitors, so a user's data must never enter.
"""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from pathlib import Path

import filelock

from explorer.core import jobs
from explorer.core.cpu_budget import get_update_interval
from explorer.core.result_files import get_result_path, read_result, write_result
from explorer.core.stop import Stop

_PUBLISH_INTERVAL_SECONDS = 0.25
_MAX_PUBLISH_TIME_FRACTION = 0.05
_MIN_POLL_SECONDS = 0.01
_MAX_POLL_SECONDS = 0.2
_POLL_COST_SECONDS = 0.001


def get_shared_result[Result](
    key: object, compute: Callable[[], Result], stop: Stop | None = None
) -> Result:
    """Return the result that is stored under `key`, or else compute and store it.

    Parameters
    ----------
    key : object
        Its `repr` must identify the computation and all of its inputs.
    compute : callable
        Returns a picklable result that is not None.
    stop : Stop, optional
        Cancels the wait for another process.
    """
    results = stream_shared_result(key, lambda: [compute()], lambda _result: 1, stop or Stop())
    return deque(results).pop()


def stream_shared_result[Snapshot](
    key: object,
    create_stream: Callable[[], Iterable[Snapshot]],
    measure_progress: Callable[[Snapshot], float],
    stop: Stop,
) -> Generator[Snapshot]:
    """Yield some partial results of a stream, whoever computes them, and then the final one.

    Parameters
    ----------
    key : object
        As in `get_shared_result`.
    create_stream : callable
        Starts the computation, which yields picklable snapshots.
    measure_progress : callable
        Returns the finished fraction of a snapshot. The final one, and no other, has 1.
    stop : Stop
        Cancels the wait for another process.
    """
    entry = _Entry(key, measure_progress, stop)
    snapshots = entry.stream_snapshots(create_stream)
    best_progress = 0.0
    with contextlib.closing(snapshots):
        for snapshot in snapshots:
            # A new leader repeats the first snapshots of the previous one.
            if (progress := measure_progress(snapshot)) >= best_progress:
                best_progress = progress
                yield snapshot


class _Entry[Snapshot]:
    def __init__(
        self, key: object, measure_progress: Callable[[Snapshot], float], stop: Stop
    ) -> None:
        self._measure_progress = measure_progress
        self._stop = stop
        self._final_path = get_result_path(key)
        self._partial_path = self._final_path.with_suffix(".partial")

    def stream_snapshots(
        self, create_stream: Callable[[], Iterable[Snapshot]]
    ) -> Generator[Snapshot]:
        while (final := read_result(self._final_path)) is None:
            lock = _LeaderLock(self._final_path.with_suffix(".lock"))
            with contextlib.closing(lock), jobs.call_on_suspend(lock.close):
                yield from self._follow_leader(lock)
                if (final := read_result(self._final_path)) is None:
                    final = yield from self._lead_stream(create_stream, lock)
            if final is not None:
                break
            self._stop.check()
        yield final

    def _follow_leader(self, lock: _LeaderLock) -> Generator[Snapshot]:
        """Yield the leader's partial results until the lock is acquired or the result exists."""
        if lock.acquire():
            return
        poll_seconds = _MIN_POLL_SECONDS
        last_progress = -1.0
        with jobs.use_threads(0), self._stop.track("waiting for a shared result", 1) as counter:
            while read_result(self._final_path) is None and not lock.acquire():
                partial = read_result(self._partial_path)
                if partial is not None and self._measure_progress(partial) > last_progress:
                    counter[0] = last_progress = self._measure_progress(partial)
                    yield partial
                self._stop.sleep(get_update_interval(poll_seconds, _POLL_COST_SECONDS))
                poll_seconds = min(1.5 * poll_seconds, _MAX_POLL_SECONDS)

    def _lead_stream(
        self, create_stream: Callable[[], Iterable[Snapshot]], lock: _LeaderLock
    ) -> Generator[Snapshot, None, Snapshot | None]:
        """Yield the partial results. Return the final one, or None if another process leads."""
        publish_time = time.monotonic() + _PUBLISH_INTERVAL_SECONDS
        for snapshot in create_stream():
            if self._measure_progress(snapshot) == 1:
                write_result(self._final_path, snapshot)
                with contextlib.suppress(OSError):
                    self._partial_path.unlink(missing_ok=True)
                    lock.path.unlink()
                stored = read_result(self._final_path)  # its arrays take no private memory
                return snapshot if stored is None else stored
            if not lock.is_held and (not lock.acquire() or self._final_path.exists()):
                return None
            if (now := time.monotonic()) >= publish_time:
                write_result(self._partial_path, snapshot)
                min_interval = (time.monotonic() - now) / _MAX_PUBLISH_TIME_FRACTION
                publish_time = now + max(_PUBLISH_INTERVAL_SECONDS, min_interval)
            yield snapshot
        self._stop.check()
        raise RuntimeError("The stream ended before measure_progress returned 1.")


class _LeaderLock:
    """A file lock that any thread may release, and that a suspended job does not keep."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_held = False
        self._file_lock = filelock.FileLock(path, blocking=False, thread_local=False)
        self._thread_lock = threading.RLock()

    def acquire(self) -> bool:
        """Return whether no other job holds the lock, without waiting."""
        with self._thread_lock:
            try:
                self._file_lock.acquire()
            except filelock.Timeout:
                return False
            except OSError:  # the directory is read-only, so each process leads itself
                pass
            self.is_held = True
            if jobs.is_suspended():
                self.close()
            return True

    def close(self) -> None:
        with self._thread_lock:
            self.is_held = False
            self._file_lock.release()
