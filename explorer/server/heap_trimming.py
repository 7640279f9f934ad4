"""Returning freed memory to the system, which glibc does only at the top of its heap."""

import ctypes
import time

_MIN_WORK_SECONDS = 0.2  # of CPU time, since the last trim
_MAX_IDLE_FRACTION = 0.1  # of a core; watching the live chain takes less


class HeapTrimmer:
    """Trims the heap once a computation has ended. During one, it would only add page faults."""

    def __init__(self) -> None:
        self._malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # musl has none
        self._check_time = time.monotonic()
        self._check_cpu_seconds = self._trim_cpu_seconds = time.process_time()

    def trim_if_idle(self) -> None:
        """Trim if the process has worked since the last trim, but not since the last call."""
        now, cpu_seconds = time.monotonic(), time.process_time()
        load = (cpu_seconds - self._check_cpu_seconds) / (now - self._check_time)
        self._check_time, self._check_cpu_seconds = now, cpu_seconds
        has_worked = cpu_seconds - self._trim_cpu_seconds > _MIN_WORK_SECONDS
        if self._malloc_trim and has_worked and load < _MAX_IDLE_FRACTION:
            self._malloc_trim(0)
            self._trim_cpu_seconds = cpu_seconds
