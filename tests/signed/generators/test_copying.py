import numpy as np
import pytest

from explorer import signed
from explorer.signed.generators import copying
from explorer.signed.generators.copying import MECHANISMS


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_grow_steps_follow_copying_rule(mechanism):
    growth = signed.grow(mechanism, 60, p=0.5, q=0.6, seed=3)
    for index in range(1, growth.n_steps + 1):
        before = growth.step(index - 1).network.adjacency().toarray()
        net, new_node, model, is_copied = growth.step(index)
        after = net.adjacency().toarray()
        assert np.array_equal(after[:-1, :-1], before)
        assert new_node == len(before)
        assert after[new_node].any()

        link_sign = after[new_node, model]
        assert (link_sign != 0) == (mechanism == "edge-copying")
        neighbors = [node for node in np.flatnonzero(after[new_node]) if node != model]
        expected_signs = before[model, neighbors] * (link_sign or 1)
        assert np.array_equal(after[new_node, neighbors], expected_signs)
        assert net.source[is_copied].tolist() == neighbors
        assert np.all(net.target[is_copied] == new_node)


@pytest.mark.slow
def test_edge_copying_frequencies_match_probabilities():
    growth = signed.grow("edge-copying", 1500, p=0.3, q=0.7, seed=2)
    steps = [growth.step(index) for index in range(1, growth.n_steps + 1)]
    copied_count = sum(step.copied.sum() for step in steps)
    candidate_count = sum(step.network.degrees().iloc[step.model].sum() - 1 for step in steps)
    is_link_positive = [step.network.adjacency()[step.new_node, step.model] > 0 for step in steps]
    model_quantiles = [(step.model + 0.5) / step.new_node for step in steps]
    copied_fraction = copied_count / candidate_count
    assert copied_fraction == pytest.approx(0.3, abs=4 * np.sqrt(0.21 / candidate_count))
    assert np.mean(is_link_positive) == pytest.approx(0.7, abs=4 * np.sqrt(0.21 / len(steps)))
    assert np.mean(model_quantiles) == pytest.approx(0.5, abs=4 * np.sqrt(1 / 12 / len(steps)))


def test_generators_match_steps_of_longer_history():
    edge_copying = signed.grow("edge-copying", 200, seed=4)
    node_copying = signed.grow("node-copying", 200, seed=4)
    assert edge_copying.step(47).network == signed.ec_reference(50, seed=4)
    assert node_copying.step(43).network == signed.node_copying(50, seed=4)
    assert edge_copying.step(0).network.sign.tolist() == [1, 1, 1]
    assert edge_copying.step(47).network.attrs["n"] == 50


def test_node_copying_has_defined_z_scores_under_default_null():
    result = signed.compare(
        signed.node_copying(), samples=64, seed=1, families=["triangle", "square"]
    )
    assert result.table["z"].notna().all()


def test_node_copying_creates_all_balanced_squares_except_alternating():
    counts = signed.census(signed.node_copying(), counting="motif", families="square")
    assert set(counts[counts > 0].index) == {"square ++++", "square ++--", "square ----"}


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_grow_rejects_too_many_edges(mechanism, monkeypatch):
    with pytest.raises(ValueError, match="more than 20,000,000 edges"):
        signed.grow(mechanism, 120_000, p=0.9)
    # The estimate can be too low for one seed, and then the kernel must enforce the limit.
    monkeypatch.setattr(copying, "MAX_EDGES", 500)
    monkeypatch.setattr(copying, "_estimate_edge_count", lambda *_: 0)
    with pytest.raises(ValueError, match="more than 500 edges"):
        signed.grow(mechanism, 100, p=1)


def test_grow_errors_name_invalid_parameter():
    with pytest.raises(ValueError, match="mechanism must be"):
        signed.grow("unknown")
    with pytest.raises(ValueError, match="p must be at least"):
        signed.grow("node-copying", p=0)
    with pytest.raises(ValueError, match="step must be at most 7"):
        signed.grow("edge-copying", 10).step(8)
