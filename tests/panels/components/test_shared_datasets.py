from dataclasses import replace

import pandas as pd
import psutil
import pytest

from explorer import signed
from explorer.panels import BalancePanel, DataPanel, NullModelsPanel, OverviewPanel
from explorer.panels.components.dataset_store import DatasetStore
from explorer.panels.components.shared_datasets import is_built_in
from explorer.signed.inference import runner
from tests.support.waiting import wait_for_panel

pytestmark = pytest.mark.usefixtures("empty_cache")


def list_files(directory):
    return {path for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["toy", "sampson", "bitcoin-alpha"])
def test_stored_dataset_equals_loaded_one(name, data_directory):
    expected = signed.load(name)
    DatasetStore().get_loader(name)()
    net = DatasetStore().get_loader(name)()
    assert net == expected
    assert net.attrs == expected.attrs
    pd.testing.assert_frame_equal(net.edge_attributes, expected.edge_attributes)
    pd.testing.assert_frame_equal(net.cleaning.dropped_rows, expected.cleaning.dropped_rows)


@pytest.mark.slow
def test_first_and_later_visitors_map_large_dataset_from_one_file(empty_cache):
    for _visitor in range(2):
        net = DatasetStore().get_loader("ec-reference-large")()
        [path] = list_files(empty_cache)
        address = net.source.ctypes.data
        mappings = psutil.Process().memory_maps(grouped=False)
        ranges = [each.addr.split("-") for each in mappings if each.path == str(path)]
        assert any(int(low, 16) <= address < int(high, 16) for low, high in ranges)


def test_copy_of_built_in_network_is_not_built_in():
    net = DatasetStore().get_loader("toy")()
    assert is_built_in(net)
    assert not any(map(is_built_in, [replace(net), net.flip(0), signed.load("toy")]))


def test_second_visitor_gets_library_result_without_sampling(monkeypatch):
    settings = {"null": "stp-exact", "samples": 200, "seed": 3, "counting": "motif"}
    expected = signed.compare(signed.toy(), **settings)
    wait_for_panel(BalancePanel(dataset="toy", **settings))
    monkeypatch.delattr(runner, "Randomizer")
    result = wait_for_panel(BalancePanel(dataset="toy", **settings)).snapshot.results["stp-exact"]
    pd.testing.assert_frame_equal(result.table, expected.table)
    assert result.attrs == expected.attrs | {"dataset": "toy"}


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"samples": 50},
        {"null": "rewire"},
        {"counting": "motif"},
        {"families": "square"},
    ],
)
def test_visitor_with_other_setting_gets_own_result(change):
    settings = {"null": "sign-shuffle", "samples": 100, "seed": 1}
    wait_for_panel(BalancePanel(dataset="toy", **settings))
    settings |= change
    result = wait_for_panel(BalancePanel(dataset="toy", **settings)).snapshot.results
    expected = signed.compare(signed.toy(), **settings)
    pd.testing.assert_frame_equal(result[settings["null"]].counts, expected.counts)


@pytest.mark.slow
def test_nothing_from_user_network_is_written_to_cache(empty_cache):
    net = replace(signed.ec_reference(400), name="ec-reference")
    assert net.n_edges > 800  # smaller networks never use the batch cache
    store = DatasetStore()
    name = store.set_user_network(net)
    wait_for_panel(BalancePanel(dataset_store=store, dataset=name, samples=64))
    wait_for_panel(NullModelsPanel(dataset_store=store, dataset=name))
    wait_for_panel(DataPanel(dataset_store=store, dataset=name))
    wait_for_panel(OverviewPanel(dataset_store=store, datasets=name, nulls="stp"))
    assert list_files(empty_cache) == set()
