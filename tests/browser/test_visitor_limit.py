import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from playwright.sync_api import expect

from tests.browser import harness
from tests.support.waiting import wait_until


def serve_limited_dashboard(max_visitors, preheat=0):
    patch_code = (
        "from explorer.server import admission, notebook_page;"
        "admission.RESERVATION_SECONDS = 5; notebook_page.RETRY_SECONDS = 1"
    )
    arguments = "--max-visitors", max_visitors, "--preheat", preheat
    return harness.serve_patched_dashboard(patch_code, *arguments)


def find_kernel_id(html):
    return re.search(r'"kernelId": "([^"]+)"', html)[1]


@pytest.mark.parametrize("preheat", [0, 1])
def test_limit_is_exact_for_simultaneous_requests(preheat):
    with serve_limited_dashboard(3, preheat) as server, ThreadPoolExecutor(12) as pool:
        responses = list(pool.map(requests.get, [server.url, f"{server.url}lessons/1"] * 6))
        assert sorted(each.status_code for each in responses) == [200] * 3 + [503] * 9
        assert {each.headers["Retry-After"] for each in responses if not each.ok} == {"1"}
        assert requests.get(server.url).status_code == 503
        assert requests.get(f"{server.url}lessons").ok
        assert "Visitor limit: 3" in server.log
        assert "503 GET" not in server.log


def test_reload_keeps_slot_and_full_page_opens_link_later(browser, page):
    with serve_limited_dashboard(1) as server, browser.new_context() as other_browser:
        first_page = other_browser.new_page()
        first_page.goto(server.url, timeout=0)
        expect(first_page.get_by_role("heading", name="Null models")).to_be_visible()

        assert page.goto(f"{server.url}?tab=growth").status == 503
        expect(page.get_by_role("heading", name="The server is full")).to_be_visible()
        assert first_page.reload(timeout=0).ok
        expect(first_page.get_by_role("heading", name="Null models")).to_be_visible()
        assert first_page.request.get(server.url).status == 503  # a second tab

        first_page.goto("about:blank")
        expect(page.get_by_role("heading", name="Growth", exact=True)).to_be_visible()


def test_browser_replaces_own_disconnected_kernel_when_full():
    with serve_limited_dashboard(1) as server, requests.Session() as session:
        kernel_ids = [find_kernel_id(session.get(server.url).text) for _ in range(2)]
        statuses = [session.get(f"{server.url}api/kernels/{each}") for each in kernel_ids]
        assert [each.status_code for each in statuses] == [404, 200]


def test_abandoned_request_frees_slot():
    with serve_limited_dashboard(1) as server:
        requests.get(server.url, stream=True).close()
        wait_until(lambda: requests.get(server.url).ok)
        assert len(server.list_kernels()) == 1
        assert "Traceback" not in server.log


def test_page_closed_before_scripts_load_ends_kernel(page):
    page.route("**/voila.js*", lambda route: route.abort())
    with serve_limited_dashboard(1) as server:
        kernel_id = find_kernel_id(page.goto(server.url).text())
        page.unroute_all()
        page.goto(f"{server.url}lessons")
        wait_until(lambda: requests.get(f"{server.url}api/kernels/{kernel_id}").status_code == 404)
