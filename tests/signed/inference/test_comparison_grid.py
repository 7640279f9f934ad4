import pandas as pd
import pytest

from explorer import signed
from explorer.core.cache import BatchCache
from explorer.core.stop import Stop, Stopped
from explorer.signed.inference.comparison_grid import overview_stream

NETWORKS = {"grown": signed.ec_reference(40), "toy": signed.toy()}
NULLS = ["rewire", "stp"]
OPTIONS = {"samples": 130, "seed": 3}


def test_overview_cell_equals_compare():
    options = OPTIONS | {"counting": "motif", "families": ["triangle", "square"]}
    table = signed.overview(NETWORKS, NULLS, **options)
    cells = table.groupby(["dataset", "null"], sort=False)
    assert [key for key, _ in cells] == [(name, null) for name in NETWORKS for null in NULLS]
    for (name, null), rows in cells:
        expected = signed.compare(NETWORKS[name], null, **options).table
        pd.testing.assert_frame_equal(rows.set_index("pattern")[expected.columns], expected)
    assert (table.attrs["seed"], table.attrs["dataset"]) == (3, "grown, toy")


def test_overview_shares_and_records_generated_seed():
    table = signed.overview(["toy"], samples=20)
    assert table.null.unique().tolist() == list(signed.NULLS)
    assert table.equals(signed.overview("toy", samples=20, seed=table.attrs["seed"]))


def test_overview_stream_runs_cheapest_cells_first():
    states = list(overview_stream(NETWORKS, NULLS, **OPTIONS))
    started = dict.fromkeys(key for state in states for key, cell in state.cells.items() if cell)
    assert list(started) == [
        ("toy", "stp"),
        ("grown", "stp"),
        ("toy", "rewire"),
        ("grown", "rewire"),
    ]
    assert (states[0].sample_count, states[-1].sample_count, states[-1].requested_count) == (
        0,
        520,
        520,
    )


def test_stopped_overview_keeps_cells_and_resumes():
    stop = Stop()
    for state in overview_stream(NETWORKS, NULLS, stop=stop, **OPTIONS):
        if state.sample_count > 130:
            stop.request()
    assert 130 < state.sample_count < 260
    *_, last = overview_stream(NETWORKS, NULLS, resume=state, **OPTIONS)
    assert last.cells["toy", "stp"] is state.cells["toy", "stp"]
    assert last.table.equals(signed.overview(NETWORKS, NULLS, **OPTIONS))
    with pytest.raises(Stopped):
        signed.overview(NETWORKS, NULLS, stop=stop)


@pytest.mark.parametrize(
    "change",
    [{"seed": 4}, {"counting": "motif"}, {"families": "square"}, {"samples": 100}],
    ids=str,
)
def test_resume_ignores_cells_with_other_settings(change):
    *_, previous = overview_stream(NETWORKS, "stp", **OPTIONS)
    assert (
        next(overview_stream(NETWORKS, "stp", resume=previous, **OPTIONS | change)).sample_count
        == 0
    )
    other_networks = {"toy": NETWORKS["grown"]}
    assert (
        next(overview_stream(other_networks, "stp", resume=previous, **OPTIONS)).sample_count == 0
    )


def test_repeated_overview_reads_disk_cache(tmp_path, evaluated_spans):
    first = signed.overview(NETWORKS, NULLS, cache=BatchCache(tmp_path), **OPTIONS)
    assert evaluated_spans
    evaluated_spans.clear()
    assert signed.overview(NETWORKS, NULLS, cache=BatchCache(tmp_path), **OPTIONS).equals(first)
    assert not evaluated_spans


@pytest.mark.parametrize(
    ("networks", "nulls", "message"),
    [
        ({}, NULLS, "at least one"),
        (NETWORKS, [], "at least one"),
        (NETWORKS, ["coin"], "null must be"),
        (signed.toy(), NULLS, "must map names"),
        ([signed.toy()], NULLS, "must map names"),
    ],
)
def test_overview_rejects_invalid_arguments(networks, nulls, message):
    with pytest.raises(ValueError, match=message):
        signed.overview(networks, nulls)
