"""The downloads and the generated code of the balance test."""

from collections.abc import Callable

import pandas as pd

from explorer import export, figures
from explorer.panels.balance.parameters import ALL_FAMILIES, BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.tasks import MAX_LISTED_INSTANCES, find_instances
from explorer.panels.framework.code_generation import format_keywords
from explorer.panels.framework.export_bar import Download
from explorer.signed.inference.comparison import Comparison
from explorer.signed.inference.result_tables import (
    BIASED_NULL,
    UNBIASED_NULL,
    can_check_stp,
    concatenate_comparisons,
)
from explorer.signed.network import SignedNetwork

_MAX_SAVED_INSTANCES = 10_000
_NO_SAMPLES_MESSAGE = "There is nothing to save until the first samples have arrived."
_TRIANGLES_ONLY_MESSAGE = (
    "The four-node patterns have no samples yet. To save the triangles alone, set Patterns to "
    "“triangle only”."
)


def list_downloads(
    get_parameters: Callable[[], BalanceParameters],
    get_snapshot: Callable[[], Snapshot],
    get_loader: Callable[[], Callable[[], SignedNetwork]],
) -> list[Download]:
    """Return the downloads. Each calls the getters when it is saved."""

    def get_selected_result() -> Comparison:
        snapshot = get_snapshot()
        null = get_parameters().null
        if not snapshot.get_sample_count(null):
            raise ValueError(_explain_missing_samples(snapshot, null))
        return snapshot.results[null]

    def list_sampled_results() -> list[Comparison]:
        results = get_snapshot().list_sampled_results()
        if not results:
            raise ValueError(_explain_missing_samples(get_snapshot(), get_parameters().null))
        return results

    def create_z_table() -> pd.DataFrame:
        results = list_sampled_results()
        return results[0].table if len(results) == 1 else concatenate_comparisons(results)

    def create_instance_table() -> pd.DataFrame:
        return find_instances(get_loader(), get_parameters(), limit=_MAX_SAVED_INSTANCES)

    def is_sampling() -> bool:
        return get_snapshot().running_null is not None

    return [
        Download("Z-score table", export.Z_TABLE_FORMATS, create_z_table, is_sampling),
        Download(
            "Fold changes and z-scores (Fig. 3)",
            export.FIGURE_FORMATS,
            lambda: figures.fold_changes(*list_sampled_results()),
            is_sampling,
        ),
        Download(
            "Counts in every sample",
            export.TABLE_FORMATS,
            lambda: get_selected_result().counts,
            is_sampling,
        ),
        Download(
            "Histogram of the pattern",
            export.FIGURE_FORMATS,
            lambda: figures.null_histogram(get_selected_result(), get_parameters().pattern),
            is_sampling,
        ),
        Download(
            f"Instances, up to {_MAX_SAVED_INSTANCES:,}",
            export.TABLE_FORMATS,
            create_instance_table,
            is_pending=lambda: False,
        ),
    ]


def _explain_missing_samples(snapshot: Snapshot, null: str) -> str:
    has_triangles = snapshot.triangles.get_sample_count(null) > 0
    return _TRIANGLES_ONLY_MESSAGE if has_triangles else _NO_SAMPLES_MESSAGE


def list_file_name_parts(parameters: BalanceParameters, snapshot: Snapshot) -> list[str]:
    """List the settings that a file's name carries, with the samples that `snapshot` has."""
    sample_count = snapshot.get_sample_count(parameters.null)
    return [
        "all-nulls" if parameters.side_by_side else parameters.null,
        *([] if parameters.families == ALL_FAMILIES else [parameters.families]),
        parameters.counting_noun.replace(" ", "-"),
        *([f"{sample_count}-samples"] if sample_count else []),
        f"seed-{parameters.seed}",
    ]


def generate_code(
    parameters: BalanceParameters,
    snapshot: Snapshot,
    *,
    load_code: str,
    scores_code: str,
    has_details: bool,
) -> str:
    """Return Python source that reproduces `snapshot`, with the samples that it has so far.

    `load_code` is the expression that gives the network, and `scores_code` prints its scores.
    """
    lines = ["from explorer import export, figures, signed", "", f"net = {load_code}"]
    nulls = snapshot.list_sampled_nulls()
    variables = {null: null.replace("-", "_") if len(nulls) > 1 else "result" for null in nulls}
    selected = variables.get(parameters.null)
    pattern = repr(parameters.pattern)
    for null, variable in variables.items():
        options = parameters.compare_options | {"samples": snapshot.get_sample_count(null)}
        lines.append(f"{variable} = signed.compare(net, {null!r}, {format_keywords(options)})")
        lines.append(f"print({variable})")
    for null in filter(snapshot.shows_triangle_pass, snapshot.triangles.list_sampled_nulls()):
        options = parameters.for_triangles.compare_options
        options["samples"] = snapshot.triangles.get_sample_count(null)
        lines.append(f"print(signed.compare(net, {null!r}, {format_keywords(options)}))")
    if can_check_stp(snapshot.results):
        check = f"{variables[BIASED_NULL]}.overturned_by({variables[UNBIASED_NULL]})"
        lines.append(f"print({check})  # marked †")
    if selected and has_details:
        lines.append(f"print({selected}.normality({pattern}))")
        lines.append(
            f"print({selected}.autocorrelation.max(), {selected}.acceptance, {selected}.attrs)"
        )
    if snapshot.exact_moments is not None:
        moments = f"signed.exact_triangles(net, {parameters.null!r})"
        lines.append(f"print({moments}.to_string())  # formula z")
    keywords = format_keywords({"counting": parameters.counting, "limit": MAX_LISTED_INSTANCES})
    lines.append(f"print(signed.instances(net, {pattern}, {keywords}).to_string())")
    lines += scores_code.splitlines()
    if variables:
        figure = f"figures.fold_changes({', '.join(variables.values())})"
        lines += ["", f'export.save({figure}, "z-scores.pdf")']
    if selected:
        lines.append(f'export.save(figures.null_histogram({selected}, {pattern}), "histogram.pdf")')
    return "\n".join(lines)
