"""Selecting the methods paragraph for a result's type."""

from typing import Any

import pandas as pd

from explorer.export.latex_notes import is_period_table
from explorer.presentation import methods
from explorer.presentation.faction_methods import describe_factions
from explorer.presentation.period_methods import describe_periods
from explorer.presentation.statistic_text import is_local_result
from explorer.signed.inference.comparison import Comparison
from explorer.signed.inference.statistic_comparison import StatisticComparison
from explorer.signed.network import SignedNetwork
from explorer.signed.partition.factions import Partition
from explorer.signed.partition.frustration_index import Frustration

# A column that identifies the table of each simulation, by the keyword of `describe_strauss`.
_STRAUSS_COLUMNS = {
    "loop": "dense_share",
    "backbone": "simulated",
    "landscape": "free_energy",
    "transition": "barrier",
    "fit": "estimate",
    "goodness": "p_value",
}


def describe_methods(result: Any) -> methods.Methods:
    """Write a methods paragraph for a result, with BibTeX for the works that it cites.

    Parameters
    ----------
    result : object
        A result of `signed.compare` or a list of them, a table of `signed.compare_periods`, a
        signed network, a `strauss.Model`, or the result of `strauss.sweep`,
        `compare_starts`, `backbone`, `estimate_free_energy`, `locate_transition`,
        `locate_transitions`, `fit_model` or `Fit.check_goodness`. Also a result of
        `signed.find_factions`, `compare_nodes`, `compare_edges` or `compare_statistic`, or a list
        of those with at most one partition.

    Returns
    -------
    paragraph, bibtex : str
        A named tuple of the plain text, and the entries for its methods, software and data.

    Raises
    ------
    ValueError
        If `result` is of another kind.

    Examples
    --------
    >>> from explorer import export, signed
    >>> result = signed.compare(signed.toy(), "stp", samples=100, seed=1)
    >>> paragraph, bibtex = export.describe_methods(result)
    >>> "100 samples from the null model, drawn with seed 1" in paragraph
    True
    >>> bibtex.splitlines()[0]
    '@article{hao2024proper,'
    """
    if isinstance(result, SignedNetwork):
        return methods.describe_network(result)
    results = result if isinstance(result, list | tuple) else [result]
    if results and all(isinstance(item, Comparison) for item in results):
        return methods.describe_comparisons(results)
    partitions = [item for item in results if isinstance(item, Partition)]
    statistics = [item for item in results if isinstance(item, StatisticComparison)]
    local_tables = [
        item for item in results if isinstance(item, pd.DataFrame) and is_local_result(item.attrs)
    ]
    if results and len([*partitions[:1], *statistics, *local_tables]) == len(results):
        return describe_factions(*partitions, local_tables=local_tables, statistics=statistics)

    if results is result:
        raise ValueError(
            "result must be a list of comparisons alone, or of one partition with results of "
            "compare_nodes, compare_edges and compare_statistic; "
            f"got [{', '.join(type(item).__name__ for item in results)}]."
        )
    if isinstance(result, Frustration):
        raise ValueError("For the methods of frustration(net), pass find_factions(net, 2).")

    table = getattr(result, "table", result)
    attrs = getattr(table, "attrs", {})
    if isinstance(table, pd.DataFrame) and is_period_table(attrs):
        return describe_periods(table)
    if attrs.get("model") == "strauss" and (description := _describe_strauss_result(table)):
        return description
    raise ValueError(
        "result must be a comparison or a list of them, a signed network, a Strauss model, or "
        "the result of find_factions, compare_nodes, compare_edges, compare_statistic, "
        "compare_periods, sweep, compare_starts, backbone, estimate_free_energy, "
        "locate_transition, locate_transitions, fit_model or check_goodness; "
        f"got {type(result).__name__}."
    )


def _describe_strauss_result(result: Any) -> methods.Methods | None:
    if not isinstance(result, pd.DataFrame | pd.Series):
        return methods.describe_strauss(result)
    if "seed" not in result.attrs:  # a table of the mean field
        return None
    if "metastable" in result.attrs and "estimator" not in result.attrs:
        return methods.describe_strauss(result, starts=result)
    for keyword, column in _STRAUSS_COLUMNS.items():
        if column in result:
            return methods.describe_strauss(result, **{keyword: result})
    return None
