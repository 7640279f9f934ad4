"""The manager of one kernel, which starts it and creates its client."""

import sys
from typing import Any

import traitlets
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

from explorer.server.kernel_client import RenderingClient
from explorer.server.kernel_provisioner import ForkingProvisioner


class NativeKernelSpecManager(KernelSpecManager):
    """Runs this interpreter, even if the user has a `python3` kernel from another environment."""

    @traitlets.default("kernel_dirs")
    def _get_kernel_dirs(self) -> list[str]:
        return []


class KernelLauncher(ServerKernelManager):
    """Starts a `VisitorKernelApp`, from its parent's fork server if there is one."""

    has_rendered = False  # whether the notebook has run, so that its page can connect

    def client(self, **kwargs: Any) -> RenderingClient:
        self.client_factory = RenderingClient
        client: RenderingClient = super().client(context=RenderingClient.get_context(), **kwargs)
        return client

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return [sys.executable, "-P", "-m", "explorer.server.kernel_app", self.connection_file]

    async def start_kernel(self, **kwargs: Any) -> None:
        if fork_server := self.parent.fork_server:
            self.provisioner = ForkingProvisioner(
                parent=self,
                kernel_id=kwargs["kernel_id"],
                kernel_spec=self.kernel_spec,
                fork_server=fork_server,
            )
        await super().start_kernel(**kwargs)

    def emit(self, schema_id: str, data: dict[str, Any]) -> None:
        """Emit no event. Voila has no listener, and each kernel would load the schema again."""
