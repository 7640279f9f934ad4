"""The server's kernels, and when each is shut down."""

import asyncio
from typing import Any

import traitlets
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

from explorer.server.kernel_pool import KernelPool
from explorer.server.kernel_provisioner import ForkServer

KERNEL_TIMEOUT_SECONDS = 600  # for a kernel's start and for its output, on a loaded machine


class ConnectionCullingKernelManager(AsyncMappingKernelManager):
    """Culls each kernel that has no connection. Jupyter's rule would keep one that is sampling.

    It counts checks, not elapsed time, because a preheated kernel is not checked while in the pool.
    """

    fork_kernels = traitlets.Bool(False).tag(config=True)
    pool_size = traitlets.Integer(0).tag(config=True)
    connect_timeout = traitlets.Integer(KERNEL_TIMEOUT_SECONDS).tag(config=True)

    _check_counts = traitlets.Dict()  # by kernel ID: the phase, and the checks since it began
    _ever_connected_ids = traitlets.Set()

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel_manager_class = "explorer.server.kernel_launcher.KernelLauncher"
        self.fork_server = ForkServer() if self.fork_kernels else None
        self._pool = KernelPool(self, self.pool_size) if self.pool_size else None

    def start_watching_activity(self, kernel_id: str) -> None:
        """Skip parsing a second copy of each message, as culling ignores activity."""
        self.get_kernel(kernel_id).execution_state = "idle"  # connections wait while "starting"

    def notify_connect(self, kernel_id: str) -> None:
        super().notify_connect(kernel_id)
        self._ever_connected_ids.add(kernel_id)
        self._check_counts.pop(kernel_id, None)

    def remove_kernel(self, kernel_id: str) -> Any:
        self._ever_connected_ids.discard(kernel_id)
        self._check_counts.pop(kernel_id, None)
        return super().remove_kernel(kernel_id)

    async def shutdown_all(self, now: bool = True) -> None:
        """Kill the kernels. Voila has already deleted the sockets for asking them to exit."""
        if self._pool:
            self._pool.stop()
        shutdowns = [self.shutdown_kernel(each, now=now) for each in self.list_kernel_ids()]
        await asyncio.gather(*shutdowns, return_exceptions=True)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if kernel_id not in self or self.kernel_model(kernel_id)["connections"]:
            return
        if kernel_id in self._ever_connected_ids:
            phase, timeout = "disconnected", self.cull_idle_timeout
        elif self.get_kernel(kernel_id).has_rendered:
            phase, timeout = "loading", self.connect_timeout
        else:
            phase, timeout = "rendering", KERNEL_TIMEOUT_SECONDS
        last_phase, check_count = self._check_counts.get(kernel_id, (phase, 0))
        check_count = check_count + 1 if phase == last_phase else 1
        self._check_counts[kernel_id] = phase, check_count
        if check_count * self.cull_interval > timeout:
            await self.shutdown_kernel(kernel_id)
