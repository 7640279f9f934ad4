import numpy as np
import pytest

from explorer import strauss
from explorer.strauss import Model


@pytest.mark.slow
def test_backbone_matches_enumeration(enumerable_model):
    occupancy = strauss.exact(enumerable_model, 0.5).occupancy
    links = strauss.backbone(enumerable_model, 0.5, sweeps=20_000, seed=1)
    np.testing.assert_allclose(links.simulated, occupancy[links.i, links.j], atol=0.03)


@pytest.mark.parametrize("start", ["empty", "full"])
def test_backbone_matches_prediction_of_its_branch(start):
    links = strauss.backbone(Model(sigma=1), 0.14, start=start, seed=1)
    assert (links.simulated - links.predicted).abs().mean() < 0.03
    assert (links.attrs["mean_field_q"] > 0.5) == (start == "full")
