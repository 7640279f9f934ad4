import functools
import inspect
import io

import pandas as pd
import pytest

from explorer import figures, strauss

VALID_ARGUMENTS = {"step": 1, "pattern": "triangle +++"}


@pytest.mark.parametrize(
    "value", ["karate", pd.DataFrame({"a": [1]}), strauss.Model()], ids=["str", "table", "model"]
)
@pytest.mark.parametrize("name", figures.__all__)
def test_figure_names_parameter_of_wrong_type(name, value):
    function = getattr(figures, name)
    parameters = [
        parameter.name
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is parameter.empty
    ]
    with pytest.raises(ValueError, match=parameters[0]):
        function(*(VALID_ARGUMENTS.get(parameter, value) for parameter in parameters))


def test_goodness_figure_names_function_that_gives_its_table():
    with pytest.raises(ValueError, match=r"result of Fit\.check_goodness; got Fit\."):
        figures.goodness_figure(strauss.fit_model("florentine", method="mple"))


def test_figures_reject_table_without_attrs():
    model = strauss.Model(10)
    curve = strauss.branches(model)
    goodness = strauss.fit_model("florentine", seed=1).check_goodness(seed=1)
    for draw_figure, table in (
        (figures.goodness_figure, goodness),
        (figures.phase_figure, strauss.phase_diagram()),
        (functools.partial(figures.branches_figure, curve), strauss.sweep(model, seed=1)),
    ):
        with pytest.raises(ValueError, match="attrs lack"):
            draw_figure(pd.read_csv(io.StringIO(table.to_csv())))


def test_figures_that_take_axes_from_rows_reject_empty_table():
    models = [strauss.Model(8, sigma=0)]
    for draw_figure, table in (
        (figures.goodness_figure, strauss.fit_model("florentine", seed=1).check_goodness(seed=1)),
        (figures.phase_figure, strauss.phase_diagram()),
        (figures.family_figure, strauss.branch_family(models)),
        (figures.scaling_figure, strauss.locate_transitions(models, sweeps=200, seed=1)),
    ):
        with pytest.raises(ValueError, match="at least one row"):
            draw_figure(table.iloc[:0])


def test_figures_draw_filtered_tables():
    model = strauss.Model(10)
    curve = strauss.self_consistency(model, 0.1)
    run = strauss.simulate(model, 0.1, seed=1)
    branches = strauss.branches(model)
    for figure, expected in (
        (figures.consistency_figure(curve, strauss.mean_field(model, 0.1)[:0]), curve.right_side),
        (figures.chain_figure(run.trace[["q"]], run.adjacency), run.trace.q),
        (
            figures.branches_figure(branches, strauss.sweep(model, seed=1)[:0]),
            branches.query("branch == 0").q,
        ),
    ):
        assert list(expected) in [list(line.get_ydata()) for line in figure.axes[0].lines]


def test_chain_figure_rejects_graph_object():
    run = strauss.simulate(strauss.Model(10), 0.1, seed=1)
    with pytest.raises(ValueError, match="adjacency must be a matrix"):
        figures.chain_figure(run.trace, run.to_networkx())
