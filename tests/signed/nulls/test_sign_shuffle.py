import itertools

import pytest

from explorer import signed
from tests.support import reference
from tests.support.sampling import assert_uniform, sample_signings


@pytest.mark.parametrize("negative_count", [2, 4])
def test_sign_shuffle_is_uniform(negative_count):
    net = reference.build_network([(i, i + 1, -1 if i < negative_count else 1) for i in range(6)])
    states = set(itertools.permutations(net.negative.tolist()))
    sampler = signed.Randomizer(net, "sign-shuffle").sampler
    assert_uniform(sample_signings(sampler, 100), states)
