import itertools

import numpy as np
import pytest

from explorer import signed
from tests.support import reference


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("null", signed.NULLS)
def test_randomize_and_single_moves_preserve_invariants(null, seed):
    rng = np.random.default_rng(seed)
    net = reference.build_random_network(seed, int(rng.integers(2, 30)), rng.random(), rng.random())
    steps = list(itertools.islice(signed.single_moves(net, null, seed=seed), 3))
    for sample in signed.randomize(net, null, seed=seed), steps[-1].network:
        pairs = list(zip(sample.source, sample.target, strict=True))
        assert len(set(pairs)) == net.n_edges
        assert all(u < v for u, v in pairs)
        assert sample.degrees().sum(axis=1).equals(net.degrees().sum(axis=1))
        if null != "stp":
            assert sample.n_negative == net.n_negative
        if null in ("signed-rewire", "stp-exact"):
            assert sample.degrees().equals(net.degrees())
        if signed.NULLS[null].keeps_topology:
            assert pairs == list(zip(net.source, net.target, strict=True))
