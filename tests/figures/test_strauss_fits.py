import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from explorer import figures
from explorer.presentation.strauss_landscapes import compute_fit_landscape
from tests.figures.test_strauss import assert_line_data, get_artist
from tests.support.strauss_results import check_goodness, fit_graph


def test_fit_figure_plots_estimate_with_errors_and_observed_density():
    fit = fit_graph("florentine")
    figure = figures.fit_figure(fit)
    point, _, bars = get_artist(figure, "Estimate ± 1 SE")
    assert_line_data(point, [fit.alpha], [fit.theta])
    lengths = [np.ptp(bar.get_segments()[0], axis=0) for bar in bars]
    assert_allclose(lengths, np.diag([2 * fit.alpha_error, 2 * fit.theta_error]))
    assert figure.axes[0].get_xlim()[0] <= fit.alpha - fit.alpha_error

    landscape = compute_fit_landscape(fit)
    curve, observed = figure.axes[1].lines
    assert_line_data(curve, landscape.curve.p, landscape.curve.free_energy)
    assert_line_data(observed, [20 / 120], [landscape.observed_free_energy])
    assert figure.get_suptitle() == "Florentine families: maximum likelihood"
    assert figure.attrs == fit.attrs


def test_fit_figure_reports_degeneracy():
    fit = fit_graph("karate")
    figure = figures.fit_figure(fit)
    assert_line_data(get_artist(figure, "Estimate"), [fit.alpha], [fit.theta])
    assert figure.get_suptitle() == "Karate club: degenerate fit"
    assert fit.verdict in " ".join(figure.get_supxlabel().split())


def test_goodness_figure_plots_each_distribution():
    table = check_goodness("florentine")
    figure = figures.goodness_figure(table)
    assert figure.attrs == table.attrs
    finite_groups = table[table.value < math.inf].groupby("statistic", sort=False)
    for axes, (_, rows) in zip(figure.axes[:3], finite_groups, strict=True):
        assert_line_data(axes.lines[0], rows.value, rows["mean"])
        assert_line_data(axes.lines[1], rows.value, rows.observed)
        assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {*rows.low, *rows.high}


def test_goodness_figure_plots_infinite_distance_as_no_path():
    axes = figures.goodness_figure(check_goodness("florentine")).axes[2]
    tick = axes.get_xticklabels()[-1]
    x = tick.get_position()[0]
    assert tick.get_text().split() == ["no", "path"]
    assert x > axes.lines[1].get_xdata().max()
    assert axes.lines[-1].get_xydata().tolist() == [[pytest.approx(x), 15]]  # one isolated node
