"""The web server's side of forking kernels. `fork_server.py` describes the protocol."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

import traitlets
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

# -P keeps the working directory off the import path.
_FORK_SERVER_COMMAND = [sys.executable, "-P", "-m", "explorer.server.fork_server"]
# These libraries start their threads on import, and a fork copies only the calling thread.
_SINGLE_THREAD_ENV = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_FORK_ATTEMPT_COUNT = 2


class ForkedProcess:
    """A forked kernel, with the part of `subprocess.Popen` that `LocalProvisioner` uses."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int, connection: socket.socket) -> None:
        self.pid = pid
        self._connection = connection

    def poll(self) -> int | None:
        """Return None while the process runs, and then 0, as only its parent has the status."""
        try:
            self._connection.recv(1)  # the kernel writes nothing after its PID
        except BlockingIOError:
            return None
        except OSError:
            pass
        self._connection.close()
        return 0

    wait = poll  # it is called only once the process has exited

    def send_signal(self, signal_number: int) -> None:
        """Signal the process group, unless the process has exited and its PID may be reused."""
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal_number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)


class ForkServer:
    """Starts the fork server, starts it again if it dies, and requests kernels from it."""

    def __init__(self) -> None:
        self._start_process()

    async def fork_kernel(
        self, connection_file: str, env: dict[str, str], cwd: str
    ) -> ForkedProcess:
        """Return a new kernel. Raises `OSError` if the fork server dies or cannot fork."""
        loop = asyncio.get_running_loop()
        if self._process.poll() is not None:
            self._control.close()
            self._start_process()
        process = self._process
        connection, kernel_connection = socket.socketpair()
        connection.setblocking(False)
        try:
            with kernel_connection:
                socket.send_fds(self._control, [b"\0"], [kernel_connection.fileno()])
            if not (reply := await loop.sock_recv(connection, 32)):
                raise ConnectionResetError(f"The fork server, PID {process.pid}, has exited.")
            env = env | _SINGLE_THREAD_ENV
            request = {"connection_file": connection_file, "env": env, "cwd": cwd}
            await loop.sock_sendall(connection, json.dumps(request).encode() + b"\n")
        except BaseException as error:
            connection.close()
            if isinstance(error, ConnectionError):
                process.kill()  # its sockets close before `poll` reports its exit
                process.wait()
            raise
        return ForkedProcess(int(reply), connection)

    def _start_process(self) -> None:
        self._control, server_control = socket.socketpair()
        self._control.setblocking(False)
        with server_control:
            self._process = subprocess.Popen(
                _FORK_SERVER_COMMAND,
                stdin=server_control.fileno(),
                env=os.environ | _SINGLE_THREAD_ENV,
                start_new_session=True,  # Ctrl-C is for the web server alone
            )


class ForkingProvisioner(LocalProvisioner):
    """Forks a kernel, or starts it as a new process if the fork server keeps failing."""

    fork_server = traitlets.Instance(ForkServer)

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        self.cwd = kwargs.get("cwd") or Path.cwd()
        connection_file = cmd[-1]
        for _ in range(_FORK_ATTEMPT_COUNT):
            try:
                process = await self.fork_server.fork_kernel(
                    connection_file, kwargs["env"], str(self.cwd)
                )
            except OSError as error:
                self.log.error("Could not fork a kernel: %s", error)
            else:
                self.process = process  # type: ignore[assignment]
                self.pid, self.pgid = process.pid, None
                return self.connection_info
        return await super().launch_kernel(cmd, **kwargs)
