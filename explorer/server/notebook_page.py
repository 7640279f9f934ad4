"""The requests that start and end a visitor's kernel."""

import asyncio
import contextlib
import re
import secrets
import time
from typing import Any

from jupyter_server.base.handlers import APIHandler
from tornado import web
from tornado.ioloop import IOLoop
from voila.tornado.handler import TornadoVoilaHandler

from explorer.server.admission import Slot, VisitorSlots
from explorer.server.kernel_manager import KERNEL_TIMEOUT_SECONDS
from explorer.server.plain_pages import write_page

RETRY_SECONDS = 10
_RELOAD_TIMEOUT_SECONDS = 2
_BROWSER_COOKIE = "triad-explorer-browser"
# Voila tells the handler nothing else of the kernel, which may be a preheated one.
_KERNEL_ID = re.compile(r'"kernelId": "([\w-]+)"')


class NotebookPageHandler(TornadoVoilaHandler):
    """Runs a notebook for a visitor, or shows that the server is full."""

    def initialize(self, slots: VisitorSlots, **options: Any) -> None:
        """Store the route's options."""
        super().initialize(**options)
        self._slots = slots
        self._is_disconnected = False
        self._is_flush_scheduled = False

    @web.authenticated
    async def get(self) -> None:
        # Reading this sets the cookie that a closing tab needs to shut its kernel down. Voila
        # omits it for a preheated page.
        _ = self.xsrf_token
        browser_id = self.get_cookie(_BROWSER_COOKIE) or secrets.token_hex(16)
        self.set_cookie(_BROWSER_COOKIE, browser_id, httponly=True, samesite="Lax")

        if slot := await self._acquire_slot(browser_id):
            await self._stream_notebook(slot)
        else:
            self.set_status(503)
            self.set_header("Retry-After", RETRY_SECONDS)
            write_page(
                self,
                "full",
                max_visitors=self._slots.max_visitors,
                is_at_limit=self._slots.is_at_limit,
                retry_seconds=RETRY_SECONDS,
            )

    def on_connection_close(self) -> None:
        self._is_disconnected = True

    async def _acquire_slot(self, browser_id: str) -> Slot | None:
        # A reloading browser's request can arrive before the news that its last page has closed.
        deadline = time.monotonic() + _RELOAD_TIMEOUT_SECONDS
        while not (slot := self._slots.acquire_slot(browser_id)):
            if kernel_id := self._slots.find_disconnected_kernel(browser_id):
                await _close_page(self._slots, self.kernel_manager, kernel_id)
                return self._slots.acquire_slot(browser_id)
            if not self._slots.has_slot(browser_id) or time.monotonic() > deadline:
                return None
            await asyncio.sleep(0.1)
        return slot

    async def _stream_notebook(self, slot: Slot) -> None:
        try:
            async for html in self.get_generator():
                if slot.kernel_id is None and (match := _KERNEL_ID.search(html)):
                    slot.kernel_id = match[1]
                if self._is_disconnected and self.request.request_time() > KERNEL_TIMEOUT_SECONDS:
                    break  # Voila yields heartbeats forever if the kernel fails to start
                self.write(html)
                # Voila flushes each of some 400 snippets. This flushes when it waits for a cell.
                if not self._is_flush_scheduled:
                    self._is_flush_scheduled = True
                    IOLoop.current().add_callback(self._flush_snippets)
        finally:
            slot.is_rendering = False
        if self._is_disconnected and slot.kernel_id:  # no page will ever connect to this kernel
            await _close_page(self._slots, self.kernel_manager, slot.kernel_id)

    def _flush_snippets(self) -> None:
        self._is_flush_scheduled = False
        if not self._finished and not self._is_disconnected:
            self.flush()


class ShutdownHandler(APIHandler):
    """Ends the kernel of a page that closes."""

    def initialize(self, slots: VisitorSlots) -> None:
        """Store the route's options."""
        self._slots = slots

    @web.authenticated
    async def post(self, kernel_id: str) -> None:
        await _close_page(self._slots, self.kernel_manager, kernel_id)
        self.set_status(204)


async def _close_page(slots: VisitorSlots, kernel_manager: Any, kernel_id: str) -> None:
    slots.reserve_slot(kernel_id)
    # The kernel may have ended already, or another request may be ending it.
    with contextlib.suppress(KeyError, web.HTTPError):
        await kernel_manager.shutdown_kernel(kernel_id)
