"""A visitor that speaks a served page's HTTP and widget protocol, but draws nothing.

It takes a small fraction of a browser's CPU, so that a whole class fits on the server's machine.
"""

import asyncio
import contextlib
import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from websockets.asyncio.client import connect

from tests.support.http_session import HttpSession
from tests.support.kernel_messages import SUBPROTOCOL, Message, encode_message
from tests.support.page_scripts import PageScripts
from tests.support.widget_models import WidgetModels, extract_text, insert_buffers

_PAGE_CONFIG = re.compile(r'id="jupyter-config-data"[^>]*>(.*?)</script>', re.DOTALL)
_ROOT_MODEL_ID = re.compile(r'"model_id": "(\w+)"')
_KERNEL_POLL_SECONDS = 10  # as in page.js


def record_static_paths(page, url):
    """Open `url` in a new Playwright `page`, and return a list that collects its static files."""
    paths = []

    def record_request(request):
        address = urlsplit(request.url)
        is_static = request.resource_type != "document" and "/api/kernels" not in address.path
        if address.scheme == "http" and request.method == "GET" and is_static:
            paths.append(_get_request_path(request.url))

    page.on("request", record_request)
    page.goto(url)
    return paths


class LightClient:
    """One visitor, who downloads `static_paths` as a browser with an empty cache would.

    Controls are found by the start of their label, among the visible widgets. No method has a
    timeout, so use `asyncio.timeout`. A lost connection raises ConnectionError in `wait_until`.
    """

    def __init__(self, static_paths=(), on_send=None):
        self.models = WidgetModels()
        self.errors = []  # that the page displayed or the kernel reported
        self._static_paths = static_paths
        self._on_send = on_send  # it receives each WebSocket frame
        self._session_id = str(uuid.uuid4())
        self._control_comm_id = str(uuid.uuid4())
        self._http = self._socket = self._scripts = self._kernel_id = self._root_id = None
        self._base_path = "/"
        self._tasks = []
        self._failure = None
        self._outbox = asyncio.Queue()
        self._waiters = {}  # the condition of each future
        self._has_kernel_info = self._has_states = False
        self._unacknowledged_updates = {}  # the model ID, by message ID
        self._deferred_states = {}  # by the ID of each model that has an unacknowledged update

    async def open_page(self, url):
        """Load the page at `url`, connect to its kernel, and render its widgets."""
        self._http = HttpSession(url)
        self._scripts = PageScripts(self, url)
        markup = (await self._fetch_path(_get_request_path(url))).decode_text()
        config = json.loads(_PAGE_CONFIG.search(markup)[1])
        self._kernel_id, self._base_path = config["kernelId"], config["baseUrl"]
        self._root_id = _ROOT_MODEL_ID.search(markup)[1]
        await asyncio.gather(*map(self._fetch_path, self._static_paths))
        await self._connect_to_kernel()
        await self._request_states()
        self._render_widgets()

    async def aclose(self):
        """Close the page, which asks the server to shut its kernel down."""
        for task in self._tasks:
            task.cancel()
        if self._socket:
            await self._socket.close()
        if self._kernel_id:
            path = f"{self._base_path}voila/api/shutdown/{self._kernel_id}"
            headers = {"X-XSRFToken": self._http.cookies.get("_xsrf", ""), "Content-Length": "0"}
            with contextlib.suppress(OSError, EOFError):
                await self._http.send_request(path, "POST", headers)
        if self._http:
            self._http.close()

    async def open_tab(self, title):
        model_id = self._find_widget(lambda state: "te-tabs" in state.get("_dom_classes", ()))
        self.set_state(model_id, index=self.models.states[model_id]["_options_labels"].index(title))
        self.send_event(model_id, {"event": "click"})

    async def select_option(self, label, title):
        model_id = self._find_control(label)
        self.set_state(model_id, index=self.models.states[model_id]["_options_labels"].index(title))

    async def expand_section(self, title):
        self.set_state(self._find_control(title), value=True)
        visible_count = len(self._list_visible_ids())
        await self.wait_until(lambda: len(self._list_visible_ids()) > visible_count)

    async def enter_number(self, label, value):
        self.set_state(self._find_control(label), value=value)

    move_slider = enter_number

    async def get_slider_value(self, label):
        return self.models.states[self._find_control(label)]["value"]

    def has_control(self, label):
        return self._find_widget(lambda state: _has_label(state, label)) is not None

    async def shows_view(self, view):
        return view.matches_models(self.models)

    async def wait_for_view(self, view):
        await self.wait_until(lambda: view.matches_models(self.models))

    async def wait_until(self, condition):
        """Return once `condition()` is true. It is called after each change of a widget."""
        if self._failure:
            raise self._failure
        if condition():
            return
        future = asyncio.get_running_loop().create_future()
        self._waiters[future] = condition
        try:
            await future
        finally:
            del self._waiters[future]

    def set_state(self, model_id, **state):
        """Change a widget. As in ipywidgets, changes merge until the kernel is idle again."""
        self.models.update_state(model_id, state)
        if model_id in self._deferred_states:
            self._deferred_states[model_id].update(state)
            return
        data = {"method": "update", "state": state, "buffer_paths": []}
        message_id = self._send_message("comm_msg", {"comm_id": model_id, "data": data})
        self._unacknowledged_updates[message_id] = model_id
        self._deferred_states[model_id] = {}

    def send_event(self, model_id, content):
        """Send a custom message, as `model.send` does."""
        data = {"method": "custom", "content": content}
        self._send_message("comm_msg", {"comm_id": model_id, "data": data})

    async def _fetch_path(self, path):
        response = await self._http.send_request(path)
        if response.status != 200:
            raise ConnectionError(f"GET {path} gave status {response.status}.")
        return response

    async def _connect_to_kernel(self):
        kernel_path = f"{self._base_path}api/kernels/{self._kernel_id}"
        await self._fetch_path(kernel_path)
        socket_origin = self._http.origin.replace("http", "ws", 1)
        self._socket = await connect(
            f"{socket_origin}{kernel_path}/channels?session_id={self._session_id}",
            origin=self._http.origin,
            subprotocols=[SUBPROTOCOL],
            compression="deflate",  # Chromium's offer: permessage-deflate; client_max_window_bits
            additional_headers={"Cookie": self._http.cookie_header},
            proxy=None,
            open_timeout=None,
            ping_interval=None,
            max_size=None,
            max_queue=None,
        )
        for loop in self._receive_frames(), self._send_frames(), self._poll_kernel(kernel_path):
            self._tasks.append(asyncio.create_task(loop))
            self._tasks[-1].add_done_callback(self._on_task_end)
        self._send_message("kernel_info_request", {})
        await self.wait_until(lambda: self._has_kernel_info)

    async def _request_states(self):
        comm = {"comm_id": self._control_comm_id, "data": {}}
        target = {"target_name": "jupyter.widget.control"}
        self._send_message("comm_open", comm | target, {"version": "1.0.0"})
        self._send_message("comm_msg", comm | {"data": {"method": "request_states"}})
        await self.wait_until(lambda: self._has_states)
        self._send_message("comm_close", comm)

    async def _poll_kernel(self, kernel_path):
        while True:
            await asyncio.sleep(_KERNEL_POLL_SECONDS)
            await self._fetch_path(f"{kernel_path}?no_track_activity=1")

    async def _send_frames(self):
        while True:
            await self._socket.send(await self._outbox.get())

    async def _receive_frames(self):
        while True:
            if self._handle_message(Message(await self._socket.recv())):
                for future, condition in self._waiters.items():
                    if not future.done() and condition():
                        future.set_result(None)

    def _on_task_end(self, task):
        if task.cancelled() or (error := task.exception()) is None or self._failure:
            return
        self._failure = ConnectionError(f"The connection to the kernel failed: {error!r}")
        self._failure.__cause__ = error
        self.errors.append(str(self._failure))
        for future in self._waiters:
            if not future.done():
                future.set_exception(self._failure)

    def _send_message(self, message_type, content, metadata=None):
        message_id, frame = encode_message(self._session_id, message_type, content, metadata)
        self._outbox.put_nowait(frame)
        if self._on_send:
            self._on_send(frame)
        return message_id

    def _handle_message(self, message):
        """Apply `message`, and return whether a waiter's condition may have changed."""
        match message.message_type:
            case "status":
                self._handle_status(message)
                return False
            case "comm_msg":
                self._handle_comm_message(message)
            case "comm_open":
                self._apply_state(message.content, message.buffers)
            case "comm_close":
                self.models.remove_model(message.content["comm_id"])
            case "kernel_info_reply":
                self._has_kernel_info = True
            case "error" | "stream":
                self._record_output(message.content)
        return True

    def _record_output(self, content):
        # ipykernel looks a comm up when its message arrives, perhaps before handling `comm_open`.
        if content.get("text") != f"No such comm: {self._control_comm_id}\n":
            self.errors.append(f"Kernel output: {content}")

    def _handle_status(self, message):
        execution_state = message.content["execution_state"]
        if execution_state in ("dead", "restarting"):
            raise ConnectionError(f"The kernel's status is {execution_state!r}.")
        if execution_state == "idle" and self._unacknowledged_updates:
            model_id = self._unacknowledged_updates.pop(message.parent_id, None)
            if state := self._deferred_states.pop(model_id, None):
                self.set_state(model_id, **state)

    def _handle_comm_message(self, message):
        content = message.content
        model_id, data = content["comm_id"], content["data"]
        method = data["method"]
        if method == "update_states":
            states = insert_buffers(data["states"], data["buffer_paths"], message.buffers)
            for state_id, model in states.items():
                self._store_state(state_id, model["state"])
            self._has_states = True
        elif model_id not in self.models.states:
            return  # a browser also drops the messages of a model that it has not yet created
        elif method == "update":  # not "echo_update", which repeats this client's own change
            self._apply_state(content, message.buffers)
        elif method == "custom":
            self._scripts.handle_event(model_id, data["content"])

    def _apply_state(self, content, buffers):
        data = content["data"]
        state = insert_buffers(data["state"], data["buffer_paths"], buffers)
        self._store_state(content["comm_id"], state)
        self._scripts.handle_update(content["comm_id"], state)
        if "children" in state and self._has_states:
            self._render_widgets()

    def _store_state(self, model_id, state):
        self.models.update_state(model_id, state)
        value = state.get("value")
        if isinstance(value, str) and 'class="te-error"' in value:
            self.errors.append(extract_text(value))

    def _render_widgets(self):
        for model_id in self.models.iterate_tree(self._root_id, include_hidden=True):
            self._scripts.render_widget(model_id)

    def _list_visible_ids(self):
        return list(self.models.iterate_tree(self._root_id, include_hidden=False))

    def _find_widget(self, predicate):
        states = self.models.states
        return next((each for each in self._list_visible_ids() if predicate(states[each])), None)

    def _find_control(self, label):
        model_id = self._find_widget(lambda state: _has_label(state, label))
        if model_id is None:
            raise LookupError(f"No visible control has a label that starts with {label!r}.")
        return model_id


def _has_label(state, label):
    return state.get("description", "").startswith(label)


def _get_request_path(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def run_clients(coroutine, timeout=300):
    """Run `coroutine` on a new thread, as Playwright occupies this thread's event loop."""
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(asyncio.run, asyncio.wait_for(coroutine, timeout)).result()
