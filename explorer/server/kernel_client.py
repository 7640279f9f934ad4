"""The client through which the server runs a notebook, while it renders a visitor's page."""

import contextlib
import functools
import time
from queue import Empty
from typing import Any

import traitlets
import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.channels import AsyncZMQSocketChannel

_LIVENESS_INTERVAL_SECONDS = 1
_IOPUB_TIMEOUT_SECONDS = 0.02
_RECONNECT_INTERVAL_MS = 20


class _OutputChannel(AsyncZMQSocketChannel):
    """Skips widgets' messages unparsed, as the page requests every widget's state once it loads.

    Those of an `Output` widget pass, because the executor stands in for its front end.
    """

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._output_topics: set[bytes] = set()

    async def get_msg(self, timeout: float | None = None) -> dict[str, Any]:  # type: ignore[override]
        timeout_ms = None if timeout is None else int(1000 * timeout)
        while await self.socket.poll(timeout_ms):
            frames = await self.socket.recv_multipart()
            topic = frames[0]
            _, parts = self.session.feed_identities(frames)
            if topic.startswith(b"comm-") and b'"OutputModel"' in parts[4]:  # type: ignore[operator]
                self._output_topics.add(topic)
            if not topic.startswith(b"comm-") or topic in self._output_topics:
                return self.session.deserialize(parts)
        raise Empty


class RenderingClient(AsyncKernelClient):
    """A client with only the two channels that running a notebook needs, and no fixed delays."""

    iopub_channel_class = traitlets.Type(_OutputChannel)  # type: ignore[assignment]

    @staticmethod
    @functools.cache
    def get_context() -> zmq.asyncio.Context:
        """Return the context of all clients. By default, each has its own, with two threads."""
        context = zmq.asyncio.Context()
        # A client connects before its kernel listens, and ZeroMQ retries only after 100 ms.
        context.setsockopt(zmq.RECONNECT_IVL, _RECONNECT_INTERVAL_MS)
        return context

    def start_channels(self, *_args: Any, **_kwargs: Any) -> None:
        super().start_channels(stdin=False, hb=False, control=False)

    def stop_channels(self) -> None:
        # The base class would first open the other channels.
        self.shell_channel.stop()
        self.iopub_channel.stop()
        self.parent.has_rendered = True  # type: ignore[union-attr]

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """Return once both channels are connected. Raises `RuntimeError` if the kernel dies."""
        deadline = time.monotonic() + (timeout or float("inf"))
        self.kernel_info()
        while await self.is_alive() and time.monotonic() < deadline:
            try:
                await self.get_shell_msg(timeout=_LIVENESS_INTERVAL_SECONDS)
            except Empty:
                continue
            # IOPub may connect later than the shell channel, and miss the request's status.
            with contextlib.suppress(Empty):
                await self.get_iopub_msg(timeout=_IOPUB_TIMEOUT_SECONDS)
                return
            self.kernel_info()
        raise RuntimeError(f"The kernel died, or did not start within timeout={timeout} seconds.")
