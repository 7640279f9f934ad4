"""The CPU time and the peak memory of a server and its clients during a run."""

import threading
import time

import psutil

from benchmarks.processes import ProcessTree, sum_proportional_megabytes

_CPU_INTERVAL_SECONDS = 5
_MEMORY_INTERVAL_SECONDS = 15  # reading forty PSS values occupies a core for a third of a second


class ResourceMonitor:
    """Samples on a thread. The descendants of this process, but for the server, are the browser."""

    def __init__(self, server_process):
        self.peak_server_megabytes = self.peak_browser_megabytes = 0
        self.cpu_seconds = {}  # by consumer, within the `with` block
        self.elapsed_seconds = 0
        self._server = ProcessTree(server_process)
        self._clients = ProcessTree(psutil.Process(), excluded=self._server)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample_until_stopped)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _sample_until_stopped(self):
        start_time = memory_time = time.monotonic()
        initial_seconds = self._sample_cpu_seconds()
        while not self._stop.wait(_CPU_INTERVAL_SECONDS):
            self._sample_cpu_seconds()
            if time.monotonic() - memory_time >= _MEMORY_INTERVAL_SECONDS:
                self._sample_memory()
                memory_time = time.monotonic()
        self.cpu_seconds = {
            name: seconds - initial_seconds[name]
            for name, seconds in self._sample_cpu_seconds().items()
        }
        self.elapsed_seconds = time.monotonic() - start_time
        self._sample_memory()

    def _sample_cpu_seconds(self):
        kernel_seconds = self._server.sample_descendant_seconds()
        self._clients.sample_cpu_seconds()
        client_seconds = dict(self._clients.seconds_by_process)
        own_seconds = client_seconds.pop(self._clients.root)
        return {
            "server": self._server.seconds_by_process[self._server.root],
            "kernels": kernel_seconds,
            "light clients": own_seconds - time.thread_time(),
            "Chromium": sum(client_seconds.values()),
            "this sampling": time.thread_time(),
        }

    def _sample_memory(self):
        server_megabytes = sum_proportional_megabytes(self._server.list_processes())
        self.peak_server_megabytes = max(self.peak_server_megabytes, server_megabytes)
        browser_processes = set(self._clients.list_processes()) - {self._clients.root}
        browser_megabytes = sum_proportional_megabytes(browser_processes)
        self.peak_browser_megabytes = max(self.peak_browser_megabytes, browser_megabytes)
