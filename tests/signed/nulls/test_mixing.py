"""The samplers and their pilot runs, on networks where they mix slowly or not at all."""

import itertools

import numpy as np
import pytest
import scipy.stats

from explorer import signed
from explorer.cli import main
from explorer.core.jit.xoshiro import create_xoshiro_state
from explorer.core.seeding import create_rng
from explorer.core.stop import Stop
from explorer.signed.nulls import rewiring, spacing
from explorer.signed.nulls.free_graph import FreeGraph, SignChain
from explorer.signed.nulls.sampler import CANNOT_MOVE, NOT_MIXED
from explorer.signed.nulls.worm_kernels import STEPS, WORMS
from tests.support import planted
from tests.support.sampling import SIGNIFICANCE_LEVEL, sample_signs

SLOW_MIXING_NETWORKS = {
    "nested 0.5": lambda: planted.build_nested(100, 0.5),
    "nested 0.3": lambda: planted.build_nested(100, 0.3),
    "nested 0.1": lambda: planted.build_nested(100, 0.1),
    "one factor": lambda: planted.build_centered_one_factor(100),
    "clique with ring": lambda: planted.build_clique_with_ring(60, 2),
    "clique with wider ring": lambda: planted.build_clique_with_ring(60, 3),
    "large clique with ring": lambda: planted.build_clique_with_ring(200, 3),
    "ring of cliques": planted.build_ring_of_cliques,
}
DENSE_FACTIONS = planted.build_factions([15, 15], 0.97)


def compare_with_sampler(sampler, **options):
    null = signed.Null(name="", title="", create_sampler=lambda net, stop: sampler)
    return signed.compare(sampler.net, null, **options)


def estimate_steps_per_sample(net):
    """Count worm steps. Undoing a step takes two more, and a local move scans one node."""
    schedule = signed.Randomizer(net, "stp-exact").sampler.schedule
    chain = SignChain(FreeGraph(net), create_xoshiro_state(create_rng(1)), Stop())
    sample_count = 100
    worm_limits = sample_count * schedule.worm_counts + sample_count // 2
    limits = np.column_stack([worm_limits, np.full_like(worm_limits, 2**62)])
    totals = np.zeros((len(limits), 3), np.int64)
    chain.run_worms(limits, schedule.max_worm_lengths, totals)
    _, steps, accepted_steps = totals.sum(axis=0) / sample_count
    return 3 * steps - 2 * accepted_steps + schedule.local_move_counts.sum() * net.n_nodes


def assert_has_no_verdict(result, defect):
    assert set(result.table["note"]) == {defect}
    assert not result.table["significant"].any()
    assert result.verdicts["triangle"].startswith(f"No verdict: {defect}")


@pytest.mark.slow
@pytest.mark.parametrize("network_name", SLOW_MIXING_NETWORKS)
def test_stp_exact_has_low_autocorrelation_at_every_node(network_name):
    net = SLOW_MIXING_NETWORKS[network_name]()
    sampler = signed.Randomizer(net, "stp-exact").sampler
    assert sampler.defect == ""
    signs = sample_signs(sampler, block_count=32)
    p = signs.mean(axis=(0, 1))
    changes = net.sum_by_node((signs[:, 1:] != signs[:, :-1]).mean(axis=(0, 1)))
    independent_changes = net.sum_by_node(2 * p * (1 - p))
    is_variable = independent_changes > 0.5
    autocorrelation = 1 - changes[is_variable] / independent_changes[is_variable]
    assert autocorrelation.max() < 0.1 + 3 / np.sqrt(32 * 63)


@pytest.mark.parametrize("network_name", ["nested 0.5", "nested 0.3", "nested 0.1", "one factor"])
def test_stp_exact_on_nested_network_takes_under_ten_times_steps_of_random_signs(network_name):
    nested_steps = estimate_steps_per_sample(SLOW_MIXING_NETWORKS[network_name]())
    random_steps = estimate_steps_per_sample(planted.build_factions([100], 1, 0.5))
    assert nested_steps < 10 * random_steps


@pytest.mark.parametrize("undone_count", [1, 2])
def test_pilot_keeps_worms_after_rare_ones_that_do_not_close(monkeypatch, undone_count):
    run_worms = SignChain.run_worms
    stage_numbers = itertools.count(1)

    def run_with_undone_worms(chain, limits, max_worm_lengths, totals):
        run_worms(chain, limits, max_worm_lengths, totals)
        if next(stage_numbers) == 3:  # as if after 300 worms that closed
            totals[:, WORMS] += 300
            totals[:, STEPS] += undone_count * max_worm_lengths

    monkeypatch.setattr(SignChain, "run_worms", run_with_undone_worms)
    sampler = signed.Randomizer(planted.build_factions([100], 0.5, 0.5), "stp-exact").sampler
    assert sampler.schedule.worm_counts.all()
    assert not len(sampler.schedule.local_move_nodes)


@pytest.mark.slow
def test_pilot_keeps_worms_on_epinions(data_directory):
    sampler = signed.Randomizer(signed.load("epinions"), "stp-exact").sampler
    assert (sampler.defect, len(sampler.schedule.local_move_nodes)) == ("", 0)


@pytest.mark.slow
def test_stp_exact_matches_longer_chain_on_clique_with_ring():
    sampler = signed.Randomizer(planted.build_clique_with_ring(60, 3), "stp-exact").sampler
    actual = compare_with_sampler(sampler, samples=1024, seed=1)
    assert actual.autocorrelation.max() < 0.1 + 3 / np.sqrt(1024)
    sampler.schedule = sampler.schedule._replace(worm_counts=10 * sampler.schedule.worm_counts)
    expected = compare_with_sampler(sampler, samples=512, seed=2)
    for pattern in expected.table.query("sd > 0").index:
        t_test = scipy.stats.ttest_ind(actual.counts[pattern], expected.counts[pattern])
        assert t_test.pvalue > SIGNIFICANCE_LEVEL


@pytest.mark.slow
@pytest.mark.parametrize("null", ["rewire", "signed-rewire"])
def test_rewiring_matches_longer_chain_on_dense_network(null):
    options = {"samples": 128, "families": "triangle"}
    sampler = signed.Randomizer(DENSE_FACTIONS, null).sampler
    actual = compare_with_sampler(sampler, seed=1, **options)
    assert actual.attrs["attempts_per_edge"] > 40
    assert "favours strong balance" in actual.verdicts["triangle"]
    sampler.attempt_count *= 5
    expected = compare_with_sampler(sampler, seed=2, **options)
    t_test = scipy.stats.ttest_ind(actual.counts["triangle ++-"], expected.counts["triangle ++-"])
    assert t_test.pvalue > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize("density", [0.2, 0.6])
@pytest.mark.parametrize("null", ["rewire", "signed-rewire"])
def test_rewiring_keeps_40_attempts_per_edge_when_sufficient(null, density):
    net = planted.build_factions([15, 15], density)
    assert signed.Randomizer(net, null).sampler.attempt_count == 40 * net.n_edges


@pytest.mark.parametrize(
    ("null", "net"),
    [
        ("stp-exact", planted.build_nested(40, 0.3)),
        pytest.param("signed-rewire", DENSE_FACTIONS, marks=pytest.mark.slow),
    ],
)
def test_samples_after_pilot_depend_only_on_network_null_seed_and_index(null, net):
    options = {"seed": 7, "families": "triangle"}
    expected = signed.compare(net, null, samples=70, **options).counts
    reordered = signed.from_edges(net.edges().sample(frac=1, random_state=0))
    actual = signed.compare(reordered, null, samples=9, n_jobs=1, **options).counts
    assert actual.equals(expected[:9])
    first_counts = signed.census(signed.randomize(net, null, seed=7), families="triangle")
    assert first_counts.tolist() == expected.loc[0].tolist()


@pytest.mark.slow
def test_compare_gives_no_verdict_if_chain_does_not_mix_within_limit(monkeypatch):
    monkeypatch.setattr(rewiring, "MAX_ATTEMPTS", 0)
    options = {"samples": 100, "seed": 1, "families": "triangle"}
    assert_has_no_verdict(signed.compare(DENSE_FACTIONS, "signed-rewire", **options), NOT_MIXED)
    sparse_nested = planted.build_nested(1000, 0.3, density=0.03)
    assert_has_no_verdict(signed.compare(sparse_nested, **options), NOT_MIXED)


@pytest.mark.slow
def test_compare_gives_no_verdict_for_autocorrelated_counts_even_if_pilot_passed(monkeypatch):
    monkeypatch.setattr(spacing, "FLIPS_PER_EDGE", 0.01)
    monkeypatch.setattr(spacing, "_TRIGGER_AUTOCORRELATION", 2)
    monkeypatch.setattr(spacing, "MAX_AUTOCORRELATION", 2)
    net = planted.build_factions([100, 100], 1, 0.5)
    assert signed.Randomizer(net, "stp-exact").sampler.defect == ""
    assert_has_no_verdict(signed.compare(net, seed=1, families="triangle"), NOT_MIXED)


@pytest.mark.parametrize("null", ["rewire", "signed-rewire", "stp", "stp-exact"])
def test_table_and_cli_report_null_that_cannot_move(null, tmp_path, capsys):
    net = planted.build_nested(12, 0)  # complete, and the only signing with its signed degrees
    result = signed.compare(net, null, samples=100, seed=1, families="triangle")
    assert_has_no_verdict(result, CANNOT_MOVE)
    path = tmp_path / "net.csv"
    net.edges().to_csv(path, index=False)
    assert main(["balance", str(path), "--null", null, "--samples", "100"]) == 0
    assert f"triangle: No verdict: {CANNOT_MOVE}" in capsys.readouterr().err
