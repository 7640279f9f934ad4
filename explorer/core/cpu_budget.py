"""A kernel's side of the server's CPU budget. Without that server, nothing is limited.

Messages are JSON. A kernel sends `[job ID, busy thread count]`, with a count of null for a job that
has left. The scheduler, in `server/cpu_scheduler.py`, sends `[IDs of the paused jobs, load]`.
"""

import contextlib
import json
import os
import sys
import threading
from multiprocessing.connection import Client

from explorer.core.stop import Stop

ADDRESS_VARIABLE = "TRIAD_EXPLORER_SCHEDULER"
_UPDATE_CPU_FRACTION = 0.25  # of all cores, for the animations and partial results of all visitors
_MAX_UPDATE_INTERVAL_SECONDS = 3.0
_WORKER_NICENESS = 10

_client_lock = threading.Lock()
_clients: dict[str, SchedulerClient | None] = {}  # by address


class SchedulerClient:
    """A connection to the scheduler, which pauses and resumes the jobs that are reported to it."""

    def __init__(self, address: str) -> None:
        self.load = 0.0  # the number of visitors that have a job, for each core
        self._connection = Client(address)
        self._lock = threading.Lock()
        self._stops: dict[int, Stop] = {}  # by job ID
        threading.Thread(target=self._receive_messages, daemon=True).start()

    def report_job(self, stop: Stop, thread_count: int | None) -> None:
        """Report how many threads the job of `stop` keeps busy, or None to withdraw it."""
        with self._lock, contextlib.suppress(OSError):
            if thread_count is None:
                self._stops.pop(id(stop), None)
                stop.set_paused(self, False)
            else:
                self._stops[id(stop)] = stop
            self._connection.send_bytes(json.dumps([id(stop), thread_count]).encode())

    def _receive_messages(self) -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._apply_schedule(*json.loads(self._connection.recv_bytes()))
        self._apply_schedule([], 0.0)  # no job may wait for a scheduler that has gone

    def _apply_schedule(self, paused_ids: list[int], load: float) -> None:
        with self._lock:
            self.load = load
            for job_id, stop in self._stops.items():
                stop.set_paused(self, job_id in paused_ids)


def get_scheduler_client() -> SchedulerClient | None:
    """Return this process's connection to the scheduler, or None if there is no scheduler."""
    if not (address := os.environ.get(ADDRESS_VARIABLE)):
        return None
    with _client_lock:
        if address not in _clients:
            _clients[address] = None
            with contextlib.suppress(OSError):
                _clients[address] = SchedulerClient(address)
        return _clients[address]


def lower_thread_priority() -> None:
    """Let all visitors' controls go before the calling thread, for the rest of its life."""
    # Only Linux has a priority for each thread.
    if sys.platform == "linux" and get_scheduler_client():
        with contextlib.suppress(PermissionError):  # the process is already nicer than this
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _WORKER_NICENESS)


def get_update_interval(minimum_seconds: float, cost_seconds: float) -> float:
    """Return the time to leave between updates that each take `cost_seconds` of CPU time.

    It grows with the server's load, so that all visitors' updates take a fixed part of the CPU.
    """
    client = get_scheduler_client()
    interval = cost_seconds * client.load / _UPDATE_CPU_FRACTION if client else 0.0
    return max(minimum_seconds, min(interval, _MAX_UPDATE_INTERVAL_SECONDS))
