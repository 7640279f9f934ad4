"""A null model that is defined outside the package works through the public functions."""

import numpy as np
import pytest

from explorer import signed
from explorer.signed.nulls.sampler import (
    NOT_MIXED,
    GraphSampler,
    SampleBlock,
    SampledEdges,
    SignSampler,
    SupportsSingleMoves,
)
from tests.support import reference

NET = reference.build_random_network(1, 9, 0.6)


class RandomSignSampler(SignSampler):
    """Makes each edge negative with probability 0.5."""

    def sample_sign_words(self, rng, sample_count, stop):
        return rng.integers(2**64, size=self.net.n_edges, dtype=np.uint64)


class RandomGraphSampler(GraphSampler):
    """Moves the signed edges to a uniform random set of node pairs."""

    def sample_edges(self, rng, stop):
        pairs = np.transpose(np.triu_indices(self.net.n_nodes, 1)).astype(np.int32)
        source, target = rng.choice(pairs, self.net.n_edges, replace=False).T
        return SampledEdges(source, target, self.net.negative, acceptance_rate=0.25)


RANDOM_SIGNS = signed.Null(
    name="random-signs", title="Random signs", create_sampler=RandomSignSampler, keeps_topology=True
)
RANDOM_GRAPH = signed.Null(
    name="random-graph", title="Random graph", create_sampler=RandomGraphSampler
)
with_each_new_null = pytest.mark.parametrize(
    "null", [RANDOM_SIGNS, RANDOM_GRAPH], ids=lambda null: null.name
)


@with_each_new_null
def test_randomize_returns_first_sample_of_compare(null):
    sample = signed.randomize(NET, null, seed=3)
    result = signed.compare(NET, null, samples=70, seed=3)
    first_counts = result.counts.loc[0]
    assert first_counts[first_counts > 0].to_dict() == reference.count_patterns(sample)
    assert sample != NET
    assert sample.attrs["randomized_by"] == result.attrs["null"] == null.name


@with_each_new_null
def test_compare_samples_do_not_depend_on_sample_count_or_threads(null):
    expected = signed.compare(NET, null, samples=130, seed=3).counts
    actual = signed.compare(NET, null, samples=70, seed=3, n_jobs=1).counts
    assert actual.equals(expected[:70])


def test_compare_with_new_sign_sampler_has_analytic_mean():
    result = signed.compare(NET, RANDOM_SIGNS, samples=640, seed=1, families="triangle")
    triangle_count = result.table["observed"].sum()
    assert (result.counts.sum(axis=1) == triangle_count).all()
    counts = result.counts["triangle +++"]
    assert counts.mean() == pytest.approx(triangle_count / 8, abs=4 * counts.sem())


def test_compare_with_new_graph_sampler_has_analytic_mean_and_acceptance_rate():
    result = signed.compare(NET, RANDOM_GRAPH, samples=300, seed=1, families="triangle")
    m = NET.n_edges
    expected = 84 * m * (m - 1) * (m - 2) / (36 * 35 * 34)  # 9 nodes: 84 triples and 36 pairs
    counts = result.counts.sum(axis=1)
    assert counts.mean() == pytest.approx(expected, abs=4 * counts.sem())
    assert result.acceptance == 0.25


def test_compare_reports_sampler_defect_and_attrs():
    class UnmixedSampler(RandomSignSampler):
        def __init__(self, net, stop):
            super().__init__(net, stop)
            self.defect = NOT_MIXED
            self.attrs["chain_length"] = 7

    null = signed.Null(name="unmixed", title="Unmixed", create_sampler=UnmixedSampler)
    result = signed.compare(NET, null, samples=100, seed=1, families="triangle")
    assert set(result.table["note"]) == {NOT_MIXED}
    assert result.attrs["chain_length"] == 7


@pytest.mark.parametrize("null", [RANDOM_SIGNS, RANDOM_GRAPH, lambda net, rng: net])
def test_single_moves_raises_for_sampler_without_attempt_move(null):
    steps = signed.single_moves(NET, null, seed=1)
    assert next(steps).network == NET
    with pytest.raises(ValueError, match=r"null='.+' has no single moves"):
        next(steps)


def test_single_moves_uses_attempt_move_of_new_sampler():
    class FlipSampler(RandomSignSampler):
        def attempt_move(self, current, rng, stop):
            return current.flip(0)

    null = signed.Null(name="flip", title="Flip", create_sampler=FlipSampler)
    steps = signed.single_moves(NET, null, seed=1)
    assert next(steps) == (NET, 0, 0)
    assert next(steps) == (NET.flip(0), 1, 1)
    assert next(steps) == (NET, 2, 2)


@pytest.mark.parametrize("null", signed.NULLS)
def test_registered_sampler_supports_single_moves(null):
    assert isinstance(signed.Randomizer(NET, null).sampler, SupportsSingleMoves)


@pytest.mark.parametrize("function", [signed.compare, signed.randomize])
@pytest.mark.parametrize("sign_words", [NET.negative, np.zeros(3, np.uint64)])
def test_sign_sampler_rejects_wrong_dtype_or_shape(function, sign_words):
    class InvalidSampler(SignSampler):
        def sample_sign_words(self, rng, sample_count, stop):
            return sign_words

    with pytest.raises(ValueError, match="sample_sign_words must return a uint64 array"):
        function(NET, signed.Null("invalid", "Invalid", InvalidSampler))


def test_unpack_negative_mask_has_row_for_each_sample():
    block = SampleBlock(np.arange(2), np.arange(1, 3), np.array([0b1101, 2**63], np.uint64), 3)
    assert block.unpack_negative_mask().tolist() == [[True, False], [False, False], [True, False]]
    assert block._replace(sample_count=64).unpack_negative_mask()[63].tolist() == [False, True]


@pytest.mark.parametrize("null", signed.NULLS.values(), ids=lambda null: null.name)
def test_registered_null_has_what_panels_show(null):
    assert null.preserves
    assert null.move_description
    assert isinstance(signed.Randomizer(NET, null).sampler, SupportsSingleMoves)
