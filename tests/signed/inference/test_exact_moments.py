import itertools

import numpy as np
import pytest

from explorer import signed
from explorer.core.stop import Stop, Stopped
from explorer.signed.inference.exact_moments import EXACT_NULLS
from tests.support import reference


def enumerate_moments(net, null):
    """Return the mean and sd of each triangle count, over every signing."""
    signings = np.array(list(itertools.product([0, 1], repeat=net.n_edges)))
    if null == "stp":
        p = np.asarray(signed.stp_probabilities(net))
        weights = np.where(signings, p, 1 - p).prod(axis=1)
    else:
        weights = signings.sum(axis=1) == net.n_negative
    triangles = [
        list(edges)
        for edges in itertools.combinations(range(net.n_edges), 3)
        if len({*net.source[list(edges)], *net.target[list(edges)]}) == 3
    ]
    negative_counts = signings[:, np.array(triangles, int).reshape(-1, 3)].sum(axis=2)
    counts = np.column_stack([(negative_counts == k).sum(axis=1) for k in (0, 2, 1, 3)])
    mean = np.average(counts, axis=0, weights=weights)
    return mean, np.sqrt(np.average((counts - mean) ** 2, axis=0, weights=weights))


@pytest.mark.parametrize("null", EXACT_NULLS)
@pytest.mark.parametrize(("node_count", "density"), [(3, 1), (4, 0.9), (6, 0.8), (6, 1), (7, 0.6)])
@pytest.mark.parametrize("seed", range(3))
def test_exact_triangles_equals_enumeration(null, node_count, density, seed):
    net = reference.build_random_network(seed, node_count, density)
    table = signed.exact_triangles(net, null)
    mean, sd = enumerate_moments(net, null)
    assert table.observed.equals(signed.census(net, families="triangle"))
    assert table["mean"].to_numpy() == pytest.approx(mean, abs=1e-9)
    assert table.sd.to_numpy() == pytest.approx(sd, abs=1e-9)
    has_variance = sd > 1e-9
    assert np.array_equal(table.z.notna(), has_variance)
    expected_z = (table.observed - mean)[has_variance] / sd[has_variance]
    assert table.z[has_variance].to_numpy() == pytest.approx(expected_z)


def test_shuffle_variance_has_no_cancellation_error():
    """A complete graph is edge-transitive, so one negative edge gives constant counts."""
    pairs = itertools.combinations(range(150), 2)
    net = signed.from_edges([(u, v, -1 if (u, v) == (0, 1) else 1) for u, v in pairs])
    table = signed.exact_triangles(net, "sign-shuffle")
    assert table["mean"].tolist() == table.observed.tolist()
    assert table.sd.tolist() == [0] * 4


def test_exact_triangles_rejects_other_nulls():
    with pytest.raises(ValueError, match="must be one of stp, sign-shuffle"):
        signed.exact_triangles(signed.toy(), "rewire")


def test_exact_triangles_raises_when_stopped():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        signed.exact_triangles(signed.toy(), "stp", stop=stop)
