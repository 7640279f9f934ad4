"""The results of a balance test: fold changes with z-scores (Fig. 3), and null histograms."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from explorer.core.array_types import Array
from explorer.figures.base import BODY_FONT_POINTS, SMALL_FONT_POINTS, ResultFigure
from explorer.figures.pattern_glyphs import Z_COLORMAP, draw_box, draw_pattern
from explorer.figures.text_fitting import fit_text
from explorer.figures.validation import validate_result
from explorer.presentation import palette, z_scores
from explorer.presentation.network_titles import format_network_title
from explorer.presentation.patterns import find_separators, format_pattern_name, get_counting_noun
from explorer.signed.counting.patterns import Pattern
from explorer.signed.inference.comparison import Comparison
from explorer.signed.inference.result_tables import (
    find_overturned,
    mark_overturned,
    merge_result_attrs,
)

_LABELS_WIDTH_INCHES = 2.2
_COLUMN_WIDTH_INCHES = 1.8
_MIN_COLUMNS_WIDTH_INCHES = 3
_MARGINS_HEIGHT_INCHES = 0.7
_MAX_TITLE_WIDTH_INCHES = 1.5
_HISTOGRAM_SIZE_INCHES = (4.8, 3.0)
_MAX_LEGEND_LABEL_WIDTH_INCHES = 2.6
_ROW_HEIGHT_INCHES = 0.23
_DIRECTED_ROW_HEIGHT_INCHES = 0.3
_MAX_BLOCK_ROWS = 48  # half of the closed triads, which ends a family
_LABEL_PADDING_POINTS = 22  # space for the glyphs
_DIRECTED_LABEL_PADDING_POINTS = 28
_BARS_TO_SCORES_WIDTH_RATIO = 2.2
_DIRECTED_SCORES_WIDTH = 1.4  # relative to undirected ones, which have no theory mark
_SEPARATOR_WIDTH_POINTS = {"family": 1.0, "balance": 0.4}
_UNDETERMINED_TEXT = "–"


def fold_changes(*results: Comparison) -> ResultFigure:
    """Draw each pattern's log₂ fold change and z-score, as in Fig. 3 of Hao and Kovács.

    Parameters
    ----------
    *results : Comparison
        Comparisons of one network, each drawn as a column. The first selects the patterns. With
        both `stp` and `stp-exact`, † marks the results of `stp` that `stp-exact` overturns.

    Returns
    -------
    matplotlib.figure.Figure
        A figure for `export.save`. It has two axes for each result: the bars, then the z-scores.
        The 96 closed triads take two such sets of axes, side by side.

    Raises
    ------
    ValueError
        If there is no result.

    Examples
    --------
    >>> from explorer import figures, signed
    >>> result = signed.compare(signed.toy(), "stp", samples=100, seed=1, families="triangle")
    >>> figures.fold_changes(result).get_suptitle()
    'Toy network: graphlets'
    """
    if not results:
        raise ValueError("results must contain at least one comparison; got none.")
    for result in results:
        validate_result("Each of results", result, Comparison, "signed.compare")
    first_result = results[0]
    patterns = first_result.patterns
    attrs = first_result.attrs | {"null": " ".join(result.null.name for result in results)}
    attrs |= merge_result_attrs({str(index + 1): result for index, result in enumerate(results)})
    results_by_null = {result.null.name: result for result in results}
    tables = [
        mark_overturned(
            result.table.loc[list(patterns)], find_overturned(results_by_null, result.null.name)
        )
        for result in results
    ]
    titles = [
        fit_text(
            f"{result.null.title}\n{result.n_samples:,} samples",
            _MAX_TITLE_WIDTH_INCHES,
            BODY_FONT_POINTS,
        )
        for result in results
    ]
    blocks = _split_rows(len(patterns))
    width, height = _compute_figure_size(len(results), blocks, is_directed=patterns.directed)
    figure = ResultFigure(width, height + max(title.height for title in titles), attrs)
    noun = get_counting_noun(patterns.directed, first_result.counting)
    figure.set_heading(f"{format_network_title(first_result.net.attrs)}: {noun}s")
    with np.errstate(divide="ignore"):
        log2_fold_changes = np.log2([table["fold_change"] for table in tables])
    x_limit = 1.1 * np.abs(log2_fold_changes[np.isfinite(log2_fold_changes)]).max(initial=1)

    scores_width = _DIRECTED_SCORES_WIDTH if patterns.directed else 1
    width_ratios = [_BARS_TO_SCORES_WIDTH_RATIO, scores_width] * len(results) * len(blocks)
    cells = iter(figure.add_gridspec(1, len(width_ratios), width_ratios=width_ratios))
    for rows in blocks:
        block_patterns = list(patterns.values())[rows]
        for index, title in enumerate(titles):
            bar_axes = figure.add_labeled_axes(next(cells), x="log₂ fold change")
            bar_axes.set_title(title.text, **title.options)
            _draw_bars(bar_axes, log2_fold_changes[index, rows], x_limit)
            score_axes = figure.add_labeled_axes(next(cells), x="z", xticks=[], xlim=(0, 1))
            _draw_scores(score_axes, tables[index].iloc[rows], results[index].null.name)
            for axes in bar_axes, score_axes:
                _draw_separators(axes, block_patterns)
            if index == 0:
                _draw_pattern_labels(figure, bar_axes, block_patterns)
    figure.set_caption(
        [*_list_keys(patterns.directed), *z_scores.list_captions(pd.concat(tables), attrs)]
    )
    return figure


def _list_keys(is_directed: bool) -> list[str]:
    theory_keys = [
        "B and S after a name: what balance and status predict, "
        f"{z_scores.FREQUENT_SYMBOL} frequent or {z_scores.RARE_SYMBOL} rare; bold if they differ.",
        f"After z, {z_scores.THEORY_KEY}.",
        f"{z_scores.DIRECTED_CONTRADICTION_KEY}. Solid arrows are positive, dashed ones negative.",
    ]
    return [
        f"{z_scores.SIGNIFICANT_KEY}.",
        *(theory_keys if is_directed else [f"{z_scores.CONTRADICTION_KEY}."]),
        "In each family the balanced patterns lie above the thin line.",
        "Dashed lines mark a twofold change, ◂ a fold change of 0, "
        f"and {_UNDETERMINED_TEXT} an undetermined z.",
    ]


def _split_rows(row_count: int) -> list[slice]:
    """Return the rows of each block. The blocks stand side by side, and have equal lengths."""
    length = math.ceil(row_count / math.ceil(row_count / _MAX_BLOCK_ROWS))
    return [slice(start, start + length) for start in range(0, row_count, length)]


def _compute_figure_size(
    column_count: int, blocks: list[slice], *, is_directed: bool
) -> tuple[float, float]:
    columns_width = max(_MIN_COLUMNS_WIDTH_INCHES, _COLUMN_WIDTH_INCHES * column_count)
    row_height = _DIRECTED_ROW_HEIGHT_INCHES if is_directed else _ROW_HEIGHT_INCHES
    return (
        (_LABELS_WIDTH_INCHES + columns_width) * len(blocks),
        _MARGINS_HEIGHT_INCHES + row_height * blocks[0].stop,
    )


def _draw_bars(axes: Axes, log2_fold_changes: Array, x_limit: float) -> None:
    rows = np.arange(len(log2_fold_changes))
    is_finite = np.isfinite(log2_fold_changes)
    colors = np.where(log2_fold_changes[is_finite] > 0, palette.POSITIVE, palette.NEGATIVE).tolist()
    axes.barh(rows[is_finite], log2_fold_changes[is_finite], height=0.65, color=colors or None)
    absent_rows = rows[np.isneginf(log2_fold_changes)]
    marker_x = np.full(len(absent_rows), -0.95 * x_limit)
    axes.plot(marker_x, absent_rows, "<", color=palette.NEGATIVE, markersize=4)
    for x, style in (-1, "--"), (0, "-"), (1, "--"):
        axes.axvline(x, color=palette.MUTED, linestyle=style, linewidth=0.6)
    axes.set_xlim(-x_limit, x_limit)
    axes.spines["left"].set_visible(False)


def _draw_scores(axes: Axes, table: pd.DataFrame, null: str) -> None:
    axes.spines[:].set_visible(False)
    for index, row in enumerate(z_scores.list_rows(table)):
        z = z_scores.get_score(row)
        axes.barh(index, width=1, height=1, color=Z_COLORMAP((1 + palette.compute_z_shade(z)) / 2))
        text = (z_scores.format_score(z) or _UNDETERMINED_TEXT) + z_scores.get_mark(row)
        text = f"{text} {z_scores.get_theory_mark(row)}".rstrip()
        axes.text(0.5, index, text, ha="center", va="center", size=SMALL_FONT_POINTS)
        if z_scores.is_boxed(row, null):
            draw_box(axes, (0.5, index))


def _draw_separators(axes: Axes, patterns: list[Pattern]) -> None:
    """Give the y axis a row for each pattern, from the top, and draw the lines between groups."""
    axes.set(ylim=(len(patterns) - 0.5, -0.5), yticks=[])
    for index, separator in find_separators(patterns).items():
        width = _SEPARATOR_WIDTH_POINTS[separator]
        axes.axhline(index - 0.5, color=palette.FOREGROUND, linewidth=width)


def _draw_pattern_labels(figure: ResultFigure, axes: Axes, patterns: list[Pattern]) -> None:
    axes.set_yticks(range(len(patterns)), list(map(_format_label, patterns)))
    padding = _DIRECTED_LABEL_PADDING_POINTS if patterns[0].directed else _LABEL_PADDING_POINTS
    axes.tick_params(axis="y", length=0, pad=padding)
    transform = offset_copy(axes.get_yaxis_transform(), figure, x=-padding / 2, units="points")
    for index, (pattern, label) in enumerate(zip(patterns, axes.get_yticklabels(), strict=True)):
        draw_pattern(axes, pattern, (0, index), coordinates=transform)
        if pattern.directed and pattern.balanced != pattern.status_consistent:
            label.set_fontweight("bold")


def _format_label(pattern: Pattern) -> str:
    name = format_pattern_name(pattern.name)
    if pattern.status_consistent is None:
        return name
    symbols = z_scores.PREDICTION_SYMBOLS
    return f"{name}   B{symbols[pattern.balanced]} S{symbols[pattern.status_consistent]}"


def null_histogram(result: Comparison, pattern: str) -> ResultFigure:
    """Draw the histogram of one pattern's count in the samples, with the observed count.

    Parameters
    ----------
    result : Comparison
        The result of `signed.compare`.
    pattern : str
        The name of a pattern in `result`, such as "triangle ++-".

    Returns
    -------
    matplotlib.figure.Figure
        A figure for `export.save`.

    Raises
    ------
    ValueError
        If `result` does not count `pattern`.

    Examples
    --------
    >>> from explorer import figures, signed
    >>> result = signed.compare(signed.toy(), "stp", samples=100, seed=1)
    >>> figures.null_histogram(result, "triangle ++-").get_suptitle()
    'Toy network: triangle ++−'
    """
    validate_result("result", result, Comparison, "signed.compare")
    pattern = result.patterns.resolve_name(pattern)
    heights, bin_edges = result.histogram(pattern)
    label = f"{result.null.title}, {result.n_samples:,} samples"
    fitted_label = fit_text(label, _MAX_LEGEND_LABEL_WIDTH_INCHES, SMALL_FONT_POINTS)
    width, height = _HISTOGRAM_SIZE_INCHES
    figure = ResultFigure(width, height + fitted_label.height, result.attrs | {"pattern": pattern})
    figure.set_heading(f"{format_network_title(result.net.attrs)}: {format_pattern_name(pattern)}")
    noun = get_counting_noun(result.net.directed, result.counting)
    axes = figure.add_labeled_axes(x=f"{noun.capitalize()} count", y="Samples")
    if result.net.directed:  # its name alone is hard to read
        above = offset_copy(axes.transAxes, figure, y=_LABEL_PADDING_POINTS / 2, units="points")
        draw_pattern(axes, result.patterns[pattern], (0.5, 1), coordinates=above)
    axes.stairs(heights, bin_edges, fill=True, color=palette.MUTED, label=fitted_label.text)
    axes.axvline(result.table.loc[pattern, "observed"], color=palette.FOREGROUND, label="Observed")
    legend = figure.legend(
        loc="outside lower center", ncols=2, frameon=False, fontsize=SMALL_FONT_POINTS
    )
    legend.get_texts()[0].set(**fitted_label.options)
    return figure
