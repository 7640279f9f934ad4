import tempfile
import time

import pytest
from playwright.sync_api import expect

from explorer.server.static_files import MAIN_SCRIPT_NAME
from tests.browser import harness
from tests.support.waiting import wait_until


def test_dashboard_loads_when_server_lags_behind_kernel(page):
    # By default, Voila drops a cell's output once that is four seconds behind the cell's reply.
    patch_code = (
        "import asyncio; from voila.execute import VoilaExecutor as V;"
        "poll = V._async_poll_output_msg\n"
        "async def poll_late(*arguments): await asyncio.sleep(8); await poll(*arguments)\n"
        "V._async_poll_output_msg = poll_late"
    )
    with harness.serve_patched_dashboard(patch_code) as server:
        page.goto(server.url)
        expect(page.get_by_role("heading", name="Null models")).to_be_visible()


@pytest.mark.parametrize("preheat", [[], ["--preheat", "0"]])
def test_dashboard_runs_where_kernels_cannot_be_forked(page, preheat):
    with harness.serve_patched_dashboard("kernel_config.CAN_FORK = False", *preheat) as server:
        page.goto(f"{server.url}?tab=balance&balance.dataset=toy")
        expect(page.locator(".te-progress")).to_contain_text("1,000 of 1,000")
        assert server.find_fork_server() is None
        assert "Traceback" not in server.log


@pytest.mark.parametrize("preheat", [0, 1])
def test_closing_tab_shuts_down_kernel(page, preheat):
    with harness.serve_dashboard("--preheat", preheat) as server:
        for _visit in "first", "second":
            wait_until(lambda: len(server.list_kernels()) == preheat)
            page.context.clear_cookies()
            page.goto(server.url)
            expect(page.get_by_role("heading", name="Null models")).to_be_visible()
            kernels = server.list_kernels()
            page.goto("about:blank")
            wait_until(lambda kernels=kernels: not all(each.is_running() for each in kernels))


def test_busy_kernel_without_connection_is_culled(page):
    with harness.serve_patched_dashboard(
        "kernel_config.CULL_TIMEOUT_SECONDS = 8", "--preheat", "0"
    ) as server:
        page.goto(server.url)
        expect(page.get_by_role("heading", name="Null models")).to_be_visible()
        [connected_kernel] = server.list_kernels()

        disconnected_page = page.context.new_page()
        disconnected_page.add_init_script(
            "navigator.sendBeacon = () => true"
        )  # as when a lid is closed
        disconnected_page.route("**/api/shutdown/**", lambda route: route.abort())
        disconnected_page.goto(
            f"{server.url}?tab=balance&balance.null=rewire&balance.samples=20000"
        )
        expect(disconnected_page.locator(".te-progress")).to_contain_text("left")
        assert len(server.list_kernels()) == 2
        disconnected_page.close()
        wait_until(lambda: server.list_kernels() == [connected_kernel])


def test_dashboard_starts_with_long_temporary_directory(page):
    with tempfile.TemporaryDirectory(prefix="t" * 48) as directory:  # macOS's has 48 characters
        server = harness.serve_dashboard("--preheat", "0", env={"TMPDIR": directory})
        with server:
            assert page.goto(server.url).ok
            expect(page.get_by_role("heading", name="Null models")).to_be_visible()


@pytest.mark.parametrize("preheat", ["0", "1"])
def test_dashboard_runs_with_unwritable_home(page, tmp_path, preheat):
    (tmp_path / "home").touch()  # not even root can create a directory below a file
    names = ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TRIAD_EXPLORER_CACHE"]
    env = dict.fromkeys(names, str(tmp_path / "home"))
    with harness.serve_dashboard("--preheat", preheat, env=env) as server:
        assert page.goto(f"{server.url}?tab=balance&balance.dataset=toy").ok
        expect(page.locator(".te-progress")).to_contain_text("1,000 of 1,000")
        assert "Traceback" not in server.log


@pytest.mark.parametrize("preheat", ["0", "1"])
def test_kernel_is_not_culled_before_page_connects(page, preheat):
    # The page's script takes longer to load than this timeout.
    patch_code = "kernel_config.CULL_TIMEOUT_SECONDS = 4"
    page.route(f"**/{MAIN_SCRIPT_NAME}*", lambda route: (time.sleep(8), route.continue_()))
    with harness.serve_patched_dashboard(patch_code, "--preheat", preheat) as server:
        page.goto(f"{server.url}?tab=growth")
        expect(page.get_by_role("heading", name="Growth", exact=True)).to_be_visible()
