"""The guide's undo button, after a change to the user's networks."""

import pytest

from explorer import signed
from explorer.panels import (
    BalancePanel,
    DataPanel,
    FactionsPanel,
    NullModelsPanel,
    OverviewPanel,
    StraussPanel,
)
from explorer.panels.components.dataset_store import DatasetStore

UNDO_LABEL = "Back to my settings"
CASES = [
    (BalancePanel, "dataset", "own"),
    (BalancePanel, "dataset", "own~1"),
    (DataPanel, "dataset", "own"),
    (FactionsPanel, "dataset", "own"),
    (NullModelsPanel, "dataset", "own~1"),
    (OverviewPanel, "datasets", "toy,own"),
    (StraussPanel, "graph", "own"),
]


def build_network(name, last_sign=1):
    return signed.from_edges([(0, 1, 1), (1, 2, -1), (0, 2, last_sign)], name=name)


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0].__name__}-{case[2]}")
def guided_panel(request):
    """A panel in its guide's first step, and its earlier settings, which have the network `own`."""
    panel_class, setting, value = request.param
    store = DatasetStore()
    for name in "first", "second":
        store.set_user_network(build_network(name))
    panel = panel_class(dataset_store=store, shown=False)
    panel.apply(**{setting: value})
    settings = panel.settings
    panel.guide.start_step(0)
    assert UNDO_LABEL in panel.guide.value
    yield panel, settings
    panel.close()


@pytest.mark.parametrize("change", ["removal", "replacement"])
def test_undo_is_discarded_with_its_network(guided_panel, change):
    panel, _ = guided_panel
    if change == "removal":
        panel.dataset_store.remove_user_network("own")
    else:
        assert panel.dataset_store.set_user_network(build_network("first", -1)) == "own"
    assert UNDO_LABEL not in panel.guide.value
    settings = panel.settings
    panel.guide._handle_custom_msg({"event": "pick", "key": "undo"}, [])  # a click in transit
    assert (panel.settings, panel.status.value) == (settings, "")


def test_undo_survives_removal_of_another_network(guided_panel):
    panel, settings = guided_panel
    panel.dataset_store.remove_user_network("own-2")
    panel.guide._handle_custom_msg({"event": "pick", "key": "undo"}, [])
    assert (panel.settings, panel.status.value) == (settings, "")
