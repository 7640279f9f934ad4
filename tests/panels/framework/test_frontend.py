import ipywidgets
import pytest

from explorer.panels.framework import lazy_widgets, watchdog, widgets
from explorer.panels.framework.frontend import EventWidget, InteractiveHTML, Page
from tests.support.waiting import wait_until

LONG_MARKUP = "".join(f"<p>Paragraph {index}</p>" for index in range(200))


def send_event(widget, event):
    widget._handle_custom_msg({"event": event}, [])


@pytest.fixture
def root(messages):
    """A displayed box of a page, a lazy widget and an ordinary one."""
    box = lazy_widgets.VBox()
    box.children = [Page(box), widgets.create_html("first"), ipywidgets.IntSlider()]
    box.open()
    return box


def list_resent_states(page, revision, messages):
    messages.clear()
    page.resend_lost_state(revision)
    return {message.model_id: message.data["state"] for message in messages}


def count_pings(messages):
    return sum(message.data.get("content") == {"ping": True} for message in messages)


def test_page_gets_one_ping_for_many_updates_and_none_while_idle(root, messages, monkeypatch):
    page, _, slider = root.children
    monkeypatch.setattr(watchdog, "_PING_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(watchdog, "_PONG_TIMEOUT_SECONDS", 1000)
    page.resend_lost_state(None)
    slider.value = 1  # no page has connected
    send_event(page, "ready")
    assert count_pings(messages) == 0
    for value in range(2, 10):
        slider.value = value
        assert count_pings(messages) == 1

    monkeypatch.setattr(watchdog, "_PING_INTERVAL_SECONDS", 1000)
    send_event(page, "pong")
    slider.value = 0
    assert count_pings(messages) == 1


def test_page_is_unresponsive_from_timeout_to_next_message(root, monkeypatch):
    page, _, slider = root.children
    monkeypatch.setattr(watchdog, "_PING_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(watchdog, "_PONG_TIMEOUT_SECONDS", 0)
    page.resend_lost_state(None)
    send_event(page, "ready")
    slider.value = 1
    wait_until(lambda: not page.responsive)
    send_event(page, "pong")
    assert page.responsive


def test_page_gets_only_traits_that_changed_after_it_read_states(root, messages):
    page, html, slider = root.children
    html.value = "before the request"
    revision = page.get_state()["_revision"]
    assert list_resent_states(page, revision, messages) == {}

    slider.value = 5
    slider.value = 0  # the page may have read the 5
    widgets.set_visible(html, False)
    assert list_resent_states(page, revision, messages) == {
        slider.model_id: {"value": 0},
        html.model_id: {"_dom_classes": ("te-hidden",)},
    }
    assert list_resent_states(page, page.get_state()["_revision"], messages) == {}
    assert list_resent_states(page, None, messages)[html.model_id]["value"] == "before the request"


def test_page_that_saw_comm_open_gets_nothing_again(root, messages):
    page, html, _ = root.children
    revision = messages[0].data["state"]["_revision"]
    html.value = "delivered"
    assert list_resent_states(page, revision, messages) == {}


def test_page_gets_widgets_that_are_older_or_newer_than_its_revision(messages):
    older, newer = widgets.create_html("older"), widgets.create_html("newer")
    older.open()
    box = widgets.create_stack(older)
    page = Page(box)
    box.open()
    revision = page.get_state()["_revision"]
    box.children = [older, newer]
    states = list_resent_states(page, revision, messages)
    assert [states[each.model_id]["value"] for each in box.children] == ["older", "newer"]


def test_only_first_open_widget_sends_script_and_style_sheet(messages):
    class Sample(EventWidget):
        _esm = "export default { render() {} }; // of this test alone"
        _css = ".of-this-test-alone {}"

    second, first = Sample(), Sample()
    first.open()
    second.open()
    assert [Sample._esm in str(message.data) for message in messages] == [True, False]
    assert [message.data["state"]["_css"] for message in messages] == [Sample._css, ""]
    assert messages[1].data["state"]["_script_owner"] == first.model_id

    first.close()
    assert (second.get_state()["_script"], second.get_state()["_css"]) == (Sample._esm, Sample._css)


def test_interactive_html_sends_patch_and_whole_value_on_request(messages):
    view = InteractiveHTML(value=LONG_MARKUP)
    view.open()
    view.value = LONG_MARKUP.replace("Paragraph 100", "Changed")
    send_event(view, "resync")
    opened, patched, resynced = [message.data for message in messages]
    assert patched["content"] == {
        "patch": [[0, 201], "p>Changed", [202, 401]],
        "base": opened["state"]["_digest"],
        "digest": resynced["state"]["_digest"],
    }
    assert resynced["state"]["value"] == view.value
