"""The text and colors of the cells of the z-score table."""

import math
from typing import NamedTuple

from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.presentation import palette, z_scores
from explorer.presentation.number_formats import format_number, format_p_value, format_small_number
from explorer.signed.inference.result_tables import BIASED_NULL, UNBIASED_NULL
from explorer.signed.inference.significance import OVERTURNED_MARK
from explorer.signed.nulls.registry import NULL_TITLES

PENDING_MARK = "…"
MAX_LOG2_FOLD_CHANGE = 4  # a longer bar is clipped
_MAX_BAR_WIDTH_PIXELS = 28  # also the x coordinate of a fold change of 1


class ScoreCell(NamedTuple):
    """A z-score with its mark and shade."""

    text: str
    mark: str
    background: str
    is_contradiction: bool  # of balance and, for a directed pattern, of status too
    theory: str  # the theory that it sides with, where balance and status disagree


class Statistics(NamedTuple):
    """The formatted results of one pattern under one null model. A missing value is ""."""

    observed: str
    mean: str
    score: ScoreCell
    fold_change: str
    p: str
    p_family: str
    formula_z: str
    remark: str


class Bar(NamedTuple):
    """The rectangle that shows a fold change."""

    x: str
    width: str
    color: str


class NullCell(NamedTuple):
    """One pattern under one null model, in the side-by-side table."""

    null: str
    score: ScoreCell
    is_absent: bool
    bar: Bar | None


def format_statistics(parameters: BalanceParameters, snapshot: Snapshot) -> dict[str, Statistics]:
    """Return each pattern's cells under the selected null. Exact moments precede the samples."""
    rows = snapshot.get_rows(parameters.null)
    exact_rows = {} if snapshot.exact_moments is None else z_scores.get_rows(snapshot.exact_moments)
    unbiased_rows = snapshot.get_rows(UNBIASED_NULL) if parameters.null == BIASED_NULL else {}

    statistics = {}
    for name in parameters.patterns:
        row = rows.get(name, {})
        is_pending = snapshot.is_pending(parameters.null, name)
        if row.get("overturned") == OVERTURNED_MARK:
            remark = _describe_overturned(unbiased_rows[name])
        elif snapshot.select_source(parameters.null, name).get_sample_count(parameters.null):
            remark = _describe_row(row)
        elif name in exact_rows:
            row = exact_rows[name]
            remark = "formula z"
        elif snapshot.is_uncounted(parameters.null, name):
            remark = "pending" if is_pending else "not counted"
        else:
            remark = ""
        statistics[name] = Statistics(
            observed=format_small_number(row.get("observed", math.nan), 0),
            mean=format_small_number(row.get("mean", math.nan), 1),
            score=_format_score_cell(row, parameters.null, is_pending=is_pending),
            fold_change=format_small_number(row.get("fold_change", math.nan), 2),
            p=format_p_value(row.get("p", math.nan)),
            p_family=format_p_value(row.get("p_family", math.nan)),
            formula_z=format_number(exact_rows.get(name, {}).get("z", math.nan), signed=True),
            remark=remark,
        )
    return statistics


def format_side_by_side(
    parameters: BalanceParameters, snapshot: Snapshot
) -> dict[str, list[NullCell]]:
    """Return each pattern's cell under every null model."""
    cells: dict[str, list[NullCell]] = {name: [] for name in parameters.patterns}
    for null in parameters.null_models:
        rows = snapshot.get_rows(null)
        for name, pattern_cells in cells.items():
            row = rows.get(name, {})
            is_absent = row.get("fold_change") == 0
            score = _format_score_cell(row, null, is_pending=snapshot.is_pending(null, name))
            pattern_cells.append(NullCell(null, score, is_absent, _compute_bar(row)))
    return cells


def _describe_overturned(unbiased_row: z_scores.Row) -> str:
    z = format_number(unbiased_row["z"], signed=True) or "undetermined"
    title = NULL_TITLES[UNBIASED_NULL]
    return f"{OVERTURNED_MARK} {title} does not confirm it (z\N{NO-BREAK SPACE}{z})"


def _describe_row(row: z_scores.Row) -> str:
    if z_scores.get_mark(row) != z_scores.SIGNIFICANT_MARK:
        return row["note"] or "could be chance"
    return "; ".join(filter(None, [row["direction"], row["note"]]))


def _format_score_cell(row: z_scores.Row, null: str, *, is_pending: bool) -> ScoreCell:
    z = z_scores.get_score(row)
    return ScoreCell(
        PENDING_MARK if is_pending else z_scores.format_score(z),
        z_scores.get_mark(row),
        z_scores.compute_z_background(z),
        z_scores.is_boxed(row, null),
        z_scores.find_favored_theory(row),
    )


def _compute_bar(row: z_scores.Row) -> Bar | None:
    """Return the bar of the row's fold change, or None if that is 0 or missing."""
    fold_change = row.get("fold_change", math.nan)
    if fold_change == 0 or math.isnan(fold_change):
        return None
    log_change = math.log2(fold_change)
    width = _MAX_BAR_WIDTH_PIXELS * min(1, abs(log_change) / MAX_LOG2_FOLD_CHANGE)
    x = _MAX_BAR_WIDTH_PIXELS - width if log_change < 0 else _MAX_BAR_WIDTH_PIXELS
    color = palette.POSITIVE if log_change > 0 else palette.NEGATIVE
    return Bar(f"{x:.1f}", f"{width:.1f}", color)
