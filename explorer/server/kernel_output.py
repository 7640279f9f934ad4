"""A kernel's IOPub channel, with no switch to ipykernel's IOPub thread for a widget's message."""

import collections
import threading
from typing import Any

import zmq
from ipykernel.iostream import IOPubThread, OutStream


class DirectPublisher(IOPubThread):
    """Sends each message on the calling thread. Its own thread only flushes printed text."""

    def __init__(self, socket: zmq.Socket[bytes]) -> None:
        super().__init__(socket)  # type: ignore[no-untyped-call]
        self._messages = collections.deque[tuple[list[Any], dict[str, Any]]]()
        self._send_lock = threading.Lock()

    def send_multipart(self, frames: list[Any], **options: Any) -> None:
        self._messages.append((frames, options))
        # The lock's holder sends the whole queue. Waiting for it would deadlock if the garbage
        # collector closed a comm in the middle of a send.
        while self._messages and self._send_lock.acquire(blocking=False):
            try:
                while self._messages and not self.closed:
                    frames, options = self._messages.popleft()
                    self.socket.send_multipart(frames, **options)
                if self.closed:
                    self._messages.clear()
            finally:
                self._send_lock.release()


class LazyFlushStream(OutStream):
    """Skips a flush if nothing was written. ipykernel flushes twice after each request."""

    _has_text = False

    def write(self, string: str) -> int | None:  # type: ignore[override]
        length = super().write(string)
        self._has_text = True
        return length

    def flush(self) -> None:
        if self._has_text:
            self._has_text = False
            super().flush()  # type: ignore[no-untyped-call]
