"""Filling Voila's pool of preheated kernels only while no visitor is arriving.

Voila replaces each kernel a second after it is taken, and makes the next visitor wait for that one.
With its own pool size at zero, a visitor who finds the pool empty starts a kernel at once.
"""

from typing import Any

from tornado.ioloop import IOLoop, PeriodicCallback

_QUIET_SECONDS = 3


class KernelPool:
    """Keeps `size` kernels in the pool of `manager`, a `VoilaKernelManager`."""

    def __init__(self, manager: Any, size: int) -> None:
        self._manager = manager
        self._size = size
        self._last_state: tuple[int, frozenset[str]] | None = None
        self._timer = PeriodicCallback(self._fill_if_quiet, 1000 * _QUIET_SECONDS)
        self._timer.start()
        IOLoop.current().add_callback(self._fill_pool)

    def stop(self) -> None:
        """Start no further kernel."""
        self._timer.stop()

    def _fill_if_quiet(self) -> None:
        # An arrival either takes a kernel from the pool or starts one.
        pooled_count = self._manager.get_pool_size(self._manager.notebook_path)
        state = pooled_count, frozenset(self._manager.list_kernel_ids())
        if state == self._last_state and pooled_count < self._size:
            self._fill_pool()
        self._last_state = state

    def _fill_pool(self) -> None:
        settings = self._manager.kernel_pools_config["default"]
        settings["pool_size"] = self._size
        try:
            self._manager.fill_if_needed(delay=0, notebook_name=self._manager.notebook_path)
        finally:
            settings["pool_size"] = 0
