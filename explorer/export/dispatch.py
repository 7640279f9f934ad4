"""Selecting the writer for a result's type and a file format."""

__lazy_modules__ = ["explorer.export"]

import os
from pathlib import Path
from typing import Any

import pandas as pd

from explorer.core.filesystem import write_atomically
from explorer.core.validation import validate_choice
from explorer.export import (
    edge_tables,
    faction_tables,
    graphml,
    images,
    latex,
    latex_factions,
    latex_strauss,
    spreadsheets,
)
from explorer.export.metadata import build_metadata
from explorer.presentation.statistic_text import format_significance_rule
from explorer.signed.network import SignedNetwork

TABLE_FORMATS = ("csv", "xlsx")
Z_TABLE_FORMATS = (*TABLE_FORMATS, "tex")
FIGURE_FORMATS = ("png", "svg", "pdf")
NETWORK_FORMATS = ("graphml", "csv")

_SPREADSHEET_WRITERS = {"csv": spreadsheets.to_csv, "xlsx": spreadsheets.to_xlsx}


def save(result: Any, path: str | os.PathLike[str]) -> None:
    """Write a result to a file, atomically, with the metadata of how it was computed.

    Parameters
    ----------
    result : object
        Anything that `to_bytes` takes.
    path : path-like
        The file, whose suffix selects the format.

    Raises
    ------
    ValueError
        If the format does not suit `result`.
    OSError
        If the file cannot be written. An existing file is then unchanged.

    Examples
    --------
    >>> import tempfile
    >>> from explorer import signed
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     save(signed.toy(), f"{directory}/toy.graphml")
    ...     signed.read(f"{directory}/toy.graphml") == signed.toy()
    True
    """
    write_atomically(path, to_bytes(result, infer_format(path)))


def to_bytes(result: Any, format: str) -> bytes:
    """Return the content of the file that `save` would write.

    Parameters
    ----------
    result : object
        A table, a matplotlib figure, a signed network, a networkx graph, or a result that has a
        `table`, such as that of `compare`, `find_factions`, `locate_transition` or `fit_model`.
    format : str
        For a table "csv", "xlsx" or "tex"; for a figure "png", "svg" or "pdf"; for a network or a
        graph "graphml" or "csv".

    Returns
    -------
    bytes
        The file's content.

    Raises
    ------
    ValueError
        If `result` has another type, or `format` does not suit it.

    Examples
    --------
    >>> from explorer import signed
    >>> print(to_bytes(signed.from_edges([("=a", "b", -1)], name="pair"), "csv").decode())
    ... # doctest: +ELLIPSIS
    "source","target","sign","meta_dataset","meta_triad_explorer"
    "'=a","b",-1,"pair","..."
    <BLANKLINE>
    """
    attrs = getattr(result, "attrs", {})
    if isinstance(result, SignedNetwork):
        return _write_network(result, format)
    if hasattr(result, "savefig"):  # not isinstance, which would import matplotlib
        validate_choice("format for a figure", format, FIGURE_FORMATS)
        return images.to_image(result, format, build_metadata(attrs))
    if isinstance(result, pd.DataFrame | pd.Series):
        return _write_table(result, format, attrs)
    if isinstance(table := getattr(result, "table", None), pd.DataFrame | pd.Series):
        return _write_table(table, format, attrs | table.attrs)
    return _write_graph(result, format)


def infer_format(path: str | os.PathLike[str]) -> str:
    """Return the format that the suffix of `path` names, or raise ValueError.

    Parameters
    ----------
    path : path-like
        A file name. The case of its suffix is ignored.

    Returns
    -------
    str
        A `format` for `to_bytes`.

    Examples
    --------
    >>> infer_format("results/z.CSV")
    'csv'
    """
    formats = dict.fromkeys([*Z_TABLE_FORMATS, *FIGURE_FORMATS, *NETWORK_FORMATS])
    return validate_choice("the suffix of path", Path(path).suffix[1:].lower(), formats)


def _write_table(table: pd.DataFrame | pd.Series, format: str, attrs: dict[Any, Any]) -> bytes:
    validate_choice("format for a table", format, Z_TABLE_FORMATS)
    writer = latex.to_latex if format == "tex" else _SPREADSHEET_WRITERS[format]
    if faction_tables.is_faction_table(table, attrs):
        table = faction_tables.label_axes(table, attrs)
        writer = latex_factions.to_latex if format == "tex" else writer
    elif format == "tex" and latex_strauss.is_supported(table, attrs):
        writer = latex_strauss.to_latex
    table = spreadsheets.flatten_table(table)
    if "null" in attrs and {"z", "significant"} <= set(table):
        attrs = attrs | {"significance_rule": format_significance_rule(attrs)}
    return writer(table, build_metadata(attrs))


def _write_network(net: SignedNetwork, format: str) -> bytes:
    if validate_choice("format for a network", format, NETWORK_FORMATS) == "graphml":
        return graphml.to_graphml(net, build_metadata(net.attrs))
    edges, nodes = edge_tables.build_network_tables(net)
    # Repeated on every row, the cleaning counts would double the file's size.
    cleaning_record = net.cleaning.build_record()
    attrs = {name: value for name, value in net.attrs.items() if name not in cleaning_record}
    return spreadsheets.to_csv(edges, build_metadata(attrs), nodes)


def _write_graph(graph: Any, format: str) -> bytes:
    from explorer.export import networkx_graphs  # networkx is slow to import

    if not networkx_graphs.is_graph(graph):
        raise ValueError(
            "result must be a table, figure, signed network or networkx graph, or have a table; "
            f"got {type(graph).__name__}."
        )
    if validate_choice("format for a graph", format, NETWORK_FORMATS) == "graphml":
        return networkx_graphs.to_graphml(graph)
    edges, nodes = networkx_graphs.build_graph_tables(graph)
    return spreadsheets.to_csv(edges, build_metadata(edges.attrs), nodes)
