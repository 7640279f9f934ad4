"""The *Download* section: choosing a result, waiting for its run, and sending the file."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from explorer import export
from explorer.core.stop import Stop
from explorer.core.templating import render_template
from explorer.panels.framework import file_names, lazy_widgets, widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.status import Status

_POLL_INTERVAL_SECONDS = 0.1
_INCOMPLETE_PART = "partial"


class Download(NamedTuple):
    """A result that a panel can save.

    `create_result` returns a table, figure or network for the current settings. It runs on a
    background thread, and raises ValueError if there is nothing to save.

    `is_pending` returns whether a task is still computing that result, and saving waits while it
    does. By default, saving waits for all of the panel's tasks.

    `list_name_parts` names the file after the result, if the panel's settings do not describe it.
    """

    title: str
    formats: Sequence[str]
    create_result: Callable[[], Any]
    is_pending: Callable[[], bool] | None = None
    list_name_parts: Callable[[Any], list[str]] | None = None


class _Request(NamedTuple):
    title: str
    format: str


class _File(NamedTuple):
    name: str
    content: bytes


def wait_while(condition: Callable[[], bool], stop: Stop) -> None:
    """Poll `condition` until it is false. It is a task for a runner that is not awaited."""
    while condition():
        stop.sleep(_POLL_INTERVAL_SECONDS)


class DownloadForm(lazy_widgets.HBox):
    """The controls that save one of `downloads`. `ExportBar` documents the parameters.

    A save that is requested during a run waits until the run finishes, is stopped or fails. It then
    has the result on screen, whose settings may have changed, and the file's name says which.
    """

    def __init__(
        self,
        context: ViewContext,
        downloads: Iterable[Download],
        *,
        list_file_name_parts: Callable[[], list[str]],
        send_file: Callable[[str, bytes], None],
    ) -> None:
        self._context = context
        self._downloads = {download.title: download for download in downloads}
        self._list_file_name_parts = list_file_name_parts
        self._send_file = send_file
        self._waiting_request: _Request | None = None
        self._written_request: _Request | None = None
        self._written_parts: list[str] = []

        self.status = Status()
        # This one pauses with the run that it waits for, and is not part of `context.is_busy`.
        self._wait_runner = context.create_runner(is_awaited=False, status=self.status)
        self._write_runner = context.create_runner(is_pausable=False, status=self.status)

        titles = {title: title for title in self._downloads}
        self.item_dropdown = widgets.create_dropdown("What", titles, width=280)
        self.format_dropdown = widgets.create_dropdown("Format", {"": ""}, width=110)
        self.save_button = widgets.create_button("Save file", primary=True)
        self.save_now_button = widgets.create_button("Save now")
        self.cancel_button = widgets.create_button("Cancel")
        self.progress = widgets.create_html().add_class("te-save-progress")
        dropdowns = [self.item_dropdown, self.format_dropdown]
        buttons = [self.save_button, self.save_now_button, self.cancel_button]
        super().__init__([*dropdowns, *buttons, self.progress, self.status])
        self.add_class("te-row")

        self._update_formats()
        self._set_waiting_request(None)
        context.on_change(self.item_dropdown, self._update_formats)
        context.on_change(self.format_dropdown, self.status.clear_errors)
        context.on_click(self.save_button, self._save_selected, status=self.status)
        context.on_click(self.save_now_button, self._save_now, status=self.status)
        context.on_click(self.cancel_button, self._cancel_waiting, status=self.status)

    def set_downloads(self, downloads: Iterable[Download]) -> None:
        """Replace what can be saved. The selected item and format stay if they are offered."""
        previous_titles = list(self._downloads)
        self._downloads = {download.title: download for download in downloads}
        if list(self._downloads) == previous_titles:
            return
        title, format = self.item_dropdown.value, self.format_dropdown.value
        self.item_dropdown.options = [(title, title) for title in self._downloads]
        if title in self._downloads:
            self.item_dropdown.value = title
            self.format_dropdown.value = format

    def clear_stale_errors(self) -> None:
        """Remove the error of the last save, if its result is changing or has changed."""
        request = self._written_request
        if request is None or self._write_runner not in self.status.errors:
            return
        if self._is_pending(request) or self._list_file_name_parts() != self._written_parts:
            self.status.clear_errors()

    def _update_formats(self) -> None:
        self.status.clear_errors()
        formats = self._downloads[self.item_dropdown.value].formats
        self.format_dropdown.options = [(format.upper(), format) for format in formats]
        self.format_dropdown.value = formats[0]

    def _is_pending(self, request: _Request) -> bool:
        """Return whether `request` must wait, for its result or for an earlier file."""
        with self._context.lock:
            download = self._downloads.get(request.title)
            if download and download.is_pending:
                return download.is_pending() or self._write_runner.is_busy
            return self._context.is_busy

    def _save_selected(self) -> None:
        request = _Request(self.item_dropdown.value, self.format_dropdown.value)
        is_double_click = self._write_runner.is_busy and request == self._written_request
        if not is_double_click:
            self.status.clear_errors()
            self._save_when_ready(request)

    def _save_when_ready(self, request: _Request) -> None:
        if not self._is_pending(request):
            self._cancel_waiting()
            self._start_writing(request, is_early=False)
            return
        self._set_waiting_request(request)
        task = functools.partial(wait_while, lambda: self._is_pending(request))
        self._wait_runner.start_task(task, lambda _: self._save_when_ready(request))

    def _save_now(self) -> None:
        # The wait continues until the file is sent, in case there is nothing to save yet.
        if self._waiting_request:
            self._start_writing(self._waiting_request, is_early=True)

    def _cancel_waiting(self) -> None:
        self._wait_runner.cancel()
        self._set_waiting_request(None)

    def _set_waiting_request(self, request: _Request | None) -> None:
        self._waiting_request = request
        for button in self.save_now_button, self.cancel_button:
            widgets.set_visible(button, request is not None)
        self._show_progress()

    def _show_progress(self, *, is_writing: bool = False, file_name: str = "") -> None:
        self.progress.value = render_template(
            "framework/save_progress.html.j2",
            waiting_request=self._waiting_request,
            is_writing=is_writing,
            file_name=file_name,
        )

    def _start_writing(self, request: _Request, *, is_early: bool) -> None:
        download = self._downloads.get(request.title)
        parts = self._list_file_name_parts()
        self._written_request, self._written_parts = request, parts
        markers = [_INCOMPLETE_PART] if is_early and self._is_pending(request) else []

        def create_file(_stop: Stop) -> list[_File | None]:
            if download is None:
                raise ValueError(f"“{request.title}” is no longer available, so it was not saved.")
            result = download.create_result()
            with self._context.lock:
                current_parts = file_names.remove_sample_count(self._list_file_name_parts())
            if current_parts != file_names.remove_sample_count(parts):
                return [None]  # `result` could have either settings
            attrs = getattr(result, "attrs", {})
            name_parts = file_names.correct_sample_count(parts, attrs)
            name_parts += file_names.list_result_parts(attrs)
            if download.list_name_parts:
                name_parts = download.list_name_parts(result)
            name = file_names.format_file_name(request.title, name_parts + markers, request.format)
            return [_File(name, export.to_bytes(result, request.format))]

        def send_or_retry(file: _File | None) -> None:
            if file:
                self._send_file(*file)
                if request == self._waiting_request:
                    self._cancel_waiting()
                self._show_progress(file_name=file.name)
            elif is_early:
                self._start_writing(request, is_early=True)
            else:
                self._save_when_ready(request)

        self._show_progress(is_writing=True)
        self._write_runner.start_stream(create_file, send_or_retry, on_error=self._show_progress)
