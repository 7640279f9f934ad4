"""The kernel that runs a visitor's notebook: ipykernel, without what only a notebook editor uses.

Where kernels are not forked, `python -m explorer.server.kernel_app CONNECTION_FILE` starts one.
"""

# mypy: allow-untyped-calls

import sys
from typing import Any, Self

import zmq
from ipykernel.kernelapp import IPKernelApp
from traitlets.config import Config

from explorer.server.kernel_output import DirectPublisher


class VisitorKernelApp(IPKernelApp):
    """A kernel with no debugger, history, heartbeat or subshells, which drops no message."""

    @classmethod
    def create_instance(cls) -> Self:
        """Return the process's application, which still needs its `connection_file`."""
        sys.modules["debugpy"] = None  # type: ignore[assignment]  # ipykernel expects ImportError
        config = Config()
        config.HistoryManager.enabled = False
        config.IPKernelApp.capture_fd_output = False  # two threads, for output that no page shows
        config.IPKernelApp.outstream_class = "explorer.server.kernel_output.LazyFlushStream"
        return cls.instance(config=config)

    def run_kernel(self, connection_file: str) -> None:
        """Serve the sockets that `connection_file` names, until the kernel is shut down."""
        self.connection_file = connection_file
        self.initialize()
        self.log.setLevel(self.log_level)  # or each message builds several debug records
        self.start()

    def parse_command_line(self, argv: list[str] | None = None) -> None:
        """Skip building a parser, as there are no options."""

    def init_pdb(self) -> None:
        """Skip importing the debugger."""

    def init_extensions(self) -> None:
        """Load no IPython extension."""

    def init_code(self) -> None:
        """Run none of the host user's IPython startup files."""

    def init_heartbeat(self) -> None:
        """Start no heartbeat thread, as the server watches the process itself."""

    def init_control(self, context: zmq.Context[Any]) -> None:
        super().init_control(context)
        # The thread routes each message to a subshell, and a visitor cannot create one.
        self.shell_channel_thread.io_loop.close()
        self.shell_channel_thread = None

    def init_iopub(self, context: zmq.Context[Any]) -> None:
        # ipykernel's XPUB socket would have to be read by the IOPub thread.
        socket = context.socket(zmq.PUB)
        socket.linger = 1000
        socket.sndhwm = 0  # by default, ZeroMQ drops messages once the server is 1,000 behind
        self.iopub_port = self._bind_socket(socket, self.iopub_port)
        self.configure_tornado_logger()
        self.iopub_thread = DirectPublisher(socket)
        self.iopub_thread.start()
        self.iopub_socket = self.iopub_thread.background_socket


if __name__ == "__main__":
    VisitorKernelApp.create_instance().run_kernel(sys.argv[1])
