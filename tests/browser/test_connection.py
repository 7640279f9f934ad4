import json
import re
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from explorer import signed
from explorer.server.notebook_files import find_notebook
from tests.browser import harness
from tests.browser.proxy import Proxy

JUPYTERLAB_RETRY_LIMIT = 7


def test_binder_keeps_host_culling_and_page_reports_it(page, tmp_path):
    # mybinder.org's settings, with its 600 s shortened. The user's configuration overrides them.
    host_settings = {"cull_connected": True, "cull_idle_timeout": 20, "cull_interval": 1}
    host_directory = tmp_path / "host"
    user_directory = tmp_path / "user"
    for directory in host_directory, user_directory:
        directory.mkdir()
    name = "jupyter_server_config.json"
    (host_directory / name).write_text(json.dumps({"MappingKernelManager": host_settings}))
    user_config = (Path(__file__).parents[2] / "binder" / name).copy_into(user_directory)
    assert "cull" not in user_config.read_text()
    find_notebook(None).copy_into(tmp_path)

    flags = "--ip=127.0.0.1 --port={port} --allow-root --IdentityProvider.token= --no-browser"
    env = {"JUPYTER_CONFIG_DIR": str(user_directory), "JUPYTER_CONFIG_PATH": str(host_directory)}
    command = sys.executable, "-m", "jupyter_server", *flags.split()
    with harness.Server(*command, env=env, cwd=tmp_path) as server:
        page.goto(f"{server.url}voila/render/dashboard.ipynb?tab=growth")
        expect(page.get_by_role("heading", name="Growth", exact=True)).to_be_visible()
        expect(page).to_have_url(re.compile(r"/voila/render/dashboard.ipynb\?v=2&tab=growth&"))
        notice = page.locator(".te-disconnected")
        expect(notice).to_contain_text("ended this session")
        assert "Culling" in server.log
        notice.get_by_role("link").click()
        expect(notice).to_have_count(0)
        expect(page.get_by_role("heading", name="Growth", exact=True)).to_be_visible()


def test_page_reports_lost_connection_and_recovers(page):
    sockets = []
    is_offline = False

    def proxy_socket(socket):
        if is_offline:
            socket.close(code=3000)
        else:
            sockets.append((socket, socket.connect_to_server()))

    page.route_web_socket(re.compile("channels"), proxy_socket)
    with harness.serve_dashboard("--preheat", "0") as server:
        page.goto(f"{server.url}?tab=growth&growth.step=3")
        event = page.locator(".te-event").first
        alert = page.locator(".te-disconnected")
        expect(event).to_contain_text("Node")
        before = event.text_content()
        is_offline = True
        for endpoint in sockets.pop():
            endpoint.close(code=3000)
        expect(alert).to_contain_text("connection to the server is lost")
        is_offline = False
        expect(alert).to_have_count(0)
        page.get_by_role("button", name="Next step").click()
        expect(event).not_to_have_text(before)

        after = event.text_content()
        [kernel] = server.list_kernels()
        kernel.kill()  # as when Binder runs out of memory
        expect(page.locator(".te-panel:visible")).to_have_attribute("inert", "")
        alert.get_by_role("link").click()
        expect(alert).to_have_count(0)
        expect(event).to_have_text(after)


@pytest.fixture(scope="module")
def server():
    with harness.serve_dashboard("--preheat", "0") as server:
        yield server


@pytest.fixture
def proxy(server):
    with Proxy(server.port) as proxy:
        yield proxy


def get_step_slider(page):
    return page.locator(".widget-slider").filter(has_text="Step").locator(".widget-readout")


def test_page_replaces_half_open_socket_after_sleep(page, proxy):
    page.clock.install()
    page.goto(f"{proxy.url}?tab=growth&growth.step=3")
    event = page.locator(".te-event").first
    expect(event).to_contain_text("Node")
    before = event.text_content()

    proxy.go_offline()
    harness.drag_slider(page, "Step", 0.9)  # the kernel never receives this
    page.clock.fast_forward("10:00")
    expect(page.locator(".te-disconnected")).to_contain_text("connection to the server is lost")
    page.clock.fast_forward("00:40")  # the network returns after the laptop wakes
    proxy.go_online()
    expect(page.locator(".te-disconnected")).to_have_count(0)
    expect(get_step_slider(page)).to_have_text("3")
    expect(event).to_have_text(before)

    harness.drag_slider(page, "Step", 1)
    expect(event).not_to_have_text(before)
    expect(page).to_have_url(re.compile("growth.step=18"))


def test_page_shows_upload_and_tab_that_was_created_while_offline(page, proxy, tmp_path):
    path = tmp_path / "ties.csv"
    signed.toy().edges().to_csv(path, index=False)
    page.clock.install()
    page.goto(f"{proxy.url}?tab=data")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a network").click()
    chooser.value.set_files(path)
    dataset = page.get_by_role("combobox", name="Dataset").locator("option:checked")
    expect(dataset).to_contain_text("Yours: ties")

    proxy.go_offline(delivers_requests=True)
    page.locator(".te-tabs").get_by_role("button", name="Balance test").click()
    page.clock.fast_forward("10:00")
    expect(page.locator(".te-disconnected")).to_be_visible()
    proxy.go_online()
    expect(page.locator(".te-progress:visible")).to_contain_text("1,000 of 1,000")
    expect(page.locator('[data-key="triangle +++"]')).to_be_visible()
    expect(dataset).to_contain_text("Yours: ties")
    expect(page.locator(".te-disconnected")).to_have_count(0)
    expect(page).to_have_url(re.compile("tab=balance"))
    assert not re.search("ties|=own", page.url)


def test_page_reconnects_beyond_retry_limit_and_resumes_animation(page, server):
    sockets = []
    refused_sockets = []
    is_offline = False

    def proxy_socket(socket):
        if is_offline:
            refused_sockets.append(socket)
            socket.close(code=3000)
        else:
            sockets.append((socket, socket.connect_to_server()))

    page.route_web_socket(re.compile("channels"), proxy_socket)
    page.clock.install()
    page.goto(f"{server.url}?tab=strauss&strauss.n=20")
    readout = page.locator(".te-live")
    expect(readout).to_contain_text("Sweeps")
    is_offline = True
    for endpoint in sockets.pop():
        endpoint.close(code=3000)
    for _ in range(200):
        if len(refused_sockets) > JUPYTERLAB_RETRY_LIMIT + 1:
            break
        page.clock.fast_forward("01:00")
        page.wait_for_timeout(200)
    assert len(refused_sockets) > JUPYTERLAB_RETRY_LIMIT + 1

    is_offline = False
    expect(page.locator(".te-disconnected")).to_have_count(0)
    for _ in range(3):
        expect(readout).not_to_have_text(readout.text_content())


# The kernel reads this widget's state last, so the page gets the update before it has any model.
CHANGE_DURING_LOAD_CODE = """
import time, ipywidgets
from explorer.panels import GrowthPanel

panel = GrowthPanel(step=0)
display(panel)

class Trigger(ipywidgets.Label):
    def get_state(self, key=None, drop_defaults=False):
        if self.comm:
            time.sleep({delay_seconds} if panel.settings["step"] == 0 else 0)
            panel.apply(step=panel.settings["step"] + 1)
        state = super().get_state(key, drop_defaults)
        return state | {{"value": f"Expected: {{panel.settings['step']}}"}}

Trigger()
"""


# After four seconds, the page gives up on one message with all states and requests each.
@pytest.mark.parametrize("delay_seconds", [0, 5])
def test_page_shows_change_made_while_it_loads(page, delay_seconds):
    with harness.serve_code(CHANGE_DURING_LOAD_CODE.format(delay_seconds=delay_seconds)) as server:
        page.goto(server.url)
        expected_step = page.get_by_text("Expected:").text_content().split()[-1]
        assert int(expected_step) > 0
        expect(get_step_slider(page)).to_have_text(expected_step)


def test_page_recovers_from_lost_patch(page, server):
    lost_messages = []

    def proxy_socket(socket):
        def forward_message(message):
            text = message.decode(errors="ignore") if isinstance(message, bytes) else message
            if '"patch":' in text and not lost_messages:
                lost_messages.append(message)
            else:
                socket.send(message)

        socket.connect_to_server().on_message(forward_message)

    reference_page = page.context.new_page()
    reference_page.goto(f"{server.url}?tab=overview&overview.datasets=toy&overview.nulls=stp")
    expect(reference_page.locator(".te-overview-progress")).to_contain_text("Done")
    table_selector = ".te-panel table"

    page.route_web_socket(re.compile("channels"), proxy_socket)
    page.goto(f"{server.url}?tab=overview&overview.datasets=toy&overview.nulls=rewire")
    for title in "STP", "Rewire":
        page.get_by_role("checkbox", name=re.compile(f"{title}$")).click()
    page.wait_for_function(
        "([selector, markup]) => document.querySelector(selector)?.outerHTML === markup",
        arg=[table_selector, reference_page.locator(table_selector).evaluate("el => el.outerHTML")],
    )
    assert lost_messages


def test_address_follows_view_and_survives_reload_download_and_back(page, server):
    page.goto(f"{server.url}?theme=dark&token=secret")
    harness.open_tab(page, "Growth")
    page.get_by_role("button", name="Next step").click()
    expect(page).to_have_url(re.compile(r"\?v=2&tab=growth&.*growth.step=10&.*theme=dark$"))
    assert "secret" not in page.url

    page.reload()
    expect(get_step_slider(page)).to_have_text("10")
    page.goto("about:blank")
    page.go_back()
    page.get_by_role("button", name="Download").click()
    with page.expect_download():
        page.get_by_role("button", name="Save file").click()
    page.get_by_role("button", name="Next step").click()
    expect(get_step_slider(page)).to_have_text("11")
    expect(page.locator(".te-disconnected")).to_have_count(0)


def test_page_that_stays_after_beforeunload_links_to_its_view(page, server):
    page.route("**/no-content", lambda route: route.fulfill(status=204))
    page.goto(f"{server.url}?tab=growth&growth.step=3")
    expect(page).to_have_url(re.compile("v=2"))
    page.evaluate("location.href = 'no-content'")
    notice = page.locator(".te-disconnected")
    expect(notice).to_contain_text("ended this session")
    notice.get_by_role("link").click()
    expect(notice).to_have_count(0)
    expect(get_step_slider(page)).to_have_text("3")


def test_jupyterlab_restores_patched_views_after_reload(page, tmp_path):
    code = "from explorer.panels import GrowthPanel\ndisplay(*[GrowthPanel(step=3)] * 2)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "panel.ipynb")
    events = page.locator(".te-event")

    def show_next_step():
        before = events.first.text_content()
        page.get_by_role("button", name="Next step").first.click()
        expect(events.first).not_to_have_text(before)
        expect(events.nth(2)).to_have_text(events.first.text_content())  # in the second view

    with harness.serve_lab(tmp_path) as server:
        harness.run_in_lab(page, server, "panel.ipynb")
        show_next_step()
        texts = events.all_text_contents()
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.reload()
        expect(events).to_have_text(texts)
        expect(page.locator(".te-page").first).to_have_css("display", "none")  # from the theme
        show_next_step()


def test_live_chain_resumes_after_half_open_socket_is_replaced(page):
    with harness.serve_dashboard() as server, Proxy(server.port) as proxy:
        page.clock.install()
        page.goto(f"{proxy.url}?tab=strauss&strauss.n=20")
        readout = page.locator(".te-live-row table")
        expect(readout).to_contain_text("Sweeps")
        proxy.go_offline()
        page.wait_for_timeout(22_000)  # until the kernel has paused the chain
        page.clock.fast_forward("10:00")
        expect(page.locator(".te-disconnected")).to_be_visible()
        proxy.go_online()
        expect(page.locator(".te-disconnected")).to_have_count(0, timeout=25_000)
        for _ in range(15):  # more than one batch
            expect(readout).not_to_have_text(readout.text_content(), timeout=15_000)
