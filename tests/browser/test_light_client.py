"""The benchmarks' light client must load a server as Chromium does, and see what it sees."""

import contextlib
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from explorer.panels.framework.markup_patch import compute_patch
from tests.browser import harness
from tests.support.expected_views import compute_views
from tests.support.kernel_messages import Message
from tests.support.light_client import LightClient, record_static_paths, run_clients
from tests.support.page_scripts import PageScripts
from tests.support.widget_models import WidgetModels, extract_text

QUERY = "?tab=balance&balance.dataset=toy"


@pytest.fixture(scope="module")
def server():
    with harness.serve_dashboard() as server:
        yield server


def describe_frames(frames):
    """Return the kinds of message in `frames`: the type, and any method, event or target."""
    kinds = set()
    for message in map(Message, frames):
        data = message.content.get("data", {})
        event = data.get("content", {}).get("event")
        target = message.content.get("target_name")
        kinds.add((message.message_type, data.get("method"), event, target))
    # Whether a page sends these depends on timing.
    return {kind for kind in kinds if not {"pong", "resync"} & set(kind)}


def test_light_client_sends_and_shows_what_chromium_does(page, server):
    page_frames = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda f: page_frames.append(f)))
    static_paths = record_static_paths(page, server.url + QUERY)
    expect(page.locator(".te-progress")).to_contain_text("1,000 of 1,000")
    harness.select_option(page, "Null model", "Sign shuffle")
    expect(page.locator(".te-progress")).to_contain_text("Sign shuffle keeps")
    page_table = extract_text(page.locator(".te-z").evaluate("table => table.outerHTML"))
    harness.open_tab(page, "Strauss model")
    expect(page.locator(".te-loop")).to_contain_text("Metropolis jumps")
    page_note = extract_text(page.locator(".te-loop").inner_html())

    async def visit_page():
        client_frames = []
        client = LightClient(list(static_paths), on_send=client_frames.append)
        get_text = client.models.get_text
        async with contextlib.aclosing(client):
            await client.open_page(server.url + QUERY)
            await client.wait_until(lambda: "1,000 of 1,000" in get_text("te-progress"))
            await client.select_option("Null model", "Sign shuffle")
            await client.wait_until(lambda: "Sign shuffle keeps" in get_text("te-progress"))
            assert page_table in get_text("te-scroll")
            await client.open_tab("Strauss model")
            await client.wait_until(lambda: "Metropolis jumps" in get_text("te-loop"))
            assert get_text("te-loop") == page_note
            assert client.errors == []
        return client_frames

    assert any("bqplot" in path for path in static_paths)
    assert describe_frames(run_clients(visit_page())) == describe_frames(page_frames)


def test_view_matches_only_its_own_settings(server):
    keys = [("table", "toy", 1), ("curve", 0.5, 50), ("loop", 0.5, 50)]
    other_keys = [("table", "toy", 2), ("curve", 0.51, 50), ("loop", 0.51, 50)]
    views = compute_views(keys + other_keys)

    async def visit_page():
        async with contextlib.aclosing(LightClient()) as client:
            await client.open_page(server.url + QUERY)
            await client.wait_for_view(views[keys[0]])
            await client.open_tab("Strauss model")
            await client.wait_until(lambda: client.has_control("σ"))
            for sigma in 0.9, 0.7, 0.5:  # the last two merge, as the first is unacknowledged
                await client.move_slider("σ", sigma)
            for key in keys:
                await client.wait_for_view(views[key])
            return [key for key, view in views.items() if await client.shows_view(view)]

    assert run_clients(visit_page()) == keys


def test_missing_static_file_raises_connection_error(server):
    async def visit_page():
        async with contextlib.aclosing(LightClient(["/voila/static/missing.js"])) as client:
            await client.open_page(server.url)

    with pytest.raises(ConnectionError, match=r"missing\.js gave status 404"):
        run_clients(visit_page())


def test_page_scripts_answer_ping_apply_patch_and_resync_after_missed_patch():
    old, new = (f"{'<p>An unchanged paragraph</p>' * 200}<b>{count}</b>" for count in (1, 2))
    events = []
    models = WidgetModels()
    models.update_state("id", {"value": old, "_digest": "old"})
    client = SimpleNamespace(models=models, send_event=lambda _id, content: events.append(content))
    scripts = PageScripts(client, url="")

    scripts.handle_event("id", {"ping": True})
    patch = compute_patch(old, new)
    scripts.handle_event("id", {"patch": patch, "base": "old", "digest": "new"})
    scripts.handle_event("id", {"patch": patch, "base": "missed", "digest": "newest"})
    assert models.states["id"] == {"value": new, "_digest": "new"}
    assert events == [{"event": "pong"}, {"event": "resync"}]
