"""The memory and processor time of psutil processes, and of whole process trees."""

import contextlib
import time

import psutil

_IDLE_CORE_FRACTION = 0.05
_IDLE_WINDOW_SECONDS = 1.5


def get_resident_megabytes(process):
    return process.memory_info().rss / 1e6


def sum_proportional_megabytes(processes):
    """Return the total PSS, which counts a shared page once."""
    total_bytes = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # it is exiting
            total_bytes += process.memory_full_info().pss
    return total_bytes / 1e6


class ProcessTree:
    """A process and its descendants, without those of the tree `excluded`.

    Call `sample_cpu_seconds` regularly: a process that exits with no parent in the tree waiting for
    it keeps the CPU time of its last sample.
    """

    def __init__(self, root, excluded=None):
        self.root = root
        self.seconds_by_process = {}  # of every process seen, without its children
        self._excluded = excluded

    def list_processes(self):
        """Return the running processes, including those that have lost their parent."""
        processes = {self.root, *self.seconds_by_process}
        with contextlib.suppress(psutil.NoSuchProcess):
            processes.update(self.root.children(recursive=True))
        if self._excluded:
            processes.difference_update(self._excluded.list_processes())
        return [process for process in processes if process.is_running()]

    def sample_cpu_seconds(self):
        """Return the CPU time of the tree so far, including that of processes that have exited."""
        running_seconds = reaped_seconds = 0
        for process in self.list_processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                times = process.cpu_times()
                self.seconds_by_process[process] = times.user + times.system
                running_seconds += times.user + times.system
                reaped_seconds += times.children_user + times.children_system
        # Both are lower bounds, as a process can exit unreaped, or live between two samples.
        return max(sum(self.seconds_by_process.values()), running_seconds + reaped_seconds)

    def sample_descendant_seconds(self):
        """As `sample_cpu_seconds`, without the root process."""
        return self.sample_cpu_seconds() - self.seconds_by_process[self.root]

    def wait_until_idle(self, sleep=time.sleep, timeout=600):
        deadline = time.monotonic() + timeout
        previous_seconds = self.sample_cpu_seconds()
        while time.monotonic() < deadline:
            sleep(_IDLE_WINDOW_SECONDS)
            seconds = self.sample_cpu_seconds()
            if seconds - previous_seconds < _IDLE_CORE_FRACTION * _IDLE_WINDOW_SECONDS:
                return
            previous_seconds = seconds
        raise TimeoutError(f"Process {self.root.pid} is still busy after timeout={timeout} s.")

    def find_busiest_descendant(self, earlier_seconds):
        """Return the descendant with the most CPU time since a copy of `seconds_by_process`."""
        self.sample_cpu_seconds()
        increases = {
            process: seconds - earlier_seconds.get(process, 0)
            for process, seconds in self.seconds_by_process.items()
            if process != self.root and process.is_running()
        }
        return max(increases, key=increases.get)
