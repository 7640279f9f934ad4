"""The server's side of the CPU budget. `core/cpu_budget.py` has the kernels' and the protocol."""

import contextlib
import json
import math
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import Client, Connection, Listener

import joblib

from explorer.core.cpu_budget import ADDRESS_VARIABLE
from explorer.server.scheduling_policy import SchedulingPolicy

_TICK_SECONDS = 0.025
_LOAD_TOLERANCE = 0.2  # a smaller relative change is not worth a message to every kernel
_CONNECTION_BACKLOG = 128


@contextlib.contextmanager
def run_scheduler(core_count: int | None = None) -> Iterator[None]:
    """Share `core_count` cores, by default all, among the kernels that start during the body."""
    with Listener(backlog=_CONNECTION_BACKLOG) as listener:
        scheduler = _Scheduler(listener, SchedulingPolicy(core_count or joblib.cpu_count()))
        os.environ[ADDRESS_VARIABLE] = str(listener.address)
        try:
            yield
        finally:
            del os.environ[ADDRESS_VARIABLE]
            scheduler.close()


@dataclass(eq=False)
class _Kernel:
    connection: Connection
    job_ids: set[int] = field(default_factory=set)
    # What it was last sent. None forces the next message.
    paused_ids: set[int] | None = field(default_factory=set)
    load: float = 0.0


class _Scheduler:
    def __init__(self, listener: Listener, policy: SchedulingPolicy) -> None:
        self._listener = listener
        self._policy = policy
        self._kernels: set[_Kernel] = set()
        self._changed = threading.Condition()
        self._is_closed = False
        self._threads = [
            threading.Thread(target=target, daemon=True)
            for target in (self._accept_kernels, self._schedule_jobs)
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        Client(self._listener.address).close()  # closing the listener would not wake `accept`
        for thread in self._threads:
            thread.join()

    def _accept_kernels(self) -> None:
        while not self._is_closed:
            kernel = _Kernel(self._listener.accept())
            threading.Thread(target=self._receive_reports, args=[kernel], daemon=True).start()

    def _receive_reports(self, kernel: _Kernel) -> None:
        with self._changed:
            self._kernels.add(kernel)
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._update_job(kernel, *json.loads(kernel.connection.recv_bytes()))
        with self._changed:
            self._kernels.remove(kernel)
            for job_id in list(kernel.job_ids):
                self._update_job(kernel, job_id, None)
        kernel.connection.close()

    def _update_job(self, kernel: _Kernel, job_id: int, thread_count: int | None) -> None:
        with self._changed:
            self._policy.update_job((kernel, job_id), thread_count, time.monotonic())
            if thread_count is None:
                kernel.job_ids.discard(job_id)
                if job_id in (kernel.paused_ids or ()):
                    # The kernel has resumed it, but the message that pauses it may be in transit.
                    kernel.paused_ids = None
            else:
                kernel.job_ids.add(job_id)
            self._changed.notify()

    def _schedule_jobs(self) -> None:
        with self._changed:
            while not self._is_closed:
                paused_keys = self._policy.select_paused_jobs(time.monotonic())
                active_kernels = [kernel for kernel in self._kernels if kernel.job_ids]
                load = len(active_kernels) / self._policy.core_count
                for kernel in active_kernels:
                    paused_ids = {key for key in kernel.job_ids if (kernel, key) in paused_keys}
                    _send_schedule(kernel, paused_ids, load)
                self._changed.wait(_TICK_SECONDS if self._policy.is_oversubscribed else None)
            for kernel in self._kernels:
                _send_schedule(kernel, set(), 0.0)


def _send_schedule(kernel: _Kernel, paused_ids: set[int], load: float) -> None:
    if paused_ids == kernel.paused_ids and math.isclose(load, kernel.load, rel_tol=_LOAD_TOLERANCE):
        return
    kernel.paused_ids = paused_ids
    kernel.load = load
    with contextlib.suppress(OSError):  # `_receive_reports` removes a kernel that has exited
        kernel.connection.send_bytes(json.dumps([list(paused_ids), load]).encode())
