import itertools
from collections import Counter

import numpy as np
from scipy.stats import chisquare

from explorer import signed
from tests.support import reference
from tests.support.sampling import SIGNIFICANCE_LEVEL, SMALL_GRAPHS, sample_signings


def test_stp_draws_independent_signs_with_fitted_probabilities():
    net = reference.build_network(SMALL_GRAPHS["irregular"])
    p = signed.stp_probabilities(net)
    counts = Counter(sample_signings(signed.Randomizer(net, "stp").sampler, 3000))
    states = list(itertools.product([False, True], repeat=net.n_edges))
    expected = counts.total() * np.where(states, p, 1 - p).prod(axis=1)
    actual = np.array([counts[state] for state in states])
    assert not actual[expected == 0].any()

    def pool_rare_states(values):
        is_rare = expected < 5
        return np.append(values[~is_rare], values[is_rare].sum())

    result = chisquare(pool_rare_states(actual), pool_rare_states(expected))
    assert result.pvalue > SIGNIFICANCE_LEVEL
