"""The WebSocket between a page and its kernel."""

from typing import Any

from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler


class KernelWebSocketHandler(VoilaKernelWebsocketHandler):
    """Discards a kernel's messages while a stale socket closes."""

    def write_message(self, message: bytes | dict[str, Any], binary: bool = False) -> Any:
        # With no connection, jupyter_server serializes in its legacy format. Voila would misread
        # that format's offset count, and block the server in a loop that allocates without bound.
        if self.ws_connection is None:
            return None
        return super().write_message(message, binary)
