import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from explorer import export, figures, strauss
from tests.figures.test_strauss import assert_line_data, get_artist, get_legend_labels
from tests.support.strauss_results import estimate_landscape, locate_transitions


def test_landscape_figure_plots_both_curves_and_error_band():
    table = estimate_landscape()
    curve = strauss.mean_field_free_energy(strauss.Model(8), 1.0)
    figure = figures.landscape_figure(curve, table)
    assert_line_data(get_artist(figure, "Mean field"), curve.p, curve.free_energy)
    assert_line_data(get_artist(figure, "Simulation"), table.p, table.free_energy)
    [band] = get_artist(figure, "± 1 standard error").get_paths()
    expected = {*(table.free_energy - table.error), *(table.free_energy + table.error)}
    assert set(band.vertices[:, 1]) == expected
    assert (figure.attrs, figure.get_supxlabel()) == (table.attrs, "")


def test_landscape_figure_leaves_gap_for_unconverged_rows():
    table = estimate_landscape(range(14, 22))
    figure = figures.landscape_figure(table)
    assert get_legend_labels(figure) == ["Simulation", "± 1 standard error"]
    assert_line_data(get_artist(figure, "Simulation"), table.p, table.free_energy)
    assert len(get_artist(figure, "± 1 standard error").get_paths()) == 2
    assert "not converged from p = 0.50 to 0.75" in figure.get_supxlabel()


def test_landscape_figure_renders_table_without_values():
    figure = figures.landscape_figure(estimate_landscape(range(29)))
    assert "has not converged" in figure.get_supxlabel()
    assert export.to_bytes(figure, "png").startswith(b"\x89PNG")


def test_landscape_figure_labels_mean_field_at_another_alpha():
    curve = strauss.mean_field_free_energy(strauss.Model(8), 0.5)
    figure = figures.landscape_figure(curve, estimate_landscape())
    assert get_legend_labels(figure)[0] == "Mean field\nα = 0.5"


def test_landscape_figure_rejects_swapped_tables():
    curve = strauss.mean_field_free_energy(strauss.Model(8), 1.0)
    with pytest.raises(ValueError, match="curve must be a result of mean_field_free_energy"):
        figures.landscape_figure(estimate_landscape(), curve)


def test_scaling_figure_plots_ratio_and_barrier_for_each_sigma():
    table = locate_transitions().iloc[:4]
    figure = figures.scaling_figure(table)
    assert figure.attrs == table.attrs | {"curves": "σ = 0; σ = 1"}
    for sigma in 0, 1:
        rows = table[table.sigma == sigma].sort_values("n")
        expected = [
            (rows.alpha / rows.alpha_equal, rows.alpha_error / rows.alpha_equal),
            (rows.barrier, rows.barrier_error),
        ]
        for axes, (values, errors) in zip(figure.axes, expected, strict=True):
            line, _, [bars] = axes.containers[sigma]
            assert_line_data(line, [8, 10], values)
            assert_allclose(np.ptp(np.array(bars.get_segments())[..., 1], axis=1), 2 * errors)


def test_scaling_figure_omits_missing_values():
    table = locate_transitions()
    table.loc[0, ["barrier", "barrier_error"]] = np.nan
    figure = figures.scaling_figure(table)
    assert figure.attrs["curves"] == "θ̄ = 0, σ = 0; θ̄ = 3, σ = 0; θ̄ = 3, σ = 1"
    for axes, expected in zip(figure.axes, ([8, 10], [8]), strict=True):
        assert_array_equal(axes.containers[0][0].get_xdata(), [])
        assert_array_equal(axes.containers[1][0].get_xdata(), expected)
    assert "2 of 5 results" in " ".join(figure.get_supxlabel().split())


def test_scaling_figure_averages_draws_and_omits_incomplete_size():
    table = pd.DataFrame(
        {"n": [10, 10, 20, 20], "replica": [0, 1, 0, 1], "barrier": [4, 6, 30, np.nan]}
    ).assign(theta=2, sigma=1, alpha=0.5, alpha_equal=0.5, alpha_error=0, barrier_error=0.1)
    [bars] = figures.scaling_figure(table).axes[1].containers
    assert bars.lines[0].get_xydata().tolist() == [[10, 5]]
    assert bars.lines[2][0].get_segments()[0].tolist() == [[10, 4], [10, 6]]
