"""The sentences of a methods paragraph on the free energy, the transition and a fit."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from explorer import strauss  # its names load on first use
from explorer.presentation import references
from explorer.presentation.network_methods import find_recorded_dataset, format_count
from explorer.presentation.number_formats import MINUS_SIGN
from explorer.presentation.references import join_words

# By name, nodes and links, as a user's file can have the same name.
_GRAPH_SOURCES = {
    ("florentine", 16, 20): f"{references.BREIGER.label}; {references.PADGETT.label}",
    ("karate", 34, 78): references.ZACHARY.label,
}


def format_value(value: float) -> str:
    """Format a parameter with up to six significant digits and a true minus sign."""
    return f"{value:g}".replace("-", MINUS_SIGN)


def format_parameter_sets(models: Iterable[Mapping[Any, Any]]) -> str:
    """Return text such as "(N, θ̄, σ) = (20, 2, 0) and (30, 2, 1)"."""
    values = [
        f"({', '.join(format_value(model[name]) for name in ('n', 'theta', 'sigma'))})"
        for model in models
    ]
    return f"(N, θ̄, σ) = {join_words(list(dict.fromkeys(values)))}"


def get_graph_credit(attrs: Mapping[Any, Any]) -> tuple[str, str]:
    """Return the title of a fit's graph, and its source, which is "" unless it is built in."""
    name = str(attrs["network"])
    if source := _GRAPH_SOURCES.get((name, attrs["n"], attrs["link_count"])):
        return strauss.GRAPH_TITLES[name], source
    if dataset := find_recorded_dataset(name, attrs):
        return dataset.title, dataset.citation
    return " ".join(name.split()), ""


def describe_estimator(attrs: Mapping[Any, Any]) -> str:
    """Return a sentence on where the numbers of a fit come from, and whether it is degenerate."""
    if attrs["estimator"] != attrs["method"]:
        origin = (
            "maximize the pseudolikelihood"
            if attrs["estimator"] == "mple"
            else "are the last that the search tried"
        )
        return (
            "The fit is degenerate: the search found no usable maximum of the likelihood, so the "
            f"values {origin}, and have no standard errors."
        )
    if attrs["degenerate"]:
        return (
            "The fit is degenerate: graphs simulated at the estimate did not settle around the "
            "observed numbers of links and triangles."
        )
    if attrs["metastable"]:
        return (
            "The fit is not degenerate, but it is conditional on the observed graph's phase, which "
            "is metastable: the mean field has a second phase that the simulation never reached."
        )
    return "The fit is not degenerate."


def list_free_energy_sentences(
    landscape: pd.DataFrame | None, transition: pd.DataFrame | None
) -> list[str]:
    """Describe the tables of `estimate_free_energy` and `locate_transitions` that are given."""
    sentences = [
        *([] if landscape is None else _list_landscape_sentences(landscape)),
        *([] if transition is None else _list_transition_sentences(transition)),
    ]
    if not sentences:
        return []
    return [
        "We measured the free energy F(m) = −ln P(m) of the number of links m by successive "
        f"umbrella sampling ({references.VIRNAU.label}), in windows of m and m + 1 links, with the "
        f"acceptance-ratio estimator ({references.BENNETT.label}) in each window.",
        "Half of the independent runs went from the empty graph to the complete one, and half the "
        "other way; standard errors come from the runs, and no value is given where the two "
        "directions disagreed.",
        *sentences,
    ]


def list_fit_sentences(attrs: Mapping[Any, Any]) -> list[str]:
    """Describe the graph, the method and the outcome of `fit_model`."""
    title, source = get_graph_credit(attrs)
    sentences = [
        f"We fitted θ̄ and α, with σ held at 0, to the graph “{title}”"
        f"{f' ({source})' if source else ''}, which has {format_count(attrs['n'], 'node')}, "
        f"{format_count(attrs['link_count'], 'link')} and "
        f"{format_count(attrs['triangle_count'], 'triangle')}."
    ]
    if tie_count := attrs["negative_ties"]:
        sentences.append(f"Its {format_count(tie_count, 'negative tie')} counted as no link.")
    pseudolikelihood = f"maximum pseudolikelihood ({references.IKEDA.label})"
    if attrs["method"] == "mple":
        sentences.append(f"The method was {pseudolikelihood}.")
    else:
        sentences.append(
            f"The method was Monte Carlo maximum likelihood ({references.GEYER.label}), with "
            f"{pseudolikelihood} as the first trial value."
        )
    if attrs["estimator"] == "mle":
        sentences.append(
            f"The final run had at least {attrs['sweeps']:,} sweeps, and standard errors come from "
            "the inverse of the Fisher information."
        )
    elif not attrs["degenerate"]:
        sentences.append("Standard errors come from a sandwich estimate of the covariance.")
    theta, alpha = (format_value(float(f"{attrs[name]:.4g}")) for name in ("theta", "alpha"))
    return [
        *sentences,
        f"Every chain started from the observed graph (seed {attrs['seed']}), and one at the "
        f"estimate, θ̄ = {theta} and α = {alpha}, tested for degeneracy "
        f"({references.HANDCOCK.label}).",
        describe_estimator(attrs),
    ]


def list_goodness_sentences(attrs: Mapping[Any, Any]) -> list[str]:
    """Describe `Fit.check_goodness`."""
    sweeps = format_count(attrs["interval_sweeps"], "sweep")
    spacing = (
        f"each an independent run of {sweeps}"
        if attrs["degenerate"]
        else f"{sweeps} apart in one chain"
    )
    return [
        f"For goodness of fit ({references.HUNTER.label}), we compared the distributions of "
        "degrees, edgewise shared partners and geodesic distances with those of "
        f"{attrs['samples']:,} graphs simulated at the estimate, "
        f"{spacing} from the observed graph (seed {attrs['goodness_seed']}).",
        "Its P values are two-sided, with no correction for multiple tests.",
    ]


def describe_scans(attrs: Mapping[Any, Any]) -> str:
    """Return the number, the length and the seed of the runs that measured a free energy."""
    length = "the default number of sweeps for N"
    if "sweeps" in attrs:
        length = f"at least {format_count(attrs['sweeps'], 'sweep')}"
    replica = f", draw {attrs['replica']} of the costs" if attrs.get("replica") else ""
    return f"{attrs['runs']:,} runs with {length} in each window (seed {attrs['seed']}{replica})"


def _list_landscape_sentences(table: pd.DataFrame) -> list[str]:
    attrs = table.attrs
    sentences = [
        f"The landscape at α = {format_value(attrs['alpha'])} had {describe_scans(attrs)}."
    ]
    if attrs["done"] < 1:
        sentences.append(f"It is a preview, from runs of {attrs['done']:.0%} of that length.")
    if missing_count := int(table["free_energy"].isna().sum()):
        sentences.append(
            f"It did not converge at {missing_count:,} of the {len(table):,} values of m."
        )
    return sentences


def _list_transition_sentences(table: pd.DataFrame) -> list[str]:
    rows = table.to_dict("records")
    sentences = [
        "The transition is the α at which the sparse and the dense well of F are equally probable, "
        "and the barrier is the height of the maximum between them above the sparse well.",
        f"We searched for it at {format_parameter_sets(rows)}, by short pilot runs from the mean "
        f"field's value, and then {describe_scans(table.attrs)}.",
    ]
    if (draw_count := table["replica"].nunique()) > 1:
        sentences.append(f"Each model with σ > 0 had {draw_count:,} draws of the costs.")
    for status, outcome in [
        ("one phase", "F had one well, and so no transition,"),
        ("not converged", "The transition or its barrier did not converge"),
    ]:
        if matches := [row for row in rows if row["status"] == status]:
            draws = "at least one draw at " if draw_count > 1 else ""
            sentences.append(f"{outcome} for {draws}{format_parameter_sets(matches)}.")
    return sentences
