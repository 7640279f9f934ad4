import asyncio
import concurrent.futures
import urllib.request

import pytest

from tests.browser import harness
from tests.support.kernel_reports import fetch_report, serve_report
from tests.support.light_client import LightClient
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

UPDATE_COUNT = 10_000
COUNTER_CODE = f"""
import os
import ipywidgets

def send_updates(_change):
    for value in range(1, {UPDATE_COUNT} + 1):
        counter.value = value
    open(os.environ["FINISHED_PATH"], "w").close()

trigger = ipywidgets.IntText(description="Trigger")
trigger.observe(send_updates, "value")
counter = ipywidgets.IntText(description="Counter")
ipywidgets.VBox([trigger, counter])
"""


class RecordingClient(LightClient):
    def __init__(self):
        super().__init__()
        self.values = []

    def _store_state(self, model_id, state):
        super()._store_state(model_id, state)
        if state.keys() == {"value"}:
            self.values.append(state["value"])


@pytest.fixture(scope="module")
def finished_path(tmp_path_factory):
    return tmp_path_factory.mktemp("counter") / "finished"


@pytest.fixture(scope="module")
def counter_server(finished_path):
    with harness.serve_code(COUNTER_CODE, env={"FINISHED_PATH": str(finished_path)}) as server:
        yield server


def run_with_client(server, visit):
    async def run_visit():
        client = RecordingClient()
        async with asyncio.timeout(120):
            await client.open_page(server.url)
            try:
                await visit(client)
            finally:
                await client.aclose()

    asyncio.run(run_visit())


def test_no_update_is_dropped_while_server_is_stalled(counter_server, finished_path):
    async def visit(client):
        await client.enter_number("Trigger", 1)
        await client.wait_until(lambda: client.values)
        counter_server.process.suspend()
        try:
            wait_until(finished_path.exists)
        finally:
            counter_server.process.resume()
        await client.wait_until(lambda: client.values[-1] == UPDATE_COUNT)
        assert client.values == list(range(1, UPDATE_COUNT + 1))

    run_with_client(counter_server, visit)


def test_visitor_cannot_run_code(counter_server):
    async def visit(client):
        client._send_message("execute_request", {"code": "counter.value = -1", "silent": False})
        await client.enter_number("Trigger", 1)
        await client.wait_until(lambda: client.values)
        assert client.values[0] == 1

    run_with_client(counter_server, visit)


def test_output_widget_captures_output_while_page_renders():
    code = "import ipywidgets\noutput = ipywidgets.Output()\nwith output: print('captured')\noutput"

    async def visit(client):
        outputs = client.models.states[client._root_id]["outputs"]
        assert [output["text"] for output in outputs] == ["captured\n"]

    with harness.serve_code(code) as server:
        run_with_client(server, visit)


def test_kernel_is_culled_when_rendered_page_never_connects():
    patch_code = "kernel_config.CONNECT_TIMEOUT_SECONDS = 4"
    with serve_report(patch_code=patch_code) as server:
        pid = fetch_report(server)["pid"]
        assert [kernel.pid for kernel in server.list_kernels()] == [pid]
        wait_until(lambda: not server.list_kernels())


def test_disconnected_kernel_outlives_connect_timeout():
    patch_code = "kernel_config.CONNECT_TIMEOUT_SECONDS = 8"

    async def visit(client):
        [disconnected_kernel] = server.list_kernels()
        await client._socket.close()
        await asyncio.to_thread(lambda: urllib.request.urlopen(server.url).read())
        await asyncio.to_thread(wait_until, lambda: len(server.list_kernels()) == 1)
        assert server.list_kernels() == [disconnected_kernel]

    with harness.serve_code(COUNTER_CODE, patch_code=patch_code) as server:
        run_with_client(server, visit)


def test_burst_starts_own_kernels_and_pool_is_filled_afterwards():
    code = "import os; report = {'is_preheated': os.environ['VOILA_PREHEAT'] == 'True'}"
    with serve_report(code, preheat=2) as server:
        wait_until(lambda: len(server.list_kernels()) == 2)
        with concurrent.futures.ThreadPoolExecutor(6) as executor:
            reports = list(executor.map(fetch_report, [server] * 6))
        assert sum(report["is_preheated"] for report in reports) == 2
        assert len({report["pid"] for report in reports}) == 6
        wait_until(lambda: len(server.list_kernels()) == 8)
        assert fetch_report(server)["is_preheated"]
