"""The z-score table, for one null model or for all of them side by side, and its captions."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from markupsafe import Markup

from explorer.core.templating import render_template
from explorer.panels.balance import z_cells
from explorer.panels.balance.parameters import TRIANGLE, BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.theory_finding import warn_about_mutual_ties
from explorer.panels.components.pattern_svg import render_pattern
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.frontend import InteractiveHTML, read_static_file
from explorer.panels.framework.terms import mark_terms
from explorer.presentation import palette, z_scores
from explorer.presentation.patterns import format_pattern_name, format_signs
from explorer.signed.counting.directed_patterns import SEMICYCLES
from explorer.signed.counting.patterns import Pattern
from explorer.signed.inference.result_tables import find_overturned
from explorer.signed.nulls.registry import NULL_TITLES, PERMUTATION

_KEY_SEPARATOR = "|"  # between the pattern and the null in the key of a side-by-side cell
_DISPUTED_GROUP = "Balance and status disagree"
_AGREED_GROUP = "Balance and status agree"
_PENDING_VERDICT = "Pending: these take longer to count than the triangles."
_STOPPED_VERDICT = "Not counted in any sample yet. Press Continue to count them."
_mark_cached = functools.lru_cache(maxsize=64, typed=True)(mark_terms)


class _PatternRow(NamedTuple):
    pattern: Pattern
    glyph: Markup
    signs: str
    css_class: str
    cells: Any  # what the template's `row` block takes


class ZTable(InteractiveHTML):
    """A table with a row for each pattern.

    Picking a row sets the setting `pattern`. Picking a side-by-side cell also sets `null`.
    """

    _css = read_static_file("balance.css")

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self.add_class("te-scroll").add_class("te-z-frame")
        self.on("pick", context.wrap_callback(lambda key: context.apply(**_parse_key(key))))


def render_heading(parameters: BalanceParameters, dataset_title: str) -> Markup:
    """Render what is compared, with the terms that the dropdowns cannot explain."""
    heading = render_template(
        "balance/heading.html.j2",
        dataset_title=dataset_title,
        null_title=None if parameters.side_by_side else NULL_TITLES[parameters.null],
        directed_noun=parameters.counting_noun if parameters.directed else None,
        counting=parameters.counting if parameters.depends_on_counting else None,
    )
    return mark_terms(heading)


def render_table(
    parameters: BalanceParameters, snapshot: Snapshot, *, has_details: bool = False
) -> Markup:
    """Render the value of a `ZTable`. The details are the fold changes and the P values."""
    variables = {
        "selected": parameters,
        "has_details": has_details,
        "mark_terms": _mark_cached,
        "prediction_symbols": z_scores.PREDICTION_SYMBOLS,
        "theory_marks": z_scores.THEORY_MARKS,
    }
    verdicts = _get_verdicts(parameters, snapshot)
    if not parameters.side_by_side:
        return render_template(
            "balance/z_table_single.html.j2",
            groups=_group_rows(
                parameters, z_cells.format_statistics(parameters, snapshot), verdicts
            ),
            has_formula_z=has_details and snapshot.exact_moments is not None,
            **variables,
        )
    title = NULL_TITLES[parameters.null]
    verdicts = {group: f"{title}: {verdict}" for group, verdict in verdicts.items()}
    return render_template(
        "balance/z_table_side_by_side.html.j2",
        groups=_group_rows(parameters, z_cells.format_side_by_side(parameters, snapshot), verdicts),
        nulls=parameters.null_models,
        key_separator=_KEY_SEPARATOR,
        palette=palette,
        **variables,
    )


def render_caption(
    parameters: BalanceParameters, snapshot: Snapshot, *, has_details: bool = False
) -> Markup:
    """Render the explanation of the table's colors and marks."""
    passes = snapshot.triangle_results
    shown_passes = [passes[null] for null in passes if snapshot.shows_triangle_pass(null)]
    results = [*snapshot.results.values(), *shown_passes]
    keys = {key for result in results for key in z_scores.list_keys(result.table)}
    if find_overturned(snapshot.results) or (shown_passes and find_overturned(passes)):
        keys.add(z_scores.OVERTURNED_KEY)
    has_samples = any(
        each.get_sample_count(parameters.null) for each in (snapshot, snapshot.triangles)
    )
    caption = render_template(
        "balance/caption.html.j2",
        significant_key=z_scores.SIGNIFICANT_KEY,
        keys=sorted(keys),
        is_side_by_side=parameters.side_by_side,
        is_directed=parameters.directed,
        theory_key=z_scores.THEORY_KEY,
        mutual_tie_warning=warn_about_mutual_ties(parameters),
        shows_permutation=PERMUTATION.name in parameters.displayed_nulls,
        has_details=has_details,
        max_fold_change=2**z_cells.MAX_LOG2_FOLD_CHANGE,
        awaits_samples=snapshot.exact_moments is not None and not has_samples,
    )
    return _mark_cached(caption)


def _parse_key(key: str) -> dict[str, str]:
    return dict(zip(["pattern", "null"], key.split(_KEY_SEPARATOR), strict=False))


def _get_group(pattern: Pattern) -> str:
    """Return the heading above a pattern's row."""
    if not pattern.directed:
        return pattern.family
    return _AGREED_GROUP if pattern.balanced == pattern.status_consistent else _DISPUTED_GROUP


def _get_verdicts(parameters: BalanceParameters, snapshot: Snapshot) -> dict[str, str]:
    """Return the selected null model's verdicts, by group."""
    verdicts = _get_result_verdicts(parameters, snapshot)
    if snapshot.shows_triangle_pass(parameters.null):
        verdicts[TRIANGLE] = _get_result_verdicts(parameters, snapshot.triangles)[TRIANGLE]
    for name, pattern in parameters.patterns.items():
        if snapshot.is_uncounted(parameters.null, name):
            verdicts[pattern.family] = (
                _PENDING_VERDICT if snapshot.running_null else _STOPPED_VERDICT
            )
    return verdicts


def _get_result_verdicts(parameters: BalanceParameters, snapshot: Snapshot) -> dict[str, str]:
    if not (result := snapshot.results.get(parameters.null)):
        return {}
    overturned = find_overturned(snapshot.results, parameters.null)
    if parameters.directed:
        verdicts = {_DISPUTED_GROUP: result.theory_verdict.text}
        if result.theory and parameters.patterns.keys() != SEMICYCLES.keys():
            verdicts[_DISPUTED_GROUP] += (
                f" That verdict is from all {len(SEMICYCLES)} semicycles, not from the rows below."
            )
    else:
        verdicts = dict(result.verdicts)
    for group, count in Counter(_get_group(result.patterns[name]) for name in overturned).items():
        remark = f"STP exact overturns {count} of the significant results (†)."
        verdicts[group] = f"{verdicts[group]} But {remark}" if group in verdicts else remark
    return verdicts


def _group_rows(
    parameters: BalanceParameters, cells: Mapping[str, Any], verdicts: Mapping[str, str]
) -> list[tuple[str, str, list[_PatternRow]]]:
    """Return the heading, verdict and rows of each group. `cells` is keyed by pattern name."""
    patterns = list(parameters.patterns.values())
    if parameters.directed:
        patterns.sort(key=lambda each: (_get_group(each) == _AGREED_GROUP, not each.balanced))
    rows_by_group: dict[str, list[_PatternRow]] = {}
    for pattern in patterns:
        name = pattern.name
        rows = rows_by_group.setdefault(_get_group(pattern), [])
        css_classes = []
        if name == parameters.pattern:
            css_classes.append("te-selected")
        if rows and rows[-1].pattern.balanced != pattern.balanced:
            css_classes.append("te-separator")
        if _get_group(pattern) == _DISPUTED_GROUP:
            css_classes.append("te-disputed")
        glyph = render_pattern(name)
        rows.append(
            _PatternRow(pattern, glyph, format_signs(name), " ".join(css_classes), cells[name])
        )
    return [
        (group, format_pattern_name(verdicts.get(group, "")), rows)
        for group, rows in rows_by_group.items()
    ]
