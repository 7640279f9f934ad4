"""A kernel that is constructed in the fork server, and gets its sockets in each child.

ipykernel's constructor reads every imported module, so a child would copy their pages. Libraries
such as ipywidgets and pandas also set themselves up for a notebook only if a kernel exists when
they are imported.
"""

# mypy: allow-untyped-calls

import atexit
import json
import os
import select
import signal
import socket
import threading
from typing import Any, Self

import numpy as np
from ipykernel.ipkernel import IPythonKernel
from IPython.core.application import BaseIPythonApplication

from explorer.server.heap_trimming import HeapTrimmer
from explorer.server.kernel_app import VisitorKernelApp

_TRIM_INTERVAL_SECONDS = 3
_NICENESS_INCREMENT = 3


class ForkedKernel(IPythonKernel):
    """A kernel that takes its session and sockets after it is constructed."""

    @classmethod
    def instance(cls, *_args: Any, **traits: Any) -> Self:
        """Return the process's kernel, and assign `traits` to it even if it exists."""
        kernel = super().instance(**traits)
        if "session" in traits:
            del traits["user_ns"]  # None, which would replace the shell's namespace
            for name, value in traits.items():
                setattr(kernel, name, value)
            for publisher in kernel.shell.displayhook, kernel.shell.display_pub:  # type: ignore[union-attr]
                publisher.session = kernel.session
                publisher.pub_socket = kernel.iopub_socket
        return kernel


class ForkedKernelApp(VisitorKernelApp):
    """The application of the fork server, and then of each child."""

    def construct_kernel(self) -> None:
        """Create the kernel and its shell, with no thread, socket or session."""
        BaseIPythonApplication.initialize(self)
        self.kernel_class = ForkedKernel
        self.kernel = ForkedKernel.instance(parent=self, log=self.log, profile_dir=self.profile_dir)
        # ipykernel sets this later, but matplotlib reads it on import.
        os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")

    def run_child(self, connection: socket.socket) -> None:
        """Read a visitor's request from the web server's `connection`, and run its kernel."""
        # Exit handlers run in reverse, so this skips the parent's, and the interpreter's teardown,
        # which would copy every shared page.
        atexit.register(os._exit, 0)
        # The web server signals the kernel's process group. Linux shares the CPU equally between
        # sessions, so with one for each kernel the web server would starve as it relays for all.
        os.setpgid(0, 0)
        os.nice(_NICENESS_INCREMENT)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        connection.set_inheritable(False)
        try:
            connection.sendall(b"%d\n" % os.getpid())
            with connection.makefile("rb") as file:
                request = json.loads(file.readline())
        except OSError, ValueError:  # the web server has exited
            return
        threading.Thread(target=_watch_server, args=[connection.dup()], daemon=True).start()

        os.environ.clear()
        os.environ.update(request["env"])
        os.chdir(request["cwd"])
        np.random.seed()  # noqa: NPY002 (`random` and numba reseed themselves after a fork)
        self.parent_handle = os.getppid()  # or it prints instructions for a terminal's user
        self.run_kernel(request["connection_file"])

    def init_poller(self) -> None:
        """Outlive the fork server. `_watch_server` replaces polling for the parent."""


def _watch_server(connection: socket.socket) -> None:
    """Exit once the web server has. Until then, trim the heap after each computation."""
    trimmer = HeapTrimmer()
    while not select.select([connection], [], [], _TRIM_INTERVAL_SECONDS)[0]:
        trimmer.trim_if_idle()
    os._exit(0)
