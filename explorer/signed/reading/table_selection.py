"""Deciding whether a file that was passed with `unsigned=True` is read with or without signs."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.pipeline import resolve_columns
from explorer.signed.reading.unsigned.sign_evidence import has_negative_cells, may_have_signs


def select_table(
    parse_table: Callable[[ReadOptions], EdgeTable], options: ReadOptions
) -> tuple[EdgeTable, ReadOptions]:
    """Return the table and the options that apply to it, without `unsigned` if it has signs."""
    signed_options = replace(options, unsigned=False)
    has_sign_options = options.sign is not None or options.signs or options.midpoint is not None
    if not options.unsigned or has_sign_options:
        return parse_table(signed_options), signed_options
    # The option can change the delimiter and the header, so the usual layout is examined first.
    with contextlib.suppress(ValueError):
        table = parse_table(signed_options)
        if has_negative_cells(table.rows[resolve_columns(table, signed_options).sign]):
            return table, signed_options

    table = parse_table(options)
    try:
        has_signs = may_have_signs(table, resolve_columns(table, options), options)
    except ValueError:  # raised again when the caller resolves the columns or the weights
        has_signs = False
    return (parse_table(signed_options), signed_options) if has_signs else (table, options)
