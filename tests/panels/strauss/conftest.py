import pytest

from explorer.panels import StraussPanel
from tests.support.waiting import wait_for_panel


@pytest.fixture
def quick_settings():
    return {"playing": False, "sweeps": 20, "burn_in": 20, "replicas": 2}


@pytest.fixture
def panel(quick_settings):
    panel = wait_for_panel(StraussPanel(**quick_settings))
    yield panel
    panel.close()
    assert not panel.status.errors
