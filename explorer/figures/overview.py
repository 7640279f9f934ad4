"""The heat map of z-scores over datasets, null models and patterns (Figs. 4 and 5)."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from explorer.core.validation import validate_choice
from explorer.figures.base import BODY_FONT_POINTS, SMALL_FONT_POINTS, ResultFigure
from explorer.figures.pattern_glyphs import Z_COLORMAP, draw_box, draw_pattern
from explorer.figures.text_fitting import FittedText, fit_text
from explorer.figures.validation import validate_table
from explorer.presentation import palette, z_scores
from explorer.presentation.network_titles import get_dataset_title
from explorer.presentation.patterns import find_separators
from explorer.presentation.predictions import list_predictions
from explorer.signed.counting.directed_patterns import DIRECTED_NOUNS
from explorer.signed.counting.patterns import Pattern, get_patterns
from explorer.signed.inference.result_tables import NOT_RUN
from explorer.signed.nulls.registry import NULL_TITLES

_MIN_CELL_HEIGHT_INCHES = 0.25
_CELL_WIDTH_INCHES = 0.27
_DIRECTED_CELL_WIDTH_INCHES = 0.38
_MAX_ROW_LABEL_WIDTH_INCHES = 2.6
_MAX_BLOCK_LABEL_WIDTH_INCHES = 1.8
_MIN_WIDTH_CELLS = 12
_MARGINS_WIDTH_INCHES = 0.4
_MARGINS_HEIGHT_INCHES = 1.3
_BLOCK_GAP_INCHES = 0.1
_GLYPH_OFFSET_INCHES = 0.16
_PREDICTION_HEIGHT_INCHES = 0.18
_FAMILY_OFFSET_POINTS = 22
_DIRECTED_GLYPH_MARGIN_INCHES = 0.06
_ROW_LABEL_PAD_POINTS = 3.5
_DEGREE_CAVEAT = "A null model that keeps the signed degrees also keeps a hierarchy that they carry"
_ROW_COLUMN_BY_GROUP = {"null": "dataset", "dataset": "null"}


class _BlockLabels(NamedTuple):
    title: FittedText
    rows: list[FittedText]

    @property
    def height(self) -> float:
        """The height of the block that has space for these labels, in inches."""
        row_height = max(_MIN_CELL_HEIGHT_INCHES, *(row.height for row in self.rows))
        return max(len(self.rows) * row_height, self.title.height)


def overview_figure(
    table: pd.DataFrame, families: Iterable[str] | None = None, *, group: str = "null"
) -> ResultFigure:
    """Draw a heat map of z-scores, with a block of rows for each null model or dataset.

    An arrow gives the sign of z, and a box marks a cell that contradicts strong balance. For
    directed networks, each column has the predictions of balance and of status, a letter gives the
    theory that a cell sides with, and a box marks a cell that contradicts both.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `signed.overview`.
    families : iterable of str, optional
        The families to draw; by default, all in `table`. Fig. 4 of Hao and Kovács has "triangle"
        and "squareX", and Fig. 5 has "squareZ" and "square".
    group : {"null", "dataset"}, default "null"
        The column of `table` that has one value in each block.

    Returns
    -------
    matplotlib.figure.Figure
        A figure for `export.save`. It has one axes for each block, then the color bar.

    Raises
    ------
    ValueError
        If `table` has no pattern of `families`, or `group` is not one of its choices.

    Examples
    --------
    >>> from explorer import figures, signed
    >>> table = signed.overview(["toy"], ["stp", "sign-shuffle"], samples=100, seed=1)
    >>> figure = figures.overview_figure(table, ["triangle"])
    >>> [axes.get_ylabel() for axes in figure.axes[:2]]
    ['STP', 'Sign shuffle']
    """
    validate_table("table", table, "signed.overview", "dataset", "null", "pattern")
    patterns = _select_patterns(table, families)
    row_column = _ROW_COLUMN_BY_GROUP[validate_choice("group", group, _ROW_COLUMN_BY_GROUP)]
    blocks = list(table.groupby(group, sort=False))
    sample_counts = set(table.get("n_samples", ()))
    show_sample_counts = len(sample_counts) > 1
    labels = [
        _BlockLabels(
            fit_text(_get_title(group, name), _MAX_BLOCK_LABEL_WIDTH_INCHES, BODY_FONT_POINTS),
            _list_row_labels(block, row_column, show_sample_counts=show_sample_counts),
        )
        for name, block in blocks
    ]
    figure = ResultFigure(*_compute_figure_size(labels, patterns), table.attrs)

    heights = [block_labels.height for block_labels in labels]
    block_axes = figure.subplots(len(blocks), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (_, block), block_labels in zip(block_axes, blocks, labels, strict=True):
        _draw_cells(axes, block, row_column, patterns)
        _label_block(axes, block_labels)
    _label_columns(block_axes[0], patterns)
    _draw_color_bar(figure, list(block_axes))
    figure.set_caption(_list_captions(table, patterns, sample_counts))
    noun = table.attrs.get("counting", "pattern")
    if patterns[0].directed:
        noun = DIRECTED_NOUNS.get(noun, noun)
    figure.set_heading(f"Signed {noun}s against each null model")
    return figure


def _select_patterns(table: pd.DataFrame, families: Iterable[str] | None) -> list[Pattern]:
    requested = get_patterns("status_consistent" in table, "graphlet", families)
    names_in_table = set(table["pattern"])
    patterns = [pattern for name, pattern in requested.items() if name in names_in_table]
    if not patterns:
        raise ValueError(f"table has no pattern of families={list(requested.families)}.")
    return patterns


def _compute_figure_size(
    labels: Sequence[_BlockLabels], patterns: Sequence[Pattern]
) -> tuple[float, float]:
    cell_width = _DIRECTED_CELL_WIDTH_INCHES if patterns[0].directed else _CELL_WIDTH_INCHES
    width = _MARGINS_WIDTH_INCHES + cell_width * max(len(patterns), _MIN_WIDTH_CELLS)
    width += max(block.title.width for block in labels)
    width += max(row.width for block in labels for row in block.rows)
    height = _MARGINS_HEIGHT_INCHES + _PREDICTION_HEIGHT_INCHES * len(list_predictions(patterns))
    return width, height + sum(block.height + _BLOCK_GAP_INCHES for block in labels)


def _list_captions(
    table: pd.DataFrame, patterns: Sequence[Pattern], sample_counts: set[int]
) -> list[str]:
    layout_caption = "In each family, the balanced patterns are left of the line."
    if len(sample_counts) == 1:
        layout_caption += f" Each row has {next(iter(sample_counts)):,} samples."
    is_drawn = table["pattern"].isin([pattern.name for pattern in patterns])
    theory_keys = [z_scores.CONTRADICTION_KEY]
    if patterns[0].directed:
        theory_keys = [z_scores.THEORY_KEY, z_scores.DIRECTED_CONTRADICTION_KEY, _DEGREE_CAVEAT]
    return [
        f"{z_scores.DIRECTION_KEY}. Blank: z is undetermined.",
        f"{z_scores.SIGNIFICANT_KEY}.",
        *(f"{key}." for key in theory_keys),
        layout_caption,
        *z_scores.list_captions(table[is_drawn], table.attrs),
    ]


def _draw_cells(
    axes: Axes, block: pd.DataFrame, row_column: str, patterns: Sequence[Pattern]
) -> None:
    """Draw one block as an image, with a row for each value of `row_column`."""
    row_names = block[row_column].unique()
    keys = [(name, pattern.name) for name in row_names for pattern in patterns]
    cells = block.set_index([row_column, "pattern"], drop=False).loc[keys].to_dict("records")
    shades = np.full((len(row_names), len(patterns)), np.nan)
    for (row, column), cell in zip(np.ndindex(shades.shape), cells, strict=True):
        z = z_scores.get_score(cell)
        if not np.isnan(z):
            shades[row, column] = palette.compute_z_shade(z)
        if text := z_scores.format_cell_symbol(cell) + z_scores.get_theory_mark(cell):
            axes.text(column, row, text, ha="center", va="center", fontsize=SMALL_FONT_POINTS)
        if z_scores.is_boxed(cell, cell["null"]):
            draw_box(axes, (column, row))
    axes.imshow(shades, cmap=Z_COLORMAP, vmin=-1, vmax=1, aspect="auto", interpolation="none")

    for index, separator in find_separators(patterns).items():
        if separator == "family":
            axes.axvline(index - 0.5, color="white", linewidth=5)
        else:
            axes.axvline(index - 0.5, color=palette.FOREGROUND, linewidth=1)
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[:].set_color(palette.MUTED)


def _get_title(column: str, name: str) -> str:
    """Return the title of the dataset or null model `name`. A user's own keeps its name."""
    if column == "dataset":
        return get_dataset_title(name)
    return NULL_TITLES.get(name, name)


def _list_row_labels(
    block: pd.DataFrame, row_column: str, *, show_sample_counts: bool
) -> list[FittedText]:
    labels = []
    for row in block.drop_duplicates(row_column).itertuples():
        label = _get_title(row_column, getattr(row, row_column))
        if show_sample_counts:
            label += f", n = {row.n_samples:,}" if row.n_samples else f", {NOT_RUN}"
        labels.append(fit_text(label, _MAX_ROW_LABEL_WIDTH_INCHES, SMALL_FONT_POINTS))
    return labels


def _label_block(axes: Axes, labels: _BlockLabels) -> None:
    """Write the rows' labels on the left, and the block's title on the right."""
    title, rows = labels
    axes.set_yticks(range(len(rows)), [row.text for row in rows], **rows[0].options)
    axes.yaxis.set_label_position("right")
    axes.set_ylabel(title.text, rotation=0, ha="left", va="center", **title.options)


def _label_columns(axes: Axes, patterns: Sequence[Pattern]) -> None:
    """Draw a glyph above each column, and each family's name above its glyphs."""
    lift = _draw_predictions(axes, patterns)
    offset = ScaledTranslation(0, _GLYPH_OFFSET_INCHES + lift, axes.figure.dpi_scale_trans)
    above_axes = axes.get_xaxis_transform() + offset
    columns_by_family: dict[str, list[int]] = {}
    for column, pattern in enumerate(patterns):
        draw_pattern(axes, pattern, (column, 1), coordinates=above_axes)
        columns_by_family.setdefault(pattern.family, []).append(column)
    centers = [np.mean(columns) for columns in columns_by_family.values()]
    axes.set_xticks(centers, list(columns_by_family), fontsize=BODY_FONT_POINTS)
    axes.tick_params("x", labeltop=True, labelbottom=False, pad=_FAMILY_OFFSET_POINTS + 72 * lift)


def _draw_predictions(axes: Axes, patterns: Sequence[Pattern]) -> float:
    """Write a row for each theory above `axes`, and return the inches that the glyphs must rise."""
    rows = list_predictions(patterns)
    options: dict[str, Any] = {
        "va": "center",
        "fontsize": SMALL_FONT_POINTS,
        "textcoords": "offset points",
    }
    for index, (title, symbols) in enumerate(reversed(rows.items())):
        y = 72 * _PREDICTION_HEIGHT_INCHES * (index + 0.5)
        offset = (-_ROW_LABEL_PAD_POINTS, y)
        axes.annotate(title, (0, 1), offset, xycoords="axes fraction", ha="right", **options)
        for column, symbol in enumerate(symbols):
            axes.annotate(
                symbol,
                (column, 1),
                (0, y),
                xycoords=("data", "axes fraction"),
                ha="center",
                **options,
            )
    return _PREDICTION_HEIGHT_INCHES * len(rows) + _DIRECTED_GLYPH_MARGIN_INCHES * bool(rows)


def _draw_color_bar(figure: ResultFigure, block_axes: list[Axes]) -> None:
    color_bar = figure.colorbar(
        block_axes[0].images[0], ax=block_axes, location="bottom", shrink=0.8, aspect=40, pad=0.02
    )
    ticks = [palette.compute_z_shade(z) for z in z_scores.SCALE_TICK_LABELS]
    labels = list(z_scores.SCALE_TICK_LABELS.values())
    color_bar.set_ticks(ticks, labels=labels, fontsize=SMALL_FONT_POINTS)
    color_bar.set_label("z-score", fontsize=SMALL_FONT_POINTS)
