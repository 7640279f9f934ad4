import re

import networkx as nx
import numpy as np
import pytest

from explorer import export, signed, strauss
from explorer.presentation.methods import describe_strauss
from explorer.presentation.strauss_methods import get_graph_credit
from tests.support.strauss_results import (
    check_goodness,
    estimate_landscape,
    fit_graph,
    locate_transitions,
)


def list_keys(methods):
    return set(re.findall(r"@\w+\{([a-z]+\d*)", methods.bibtex))


def test_landscape_methods_give_settings_and_unconverged_rows():
    methods = export.describe_methods(estimate_landscape(range(3)))
    assert "α = 1 had 8 runs with at least 100 sweeps in each window (seed 3)" in methods.paragraph
    assert "did not converge at 3 of the 29 values" in methods.paragraph
    assert {"virnau2004", "bennett1976"} <= list_keys(methods)
    assert "converge" not in export.describe_methods(estimate_landscape()).paragraph


def test_landscape_methods_identify_preview():
    preview = next(strauss.free_energy_stream(strauss.Model(6), 0.5, sweeps=160, seed=1))
    assert "preview, from runs of 6% of that length" in export.describe_methods(preview).paragraph


def test_transition_methods_list_models_without_shared_parameters():
    paragraph = export.describe_methods(locate_transitions()).paragraph
    assert "on N nodes" in paragraph
    assert "mean θ̄ and standard deviation σ (disorder seed 0)" in paragraph
    assert "(10, 3, 0), (10, 3, 1), (8, 3, 0), (8, 3, 1) and (8, 0, 0)" in paragraph
    assert "no transition, for (N, θ̄, σ) = (8, 0, 0)." in paragraph


def test_transition_methods_accept_transition_object():
    model = strauss.Model(8, sigma=0)
    transition = strauss.locate_transition(model, sweeps=100, seed=5)
    methods = export.describe_methods(transition)
    assert methods == describe_strauss(model, transition=transition.table)
    assert "(8, 2, 0)" in methods.paragraph
    assert "(seed 5)" in methods.paragraph


@pytest.mark.parametrize(
    ("name", "method", "phrase", "keys"),
    [
        ("florentine", "mle", "Fisher information", {"geyer1992", "padgett1993", "breiger1986"}),
        ("florentine", "mple", "sandwich", {"padgett1993", "breiger1986"}),
        ("karate", "mle", "values maximize the pseudolikelihood", {"geyer1992", "zachary1977"}),
        ("karate", "mple", "is degenerate: graphs simulated", {"zachary1977"}),
    ],
)
def test_fit_methods_follow_estimator_and_graph(name, method, phrase, keys):
    methods = export.describe_methods(fit_graph(name, method))
    assert phrase in methods.paragraph
    assert ("standard errors come" in methods.paragraph.lower()) == (name == "florentine")
    common_keys = {"babaee2022", "strauss1986", "metropolis1953", "triadexplorer"}
    assert list_keys(methods) == keys | common_keys | {"strauss1990", "handcock2003"}


def test_fit_methods_give_no_credit_to_another_graph_of_same_name():
    graph = nx.florentine_families_graph()
    graph.name = "karate"
    methods = export.describe_methods(strauss.fit_model(graph, method="mple", seed=1))
    assert "“karate”, which has 15 nodes" in methods.paragraph


def test_fit_methods_count_negative_ties():
    net = signed.from_edges(
        [*((a, b, 1) for a, b in nx.karate_club_graph().edges), (0, 33, -1)], name="ties"
    )
    paragraph = export.describe_methods(strauss.fit_model(net, method="mple", seed=1)).paragraph
    assert "Its 1 negative tie counted as no link." in paragraph


def test_goodness_methods_describe_fit_once():
    table, fit = check_goodness("florentine"), fit_graph("florentine")
    methods = export.describe_methods(table)
    assert methods == describe_strauss(fit, fit=fit.table, goodness=table)
    assert methods.paragraph.count("We fitted") == 1
    assert re.search(r"40 graphs simulated .* \(seed 2\)", methods.paragraph)
    assert "hunter2008" in list_keys(methods)


def test_methods_distinguish_cost_matrix_from_random_costs():
    model = strauss.Model.from_matrix(np.full((4, 4), 2.5))
    assert "a given matrix" in describe_strauss(model).paragraph


def test_describe_methods_rejects_mean_field_table():
    with pytest.raises(ValueError, match="estimate_free_energy"):
        export.describe_methods(strauss.mean_field_free_energy(strauss.Model(8), 1.0))


def test_fit_credits_dataset_only_if_its_rows_match():
    attrs = {"network": "tribes", "n": 16, "link_count": 29}
    assert "Read" in get_graph_credit(attrs | {"cleaning_rows": 116})[1]
    assert get_graph_credit(attrs | {"cleaning_rows": 58}) == ("tribes", "")
