"""A methods paragraph for a paper, made from a result and its settings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd

from explorer.presentation.comparison_methods import (
    COUNTING_DESCRIPTIONS,
    list_comparison_sentences,
)
from explorer.presentation.network_methods import format_count, list_network_sentences
from explorer.presentation.references import (
    BABAEE,
    HAO,
    METROPOLIS,
    SOFTWARE,
    STRAUSS,
    find_references,
)
from explorer.presentation.strauss_methods import (
    format_parameter_sets,
    format_value,
    list_fit_sentences,
    list_free_energy_sentences,
    list_goodness_sentences,
)
from explorer.signed.generators.copying import INITIAL_NODE_COUNTS
from explorer.signed.inference.comparison import Comparison
from explorer.signed.network import SignedNetwork


class Methods(NamedTuple):
    """A paragraph of plain text, and the BibTeX of the methods and the data that it cites."""

    paragraph: str
    bibtex: str


class _HasAttrs(Protocol):
    @property
    def attrs(self) -> Mapping[Any, Any]: ...


def describe_network(net: SignedNetwork) -> Methods:
    """Describe the source, size, cleaning and edits of `net`, including any randomization."""
    return build_methods(list_network_sentences(net))


def describe_comparisons(comparisons: Sequence[Comparison], *, move_count: int = 0) -> Methods:
    """Describe balance tests, and any drawings of the network after `move_count` single moves."""
    if not comparisons:
        raise ValueError("comparisons must contain at least one comparison; got none.")
    sentences = list_comparison_sentences(comparisons)
    if move_count:
        sentences.append(
            f"The drawings are not full samples: each shows the network after "
            f"{format_count(move_count, 'single move')} of its null model."
        )
    return build_methods(sentences)


def describe_growth(*, p: float, q: float, seed: int, step: int, counting: str) -> Methods:
    """Describe the networks that node copying and edge copying give after `step` steps."""
    return build_methods(
        [
            f"We grew two signed networks by copying, after {HAO.label}, with seed {seed}.",
            "In each step, a new node chose an existing node uniformly at random.",
            f"In node copying, which started from {INITIAL_NODE_COUNTS['node-copying']} nodes, it "
            f"copied each of that node's edges, with its sign, with probability p = {p:g}; a step "
            "that copied no edge was repeated.",
            f"In edge copying, which started from {INITIAL_NODE_COUNTS['edge-copying']} nodes, it "
            f"linked to that node, positively with probability q = {q:g}, and then copied each of "
            "its edges with probability p, with the sign reversed if the link was negative.",
            f"After {format_count(step, 'step')}, we counted the signed patterns on three and four "
            f"nodes as {COUNTING_DESCRIPTIONS[counting]}.",
        ]
    )


def describe_strauss(
    model: _HasAttrs,
    *,
    loop: pd.DataFrame | None = None,
    starts: pd.DataFrame | None = None,
    backbone: pd.DataFrame | None = None,
    landscape: pd.DataFrame | None = None,
    transition: pd.DataFrame | None = None,
    fit: pd.DataFrame | None = None,
    goodness: pd.DataFrame | None = None,
    other_models: Sequence[_HasAttrs] = (),
) -> Methods:
    """Describe a heterogeneous Strauss model, its mean field, and the simulations that are given.

    Parameters
    ----------
    model : strauss.Model
        The model, or a table whose `attrs` record it.
    loop : pandas.DataFrame, optional
        The table of `strauss.sweep`, which may be incomplete.
    starts : pandas.DataFrame, optional
        The `table` of `strauss.compare_starts`.
    backbone : pandas.DataFrame, optional
        The table of `strauss.backbone`.
    landscape : pandas.DataFrame, optional
        The table of `strauss.estimate_free_energy`.
    transition : pandas.DataFrame, optional
        The `table` of `strauss.locate_transition`, or the table of `strauss.locate_transitions`.
    fit : pandas.DataFrame, optional
        The `table` of `strauss.fit_model`.
    goodness : pandas.DataFrame, optional
        The table of `Fit.check_goodness`. Its fit is described too.
    other_models : sequence of strauss.Model, optional
        The models whose mean-field curves are drawn for comparison.
    """
    sentences = _list_model_sentences(model.attrs)
    if other_models:
        parameter_sets = format_parameter_sets(other.attrs for other in other_models)
        sentences.append(f"For comparison, they were solved for {parameter_sets}.")
    simulations = [
        *([] if loop is None or loop.empty else _list_loop_sentences(loop)),
        *([] if starts is None else [_describe_run(starts.attrs, "the empty and the full graph")]),
    ]
    if backbone is not None:
        simulations += [
            _describe_run(backbone.attrs, f"the {backbone.attrs['start']} graph"),
            "That run gave the fraction of sweeps in which each link was present.",
        ]
    simulations += list_free_energy_sentences(landscape, transition)
    if (fit_table := goodness if fit is None else fit) is not None:
        simulations += list_fit_sentences(fit_table.attrs)
    if goodness is not None:
        simulations += list_goodness_sentences(goodness.attrs)
    if simulations:
        sentences.append(
            f"We simulated the model by the Metropolis algorithm ({METROPOLIS.label}), where a "
            "step proposes to toggle one uniformly chosen pair, and a sweep is N(N − 1)/2 steps."
        )
    return build_methods(sentences + simulations)


def build_methods(sentences: Iterable[str]) -> Methods:
    """Join the sentences, credit the software, and find the BibTeX of every work cited."""
    paragraph = " ".join([*sentences, f"All computations used {SOFTWARE.label}."])
    entries = [reference.format_bibtex() for reference in find_references(paragraph)]
    return Methods(paragraph, "\n\n".join(entries) + "\n")


def _list_model_sentences(attrs: Mapping[str, Any]) -> list[str]:
    size = f" on N = {attrs['n']:,} nodes" if "n" in attrs else " on N nodes"
    return [
        f"We studied the heterogeneous version ({BABAEE.label}) of the Strauss model "
        f"({STRAUSS.label}){size}, in which a graph has a probability "
        "proportional to exp(−H), and H is the sum of the costs of its links minus α times its "
        "number of triangles.",
        _describe_costs(attrs),
        "The mean-field equations for the densities of links (p), two-stars (q) and triangles (r) "
        "were solved numerically.",
    ]


def _describe_costs(attrs: Mapping[str, Any]) -> str:
    if "estimator" in attrs:  # a fit, whose own sentences give the value
        return "Every link had the same cost, θ̄."
    # A table of several models records only the parameters that they share.
    theta, sigma = (
        f" = {format_value(attrs[name])}" if name in attrs else "" for name in ("theta", "sigma")
    )
    moments = f"mean θ̄{theta} and standard deviation σ{sigma}"
    if "costs_sha256" in attrs:
        return f"The link costs θ_ij were a given matrix, with {moments}."
    if attrs.get("sigma") == 0:
        return f"Every link had the same cost, θ_ij{theta or ' = θ̄'}."
    if "disorder_seed" not in attrs:
        return f"The link costs θ_ij had {moments}."
    return (
        f"The link costs θ_ij were drawn from a normal distribution with {moments} "
        f"(disorder seed {attrs['disorder_seed']}), and then held fixed."
    )


def _describe_run_length(attrs: Mapping[Any, Any]) -> str:
    return (
        f"discarded {format_count(attrs['burn_in'], 'sweep')} and measured "
        f"{attrs['sweeps']:,} (seed {attrs['seed']})"
    )


def _list_loop_sentences(loop: pd.DataFrame) -> list[str]:
    attrs, alphas = loop.attrs, loop["alpha"]
    has_random_costs = "disorder_seed" in attrs and attrs["sigma"] > 0
    own_costs = ", each with its own draw of the costs" * (
        has_random_costs and attrs["replicas"] > 1
    )
    sentences = [
        f"The hysteresis scan had {format_count(attrs['replicas'], 'replica')}{own_costs}.",
        f"From a half-full graph, α rose through {format_count(alphas.nunique(), 'value')} from "
        f"{format_value(alphas.min())} to {format_value(alphas.max())}, and then fell again, "
        "with the graph carried from each value to the next.",
        f"At each value we {_describe_run_length(attrs)}.",
    ]
    if attrs["done"] < 1:
        sentences.append(f"The scan is incomplete: it has {format_count(len(loop), 'run')}.")
    return sentences


def _describe_run(attrs: Mapping[Any, Any], start: str) -> str:
    alpha = format_value(attrs["alpha"])
    return f"At α = {alpha}, starting from {start}, we {_describe_run_length(attrs)}."
