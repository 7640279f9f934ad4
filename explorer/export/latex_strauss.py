"""LaTeX tables of the Strauss model's free energy, transitions, fits and goodness of fit."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from explorer.export import latex
from explorer.export.latex_layout import Column, format_split_table
from explorer.export.latex_methods import escape_symbols
from explorer.export.latex_text import escape_text
from explorer.presentation import strauss_methods

# Each note defines the table that has its column.
_NOTES = {
    "free_energy": "Free energy: −ln P of the number of links, whose density is p.",
    "barrier": "At α the sparse and the dense well are equally probable. Equal area: the mean "
    "field's value. Barrier: the free energy between the wells, above the sparse well.",
    "estimate": "Low and High bound the 95% confidence interval. MC error: the Monte Carlo error.",
    "p_value": "Observed: the nodes with that degree, the links with that many shared partners, or "
    "the pairs at that distance. Low and High bound the central 95% of the simulated graphs. P is "
    "two-sided, with no correction for multiple tests.",
}
_SYMBOLS = {"n": "N", "theta": "θ̄", "sigma": "σ", "alpha": "α"}
_HEADINGS = {
    **{name: escape_symbols(symbol) for name, symbol in _SYMBOLS.items()},
    **dict.fromkeys(("error", "alpha_error", "barrier_error"), "SE"),
    "n": "$N$",
    "link_count": "Links",
    "p": "$p$",
    "alpha_equal": "Equal area",
    "mc_error": "MC error",
    "p_value": "$P$",
}
_NUMBER_FORMATS = {
    **dict.fromkeys(("theta", "sigma", "value"), "g"),
    **dict.fromkeys(("alpha", "alpha_equal"), "#.5g"),
    **dict.fromkeys(("error", "alpha_error", "barrier_error", "mc_error"), "#.2g"),
    **dict.fromkeys(("estimate", "low", "high", "p_value"), ".3f"),
    **dict.fromkeys(("free_energy", "barrier"), ",.2f"),
    "p": ".4f",
    "mean": ",.1f",
}


def is_supported(table: pd.DataFrame | pd.Series, attrs: Mapping[Any, Any]) -> bool:
    """Return whether `to_latex` writes `table`."""
    is_strauss_table = isinstance(table, pd.DataFrame) and attrs.get("model") == "strauss"
    return is_strauss_table and any(name in table for name in _NOTES)


def to_latex(table: pd.DataFrame, metadata: Mapping[str, Any]) -> bytes:
    """Return `table` as UTF-8 LaTeX source, with notes that define its columns."""
    columns = [
        Column(
            [
                _HEADINGS.get(name) or escape_text(name.replace("_", " ").capitalize()),
                *(_format_cell(name, value) for value in table[name]),
            ],
            is_numeric=table[name].dtype.kind in "iuf",
            group=name.removesuffix("_error"),
        )
        for name in table
    ]
    notes = [escape_symbols(note) for note in _list_notes(table, metadata)]
    key_count = 3 if "barrier" in table else 1
    return latex.format_document(*format_split_table(columns, key_count, notes), metadata)


def _format_cell(column: str, value: Any) -> str:
    if column == "parameter":
        return escape_symbols(_SYMBOLS.get(value, str(value)))
    if column == "value" and value == math.inf:
        return "no path"
    if column in _NUMBER_FORMATS and isinstance(value, float) and math.isfinite(value):
        return f"${latex.format_math(value, _NUMBER_FORMATS[column] if value else 'g')}$"
    return latex.format_cell(column, value)


def _list_notes(table: pd.DataFrame, metadata: Mapping[str, Any]) -> list[str]:
    notes = [note for column, note in _NOTES.items() if column in table]
    if parameters := [
        f"{symbol} = {strauss_methods.format_value(metadata[name])}"
        for name, symbol in _SYMBOLS.items()
        if name in metadata and name not in table
    ]:
        notes.append(f"Model: {', '.join(parameters)}.")
    if "estimator" in metadata:
        title, _ = strauss_methods.get_graph_credit(metadata)
        method = "pseudolikelihood" if metadata["method"] == "mple" else "likelihood"
        notes += [
            f"Graph: {title}, fitted by maximum {method} (seed {metadata['seed']}).",
            strauss_methods.describe_estimator(metadata),
        ]
        if "goodness_seed" in metadata:
            notes.append(
                f"Simulated graphs: {metadata['samples']:,} (seed {metadata['goodness_seed']})."
            )
    elif "runs" in metadata:
        notes.append(f"Simulation: {strauss_methods.describe_scans(metadata)}.")
        if table.isna().any(axis=None):
            notes.append("A dash: the value has not converged, or there is no such transition.")
    else:
        notes.append("The values are those of the mean field.")
    return notes
