"""The line above the z-score table: the progress of sampling, and the sampler's diagnostics."""

import math

from markupsafe import Markup

from explorer.core.templating import render_template
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.framework.terms import mark_terms
from explorer.presentation.number_formats import format_small_number
from explorer.signed.inference.comparison import Comparison
from explorer.signed.inference.result_tables import UNBIASED_NULL
from explorer.signed.nulls.registry import NULL_TITLES


def render_progress(
    parameters: BalanceParameters, snapshot: Snapshot, time_left: str, *, has_details: bool
) -> Markup:
    """Render the progress of the running null model, or of the selected one if none is running.

    While a triangle pass is ahead, the counts of the selected null model lead, as in the finding.
    """
    null = snapshot.running_null or parameters.null
    if _is_pass_ahead(snapshot, null) or _is_pass_ahead(snapshot, parameters.null):
        null = parameters.null
    if snapshot.running_null:
        details = _describe_running(parameters, snapshot, null, time_left)
    else:
        details = _describe_idle(parameters, snapshot)
        if has_details and (result := snapshot.results.get(parameters.null)):
            details += _list_diagnostics(result)
    sample_count = snapshot.get_sample_count(null)
    triangle_count = max(sample_count, snapshot.triangles.get_sample_count(null))
    is_ambiguous = parameters.side_by_side and (
        triangle_count > sample_count or snapshot.running_null not in (None, null)
    )
    markup = render_template(
        "balance/progress.html.j2",
        null_title=NULL_TITLES[null] if is_ambiguous else None,
        sample_count=sample_count,
        triangle_count=triangle_count,
        requested_count=parameters.samples,
        details=details,
    )
    return mark_terms(
        markup, "topology", "degree", "signed-degree", "mutual-tie", "autocorrelation"
    )


def _is_pass_ahead(snapshot: Snapshot, null: str) -> bool:
    return snapshot.triangles.get_sample_count(null) > snapshot.get_sample_count(null)


def _describe_running(
    parameters: BalanceParameters, snapshot: Snapshot, leading_null: str, time_left: str
) -> list[str]:
    """Describe the running null model, with its counts unless it is `leading_null`."""
    null = snapshot.running_null or parameters.null
    details = []
    if null != parameters.null:
        prefix = "checking with" if null == UNBIASED_NULL else "now"
        counts = "" if null == leading_null else f" ({_format_counts(snapshot, null)})"
        details.append(f"{prefix} {NULL_TITLES[null]}{counts}")
    # During a triangle pass, time_left excludes the four-node patterns.
    is_in_pass = _is_pass_ahead(snapshot, null) and not snapshot.triangle_results[null].is_complete
    if time_left and not is_in_pass:
        details.append(time_left)
    return details


def _format_counts(snapshot: Snapshot, null: str) -> str:
    sample_count = snapshot.get_sample_count(null)
    if not _is_pass_ahead(snapshot, null):
        return f"{sample_count:,} samples"
    triangles = f"triangles: {snapshot.triangles.get_sample_count(null):,} samples"
    return f"{triangles}, four-node patterns: {sample_count:,}" if sample_count else triangles


def _describe_idle(parameters: BalanceParameters, snapshot: Snapshot) -> list[str]:
    details = []
    if unfinished_nulls := snapshot.list_unfinished_nulls(parameters):
        titles = [NULL_TITLES[null] for null in unfinished_nulls if null != parameters.null]
        details.append(f"stopped before finishing {', '.join(titles)}" if titles else "stopped")
    if not _is_pass_ahead(snapshot, parameters.null):  # two counts leave no width for this
        null_model = parameters.null_models[parameters.null]
        details.append(f"{null_model.title} keeps {null_model.preserves}")
    return details


def _list_diagnostics(result: Comparison) -> list[str]:
    diagnostics = []
    if not math.isnan(result.acceptance):
        diagnostics.append(f"{format_small_number(100 * result.acceptance, 0)}% of swaps accepted")
    if attempt_count := result.attrs.get("attempts_per_edge"):
        diagnostics.append(f"{attempt_count:,} attempts an edge")
    if result.null.name == UNBIASED_NULL:
        max_autocorrelation = result.autocorrelation.max()
        if not math.isnan(max_autocorrelation):
            diagnostics.append(f"autocorrelation ≤ {max_autocorrelation:z.2f}")
    return diagnostics
