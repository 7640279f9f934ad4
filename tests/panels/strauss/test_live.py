import numpy as np
import pytest

from explorer import strauss
from explorer.core.stop import Stop
from explorer.panels.strauss.live_chain import ChainParameters, compute_frame
from explorer.panels.strauss.views import live
from tests.support.waiting import wait_for_panel, wait_until


def step_chain(panel, step_count=1):
    for _ in range(step_count):
        panel.live_view.step_button.click()
        wait_for_panel(panel)
    return panel.live_view.frame


def get_sent_density(panel):
    [frame_state] = panel.live_view.player.batch["frames"]
    return frame_state["density"]


def unpack_table(data, row_range):
    return np.frombuffer(data, "<f4").reshape(2, -1).T[slice(*row_range)]


def test_live_chain_keeps_graph_until_restart(panel):
    view = panel.live_view
    previous_frame = step_chain(panel, 3)
    assert previous_frame.trace.sweep.iloc[-1] == 3

    wait_for_panel(panel, sigma=2, alpha=0.1)
    np.testing.assert_array_equal(view.frame.adjacency, previous_frame.adjacency)
    assert view.frame.parameters.model.sigma == 2
    assert get_sent_density(panel) == previous_frame.trace.q.iloc[-1]

    for start, expected_q in (("full", 1), ("empty", 0)):
        view.restart_buttons[start].click()
        wait_for_panel(panel)
        assert get_sent_density(panel) == expected_q

    assert not view.player.batch["is_matrix"]
    wait_for_panel(panel, drawing="matrix")
    assert view.player.batch["is_matrix"]


def test_alpha_change_while_paused_keeps_history(panel):
    previous_history = step_chain(panel, 3).history
    for alpha in (0.1, 0.11, 0.12):
        wait_for_panel(panel, alpha=alpha)
    frame = panel.live_view.frame
    np.testing.assert_array_equal(frame.history[:-1], previous_history)
    assert frame.get_latest("alpha") == 0.12
    assert step_chain(panel).trace.sweep.is_unique


@pytest.mark.slow
def test_animation_stops_when_hidden_or_idle(panel, monkeypatch):
    view = panel.live_view

    def wait_until_playing():
        min_sweep = view.frame.trace.sweep.iloc[-1] + live.SWEEPS_PER_FRAME
        wait_until(lambda: view.frame.trace.sweep.iloc[-1] > min_sweep)

    def wait_until_stopped():
        wait_until(lambda: not view.animation_runner.is_busy)

    def set_page_visible(is_visible):
        panel.page.visible = is_visible

    panel.apply(playing=True)
    wait_until_playing()
    for set_visible in (panel.set_shown, set_page_visible):
        set_visible(False)
        wait_until_stopped()
        set_visible(True)
        wait_until_playing()

    with monkeypatch.context() as patch:
        patch.setattr(live, "IDLE_TIMEOUT_SECONDS", 0)
        wait_until_stopped()
    assert view.player.is_idle
    panel.apply(alpha=0.1)
    wait_until_playing()
    assert not view.player.is_idle


def test_play_button_says_play_whenever_chain_rests(panel, monkeypatch):
    view = panel.live_view
    button = view.play_button

    def assert_button_resumes_chain():
        wait_until(lambda: not view.animation_runner.is_busy)
        assert button.description == "Play"
        monkeypatch.undo()
        sweep_count = view.frame.get_latest("sweep")
        button.click()
        assert button.description == "Pause"
        assert panel.settings["playing"]
        wait_until(lambda: view.frame.get_latest("sweep") > sweep_count)

    def raise_error(*_arguments):
        raise ValueError("planted")

    assert_button_resumes_chain()  # it opened with playing=False
    for pause in (button.click, view.step_button.click):
        pause()
        assert not wait_for_panel(panel).settings["playing"]
        assert_button_resumes_chain()
    for name, value in (("IDLE_TIMEOUT_SECONDS", 0), ("compute_frame", raise_error)):
        monkeypatch.setattr(live, name, value)
        assert_button_resumes_chain()
    panel.set_shown(False)
    assert button.description == "Play"


@pytest.mark.parametrize("change", ["restart", "model"])
def test_stale_batch_clears_state_only_after_model_change(panel, monkeypatch, change):
    view = panel.live_view
    sent_batches = []
    is_first_frame = iter([True])

    def compute_frame_during_change(*arguments):
        if next(is_first_frame, False):
            with panel.context.lock:
                if change == "restart":
                    view.restart_buttons["full"].click()
                else:
                    panel.apply(sigma=2)
        return compute_frame(*arguments)

    view.player.observe(lambda event: sent_batches.append(event.new), "batch")
    monkeypatch.setattr(live, "compute_frame", compute_frame_during_change)
    panel.apply(playing=True)
    wait_until(lambda: any(sent_batches))
    assert ({} in sent_batches) == (change == "model")


def test_pause_keeps_acceptance_until_restart(panel):
    def get_acceptance_text():
        return panel.live_view.player.batch["frames"][0]["readout"][3]

    expected = f"{step_chain(panel).acceptance:.1%}"
    for settings in ({"alpha": 0.1}, {"sigma": 2}):
        wait_for_panel(panel, **settings)
        assert get_acceptance_text() == expected
    panel.live_view.restart_buttons["full"].click()
    wait_for_panel(panel)
    assert get_acceptance_text() == "–"


def test_trail_turns_corner_when_alpha_change_causes_jump():
    parameters = ChainParameters(strauss.Model(), alpha=0.15, seed=1)
    sparse = compute_frame(None, parameters, 25, Stop())
    dense = compute_frame(sparse, parameters._replace(alpha=0.4), 25, Stop())
    sparse_q, dense_q = sparse.get_latest("q"), dense.get_latest("q")
    expected = [[0.15, sparse_q], [0.4, sparse_q], [0.4, dense_q]]
    assert dense.select_trail("alpha", "q").tolist() == expected


def test_compute_frame_follows_one_chain_and_keeps_previous_frame():
    model = strauss.Model(20, sigma=2)
    parameters = ChainParameters(model, alpha=0.1, seed=1)
    chain = strauss.Chain(model, seed=1)
    frame = None
    for _ in range(4):
        compute_frame(frame, parameters._replace(model=strauss.Model(20), alpha=1), 5, Stop())
        frame = compute_frame(frame, parameters, 5, Stop())
        chain.advance(0.1, sweeps=5)
        np.testing.assert_array_equal(frame.adjacency, chain.adjacency)
        np.testing.assert_array_equal(frame.select_history("p", "q", "r")[-1], chain.densities)
    assert frame.trace.sweep.tolist() == [5, 10, 15, 20]


@pytest.mark.parametrize("skipped_count", [0, 195, 1500])
def test_batch_encodes_every_frame(panel, skipped_count):
    # So small a network fluctuates enough to fill the trail.
    parameters = ChainParameters(strauss.Model(10, theta=0), alpha=0.1, seed=1)
    frames = [compute_frame(None, parameters, 0, Stop())]
    for _ in range(skipped_count + 9):
        frames.append(compute_frame(frames[-1], parameters, 1, Stop()))
    frames = frames[skipped_count:]
    player = panel.live_view.player
    player.play_frames(frames, 0.1, "r", "graph")

    batch = player.batch
    link_bits = np.frombuffer(batch["link_bits"], np.uint8).reshape(len(frames), -1)
    for frame, state, bits in zip(frames, batch["frames"], link_bits, strict=True):
        links = np.unpackbits(bits, count=45, bitorder="little")
        np.testing.assert_array_equal(links, frame.adjacency[np.triu_indices(10, 1)])
        trail = unpack_table(player.trail, state["trail_range"])
        np.testing.assert_array_equal(trail, frame.select_trail("alpha", "r").astype("f4"))
        sweeps, densities = unpack_table(batch["history"], state["history_range"]).T
        trace = frame.trace
        np.testing.assert_array_equal(sweeps - sweeps[-1], trace.sweep - trace.sweep.iloc[-1])
        np.testing.assert_array_equal(densities, trace.r.astype("f4"))
    assert len(batch["history"]) <= 8 * (len(frames[0].history) + len(frames))


def test_unselected_view_sends_only_main_plot_state(panel):
    wait_for_panel(panel, view="consistency")
    assert set(panel.live_view.player.batch) == {"alpha", "interval_ms", "frames"}


def test_pause_discards_frames_that_were_not_displayed(panel, monkeypatch):
    view = panel.live_view
    monkeypatch.setattr(live, "_BATCH_SECONDS", 200)
    panel.apply(playing=True)
    wait_until(lambda: len(view.player.batch["frames"]) > 1)
    last_sweep = int(view.player.batch["frames"][-1]["readout"][-1].replace(",", ""))
    wait_for_panel(panel, playing=False)
    assert 0 < view.frame.get_latest("sweep") < last_sweep
    assert get_sent_density(panel) == view.frame.get_latest("q")
