"""Noticing that a page no longer receives its updates."""

import threading
import time
from collections.abc import Callable

_PING_INTERVAL_SECONDS = 10.0  # a ping and its pong cost four messages
_PONG_TIMEOUT_SECONDS = 10.0


class Watchdog:
    """Pings a page at intervals, but only while updates are sent, so an idle page costs nothing.

    Parameters
    ----------
    send_ping : callable
        Sends a message that the page answers.
    set_responsive : callable
        Takes False when a ping times out, and True for each message of the page.
    """

    def __init__(
        self, send_ping: Callable[[], None], set_responsive: Callable[[bool], None]
    ) -> None:
        self._send_ping = send_ping
        self._set_responsive = set_responsive
        self._lock = threading.Lock()
        self._message_time: float | None = None  # until a page connects, which none may ever do
        self._timer: threading.Timer | None = None  # of the unanswered ping

    def record_update(self) -> None:
        """Send a ping, unless one is pending or the page has just sent a message."""
        with self._lock:
            if self._message_time is None or self._timer:
                return
            if time.monotonic() < self._message_time + _PING_INTERVAL_SECONDS:
                return
            self._timer = threading.Timer(
                _PONG_TIMEOUT_SECONDS, self._time_out, [self._message_time]
            )
            self._timer.daemon = True
            self._timer.start()
        self._send_ping()

    def record_message(self) -> None:
        """Record that the page is connected."""
        with self._lock:
            self._message_time = time.monotonic()
            if self._timer:
                self._timer.cancel()
                self._timer = None
        self._set_responsive(True)

    def _time_out(self, message_time: float) -> None:
        self._set_responsive(False)
        with self._lock:
            has_answer = self._message_time != message_time  # it may have arrived just now
            if not has_answer:
                self._timer = None
        if has_answer:
            self._set_responsive(True)
