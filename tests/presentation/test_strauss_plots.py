import pandas as pd
import pytest

from explorer import strauss
from explorer.presentation import strauss_plots
from explorer.strauss import Model


def test_format_density_label_names_quantity():
    assert strauss_plots.format_density_label("q") == "q, the density of two-stars"
    with pytest.raises(ValueError, match="quantity must be one of p, q, r; got 's'"):
        strauss_plots.format_density_label("s")


@pytest.mark.parametrize(
    ("models", "expected_labels"),
    [
        (
            [Model(), Model(60), Model(), Model(60, sigma=2)],
            ["N = 50, σ = 1", "N = 60, σ = 1", "N = 60, σ = 2"],
        ),
        ([Model(theta=2), Model(theta=1.5)], ["θ̄ = 2", "θ̄ = 1.5"]),
        ([Model()], ["σ = 1"]),
    ],
)
def test_label_family_curves_names_varying_parameters(models, expected_labels):
    family = strauss.branch_family(models)
    curves = strauss_plots.label_family_curves(family)
    assert list(curves) == expected_labels
    pd.testing.assert_frame_equal(pd.concat(curves.values()), family)


def test_split_hysteresis_loop_partitions_summary_and_finds_median_jumps():
    loop = strauss.sweep(Model(), replicas=3, sweeps=20, burn_in=0, seed=1)
    summary = strauss.loop_summary(loop)
    jumps = strauss.jumps(loop)
    low, high = strauss.coexistence(Model())
    series_by_direction = strauss_plots.split_hysteresis_loop(loop)
    assert list(series_by_direction) == ["up", "down"]
    for direction, branch_end in (("up", high), ("down", low)):
        series = series_by_direction[direction]
        assert set(series.on_branch.branch) == {"sparse", "dense"}
        assert set(series.between_branches.branch) == {"between"}
        rows = pd.concat([series.on_branch, series.between_branches]).sort_index()
        pd.testing.assert_frame_equal(rows, summary[summary.direction == direction])
        assert series.jump == (jumps.alpha[jumps.direction == direction].median(), branch_end)


def test_split_hysteresis_loop_has_no_jump_without_coexistence():
    loop = strauss.sweep(Model(theta=0.5), [0.05, 0.2], replicas=1, sweeps=20, seed=1)
    for series in strauss_plots.split_hysteresis_loop(loop).values():
        assert series.on_branch.alpha.tolist() == [0.05, 0.2]
        assert series.between_branches.empty
        assert series.jump is None
