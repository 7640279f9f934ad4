"""The stages from an `EdgeTable` to a network, which all input formats share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.signed.attribute_columns import select_elements
from explorer.signed.cleaning import clean_edges, convert_to_strings
from explorer.signed.correlations import is_correlation_matrix
from explorer.signed.network import SignedNetwork
from explorer.signed.reading.column_inference import infer_columns
from explorer.signed.reading.column_names import ColumnRoles, find_column
from explorer.signed.reading.edge_attributes import EdgeAttributes, collect_edge_attributes
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.errors import Ambiguous
from explorer.signed.reading.node_attributes import NodeTable, join_node_table
from explorer.signed.reading.node_index import NodeIndex, index_nodes
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.period_check import check_sign_changes
from explorer.signed.reading.sign_codes import DecodedColumn
from explorer.signed.reading.unsigned.endpoints import infer_endpoints
from explorer.signed.reading.unsigned.weights import (
    decode_edge_indicators,
    decode_numbers,
    find_weight_column,
    is_boolean_column,
    list_attribute_columns,
)
from explorer.signed.row_selection import CleaningRules


def resolve_columns(table: EdgeTable, options: ReadOptions) -> ColumnRoles:
    """Return the source, target and sign columns, inferring those that the format leaves open."""
    rows = table.rows
    fixed_columns: dict[str, Any] = {}
    if table.is_adjacency_matrix or table.has_fixed_endpoints:
        fixed_columns = dict(zip(ColumnRoles._fields, rows.columns, strict=False))
        if not table.is_adjacency_matrix:
            fixed_columns.pop("sign", None)
        for role, selector in options.requested_columns.items():
            if (
                role in fixed_columns
                and find_column(list(rows), role, selector) != fixed_columns[role]
            ):
                raise ValueError(f"This format defines the {role} itself; got {role}={selector!r}.")
        if table.is_adjacency_matrix:
            return ColumnRoles(**fixed_columns)
        options = replace(options, **fixed_columns)
    if options.unsigned:
        return infer_endpoints(rows, options)
    if table.is_export and not options.requested_columns.keys() - fixed_columns.keys():
        named_columns: dict[str, Any] = {role: role for role in ColumnRoles._fields if role in rows}
        options = replace(options, **named_columns)
    return infer_columns(rows, options, table.relation_column)


class DecodedRows(NamedTuple):
    """The rows of an input, with everything that cleaning needs."""

    table: EdgeTable
    nodes: NodeIndex
    weights: Array  # shape (n_rows,); each gives its row's sign
    attributes: EdgeAttributes


def build_network(
    table: EdgeTable,
    columns: ColumnRoles,
    options: ReadOptions,
    *,
    name: str,
    node_table: NodeTable | None = None,
    provenance: Mapping[str, Any] | None = None,
    stringify_labels: bool = False,
) -> SignedNetwork:
    """Decode the rows, and clean them."""
    rows = decode_rows(table, columns, options, node_table, stringify_labels=stringify_labels)
    network = clean_rows(
        expand_mutual_rows(rows) if options.directed else rows,
        options,
        name=name,
        provenance=provenance,
        stringify_labels=stringify_labels,
    )
    if options.conflicts is None and network.cleaning.conflicting_pairs:
        check_sign_changes(*rows, options.directed)
    return network


def decode_rows(
    table: EdgeTable,
    columns: ColumnRoles,
    options: ReadOptions,
    node_table: NodeTable | None,
    *,
    stringify_labels: bool,
) -> DecodedRows:
    """Decode the signs, index the nodes and collect the attributes."""
    table = _extract_node_rows(table, columns)
    nodes = index_nodes(table, columns, options.two_mode)
    if columns.sign is None:
        options = replace(options, weight=find_weight_column(table.rows, columns, options))
        decoded = decode_edge_indicators(table.rows, options.weight)
    elif options.unsigned and is_boolean_column(table.rows[columns.sign]):  # a matrix's entries
        decoded = decode_edge_indicators(table.rows, columns.sign)
    else:
        decoded = _decode_signs(table, columns, nodes, options)
    attributes = collect_edge_attributes(table, columns, decoded, options)
    if node_table is not None:
        labels = convert_to_strings(nodes.labels) if stringify_labels else nodes.labels
        nodes = join_node_table(nodes._replace(labels=labels), node_table)
    return DecodedRows(table, nodes, decoded.weights, attributes)


def select_decoded_rows(rows: DecodedRows, row_indices: Array) -> DecodedRows:
    """Return the rows at `row_indices`, with all nodes."""
    table, nodes, weights, attributes = rows
    directed = table.directed
    if isinstance(directed, np.ndarray):
        directed = directed[row_indices]
    return DecodedRows(
        replace(table, rows=table.rows.iloc[row_indices], directed=directed),
        nodes._replace(source=nodes.source[row_indices], target=nodes.target[row_indices]),
        weights[row_indices],
        EdgeAttributes(select_elements(attributes.data, row_indices), {}, {}, attributes.record),
    )


def expand_mutual_rows(rows: DecodedRows) -> DecodedRows:
    """Append the opposite arc of each row that the input declares to have no direction."""
    source, target = rows.nodes.source, rows.nodes.target
    if rows.table.directed is None:
        return rows
    mutual_rows = np.flatnonzero(np.logical_not(rows.table.directed) & (source != target))
    expanded = select_decoded_rows(rows, np.concatenate([np.arange(len(source)), mutual_rows]))
    nodes = rows.nodes._replace(
        source=np.concatenate([source, target[mutual_rows]]),
        target=np.concatenate([target, source[mutual_rows]]),
    )
    return expanded._replace(nodes=nodes)


def clean_rows(
    rows: DecodedRows,
    rules: CleaningRules,
    *,
    name: str,
    provenance: Mapping[str, Any] | None,
    stringify_labels: bool,
) -> SignedNetwork:
    """Reduce the rows to a simple network."""
    table, nodes, weights, attributes = rows
    return clean_edges(
        nodes.labels,
        nodes.source,
        nodes.target,
        weights,
        rules,
        edge_data=attributes.data,
        node_data=nodes.node_data,
        cells=table.rows,
        note_texts=table.note_texts,
        inferred_header=table.inferred_header,
        is_input_directed=table.directed is not None and bool(np.any(table.directed)),
        stringify_labels=stringify_labels,
        name=name,
        provenance={**table.provenance, **(provenance or {}), **attributes.record},
    )


def _extract_node_rows(table: EdgeTable, columns: ColumnRoles) -> EdgeTable:
    """Move each lone label to the nodes, among unsigned rows or SIF's "source sign target"."""
    rows = table.rows
    has_sif_columns = list(rows) == [columns.source, columns.sign, columns.target]
    if not table.has_text_cells or not (has_sif_columns or columns.sign is None):
        return table
    is_source_blank, is_target_blank = (rows[name] == "" for name in columns[:2])
    if has_sif_columns:
        is_node = is_target_blank & (rows[columns.sign] == "")
    else:  # with a weight, the row is an edge that lacks a label
        is_node = is_source_blank != is_target_blank
        for name in list_attribute_columns(rows, columns):
            if is_node.any() and not np.isnan(decode_numbers(rows[name][is_node])).all():
                is_node &= rows[name] == ""
    if not is_node.any():
        return table
    lone_labels = rows[columns.source].mask(is_source_blank, rows[columns.target])[is_node]
    labels = pd.Index([*table.nodes.index, *lone_labels]).unique()
    return replace(table, rows=rows[~is_node], nodes=pd.DataFrame(index=labels))


def _decode_signs(
    table: EdgeTable, columns: ColumnRoles, nodes: NodeIndex, options: ReadOptions
) -> DecodedColumn:
    decoded = options.codes.decode_column(
        table.rows[columns.sign], row_label=table.row_label, has_counts=options.unsigned
    )
    if table.relation_column not in (None, columns.sign):
        weights = options.codes.apply_relations(table.rows[table.relation_column], decoded.weights)
        decoded = decoded._replace(weights=weights)
        if (weights < 0).any():  # the relations give the signs, so the numbers are only weights
            return decoded
    if decoded.scale_question is None:
        return decoded
    # Correlations are on a signed scale even if they all happen to be positive.
    has_diagonal = bool((nodes.source == nodes.target).any())
    if has_diagonal and is_correlation_matrix(
        len(nodes.labels), nodes.source, nodes.target, decoded.weights
    ):
        return decoded
    question = decoded.scale_question
    if not table.is_adjacency_matrix and _has_node_numbers(decoded.weights, nodes):
        hint = f" If the column {str(columns.sign)!r} holds node numbers, it is not a sign at all."
        question = Ambiguous(question.question + hint, question.setting, question.candidates)
    raise question


def _has_node_numbers(weights: Array, nodes: NodeIndex) -> bool:
    """Return whether the values are labels, and are more than half of them."""
    texts = {
        f"{weight:.0f}" if weight.is_integer() else "" for weight in pd.unique(weights).tolist()
    }
    return 2 * len(texts) > len(nodes.labels) and texts <= set(map(str, nodes.labels))
