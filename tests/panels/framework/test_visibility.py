"""A hidden panel does no work, and resumes where it was."""

import threading

import pytest

from explorer import signed
from explorer.core.stop import Stop
from explorer.panels import BalancePanel, OverviewPanel, StraussPanel
from explorer.panels.framework import watchdog
from explorer.signed.nulls.sign_shuffle import SignShuffleSampler
from tests.support.waiting import wait_for_panel, wait_until

BLOCKED_SECONDS = 0.3  # work that has not advanced after this time counts as paused
SAMPLE_COUNT = 2000

HIDE_FUNCTIONS = {
    "dashboard tab": lambda panel, is_hidden: panel.set_shown(not is_hidden),
    "browser tab": lambda panel, is_hidden: setattr(panel.page, "visible", not is_hidden),
}


def create_balance_panel():
    panel = BalancePanel(shown=False, dataset="toy", null="sign-shuffle", samples=SAMPLE_COUNT)
    return panel, lambda: panel.snapshot.results["sign-shuffle"]


def create_overview_panel():
    panel = OverviewPanel(shown=False, datasets="toy", nulls="sign-shuffle", samples=SAMPLE_COUNT)
    return panel, lambda: panel.result.cells["toy", "sign-shuffle"]


class SamplerProbe:
    """Counts the samples that are drawn, and blocks the sampler until `release` is set."""

    def __init__(self, monkeypatch):
        self.sample_counts = []
        self.entered = threading.Event()
        self.release = threading.Event()
        sample_sign_words = SignShuffleSampler.sample_sign_words

        def sample_and_count(sampler, rng, sample_count, stop):
            if self.sample_counts:
                self.entered.set()
                self.release.wait()
            stop.check()
            self.sample_counts.append(sample_count)
            return sample_sign_words(sampler, rng, sample_count, stop)

        monkeypatch.setattr(SignShuffleSampler, "sample_sign_words", sample_and_count)


@pytest.mark.slow
@pytest.mark.parametrize("set_hidden", HIDE_FUNCTIONS.values(), ids=HIDE_FUNCTIONS)
@pytest.mark.parametrize("create_panel", [create_balance_panel, create_overview_panel])
def test_hidden_panel_pauses_and_resumes(create_panel, set_hidden, empty_cache, monkeypatch):
    expected = signed.compare(signed.toy(), "sign-shuffle", samples=SAMPLE_COUNT, seed=1)
    probe = SamplerProbe(monkeypatch)
    panel, get_result = create_panel()
    panel.set_shown(True)
    wait_until(probe.entered.is_set)
    set_hidden(panel, True)
    paused_count = sum(probe.sample_counts)
    probe.release.set()
    Stop().sleep(BLOCKED_SECONDS)
    assert panel.context.is_busy
    assert 0 < sum(probe.sample_counts) == paused_count < SAMPLE_COUNT

    set_hidden(panel, False)
    wait_until(lambda: not panel.context.is_busy)
    assert get_result().counts.equals(expected.counts)
    assert sum(probe.sample_counts) == SAMPLE_COUNT
    panel.close()


def test_wait_runs_tasks_of_hidden_panel(empty_cache):
    panel, get_result = create_balance_panel()
    panel.page.visible = False
    panel.set_shown(True)
    wait_for_panel(panel)
    assert get_result().n_samples == SAMPLE_COUNT
    panel.close()


def test_download_finishes_while_panel_is_hidden(monkeypatch):
    panel = wait_for_panel(BalancePanel(dataset="toy", null="sign-shuffle", samples=100))
    sent_messages = []
    monkeypatch.setattr(panel.page, "send", lambda message, _buffers: sent_messages.append(message))
    panel.set_shown(False)
    panel.export_bar.save_button.click()
    assert wait_until(lambda: sent_messages)[0]["name"].endswith(".csv")
    panel.close()


@pytest.mark.slow
def test_animation_stops_without_pong_and_resumes_when_page_is_ready(monkeypatch):
    monkeypatch.setattr(watchdog, "_PING_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(watchdog, "_PONG_TIMEOUT_SECONDS", 0)
    panel = StraussPanel(n=20, sweeps=50)
    runner = panel.live_view.animation_runner
    wait_until(lambda: runner.is_busy)
    panel.page._handle_custom_msg({"event": "ready"}, [])
    wait_until(lambda: not runner.is_busy)
    assert not panel.is_visible

    last_frame = panel.live_view.frame
    monkeypatch.setattr(watchdog, "_PONG_TIMEOUT_SECONDS", 1000)
    panel.page._handle_custom_msg({"event": "ready"}, [])
    wait_until(lambda: panel.live_view.frame is not last_frame)
    assert panel.is_visible
    panel.close()
