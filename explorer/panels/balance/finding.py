"""The sentence that leads the balance test."""

import re
from collections.abc import Mapping

from explorer.panels.balance.null_phrases import compare_outcomes, format_null, shorten_verdict
from explorer.panels.balance.parameters import TRIANGLE, BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.theory_finding import describe_theory
from explorer.panels.balance.triangle_pass import SHORT_PASS_SAMPLES
from explorer.presentation import z_scores
from explorer.presentation.network_methods import format_count
from explorer.presentation.number_formats import format_small_number
from explorer.presentation.outcomes import DECISIVE_PATTERN, Outcome, count_deviations, judge_family
from explorer.presentation.patterns import format_pattern_name, format_signs
from explorer.presentation.references import join_words
from explorer.signed.inference.significance import OVERTURNED_MARK
from explorer.signed.nulls.registry import PERMUTATION

_THEORY_PATTERN = re.compile("favours ((?:strong|weak) balance)")  # in `Comparison.verdicts`


def describe_finding(parameters: BalanceParameters, snapshot: Snapshot, title: str) -> str:
    """Return what `snapshot` says about the network called `title`, or what is being computed.

    Without direction, it is about the first family that occurs, usually the triangles.
    """
    if snapshot.running_null and not _has_finished_passes(parameters, snapshot):
        subject = "every null model" if parameters.side_by_side else format_null(parameters.null)
        return f"Comparing {title} with random samples from {subject}…"
    if snapshot.running_null:
        sample_count = min(map(snapshot.triangles.get_sample_count, parameters.displayed_nulls))
        is_final = is_finding_final(parameters, snapshot)
        caveat = "" if is_final else f" (provisional, from {sample_count:,} samples)"
        return _describe_results(parameters.for_triangles, snapshot.triangles, title, caveat)
    if _are_passes_ahead(parameters, snapshot):
        parameters, snapshot = parameters.for_triangles, snapshot.triangles
    caveat = " (stopped early)" if snapshot.list_unfinished_nulls(parameters) else ""
    return _describe_results(parameters, snapshot, title, caveat)


def is_finding_final(parameters: BalanceParameters, snapshot: Snapshot) -> bool:
    """Return whether the run has ended, or every triangle pass has all the requested samples."""
    return not (snapshot.running_null and snapshot.triangles.list_unfinished_nulls(parameters))


def _has_finished_passes(parameters: BalanceParameters, snapshot: Snapshot) -> bool:
    results = [snapshot.triangle_results.get(null) for null in parameters.displayed_nulls]
    return all(
        result is not None
        and (
            result.n_samples == parameters.samples
            or result.n_samples == result.requested == SHORT_PASS_SAMPLES
        )
        for result in results
    )


def _are_passes_ahead(parameters: BalanceParameters, snapshot: Snapshot) -> bool:
    """Return whether a triangle pass is shown, and no displayed null has overtaken its pass."""
    nulls = parameters.displayed_nulls
    return any(map(snapshot.shows_triangle_pass, nulls)) and all(
        snapshot.triangles.get_sample_count(null) >= snapshot.get_sample_count(null)
        for null in nulls
    )


def _describe_results(
    parameters: BalanceParameters, snapshot: Snapshot, title: str, caveat: str
) -> str:
    """Return the finding, with `caveat` at the end if it has a verdict."""
    sampled_nulls = [null for null in parameters.displayed_nulls if snapshot.get_sample_count(null)]
    if not sampled_nulls:
        return f"No verdict on {title}: the run ended before its first samples."
    if parameters.directed:
        sentence = describe_theory(parameters, snapshot, title)
        has_verdict = any(snapshot.results[null].theory for null in sampled_nulls)
    else:
        family = _select_family(parameters, snapshot.get_rows(sampled_nulls[0]))
        if family is None:
            return f"No verdict: {title} has none of the selected patterns."
        results = {
            null: _judge_family(snapshot, null, family) for null in parameters.displayed_nulls
        }
        has_verdict = any(outcome != Outcome.NO_VERDICT for outcome, _ in results.values())
        if not has_verdict:
            sentence = _explain_no_verdict(parameters, results[sampled_nulls[0]][1])
        elif PERMUTATION.name in sampled_nulls:
            sentence = _compare_with_noise(parameters, snapshot, family, title)
        else:
            sentence = _describe_balance(parameters, snapshot, family, title, results)
    return f"{sentence}{caveat}." if has_verdict else f"{sentence}."


def _explain_no_verdict(parameters: BalanceParameters, reason: str) -> str:
    if PERMUTATION.name in parameters.null_models.keys() - parameters.displayed_nulls:
        return f"{reason}. Choose {PERMUTATION.title} for a valid test"
    return reason


def _describe_balance(
    parameters: BalanceParameters,
    snapshot: Snapshot,
    family: str,
    title: str,
    results: Mapping[str, tuple[Outcome, str]],
) -> str:
    if parameters.side_by_side:
        outcomes = {null: outcome for null, (outcome, _) in results.items()}
        return compare_outcomes(outcomes, f"the {_pluralize_family(family)} of {title}")
    outcome, reason = results[parameters.null]
    theory = _THEORY_PATTERN.search(snapshot.results[parameters.null].verdicts[family])
    evidence = f"evidence of {theory[1]}" if theory and outcome == Outcome.BALANCE else outcome
    return f"Under {format_null(parameters.null)}, {title} gives {evidence}: {reason}"


def _compare_with_noise(
    parameters: BalanceParameters, snapshot: Snapshot, family: str, title: str
) -> str:
    """Describe the result of `permutation`, whose samples can have far fewer edges."""
    null = PERMUTATION.name
    rows = _get_family_rows(snapshot, null, family)
    if family == TRIANGLE:
        balanced_rows = [row for row in rows.values() if row["balanced"]]
        observed = sum(row["observed"] for row in balanced_rows)
        mean = format_small_number(sum(row["mean"] for row in balanced_rows), 1)
        is_related = judge_family(snapshot.results[null], family, rows) == Outcome.BALANCE
        claim = (
            f"{title} has {format_count(observed, 'balanced triangle')}, where unrelated variables "
            f"give about {mean}: "
            + ("its variables are related" if is_related else "that is no evidence of structure")
        )
    else:
        claim = (
            f"{title} differs significantly from unrelated variables in "
            f"{sum(count_deviations(rows)) or 'none'} of the {len(rows)} kinds of {family}"
        )
    others = ". The other null models give no verdict on correlations" * parameters.side_by_side
    return f"Under {format_null(null)}, {claim}{others}"


def _select_family(parameters: BalanceParameters, rows: Mapping[str, z_scores.Row]) -> str | None:
    patterns = parameters.patterns.items()
    return next((pattern.family for name, pattern in patterns if rows[name]["observed"]), None)


def _get_family_rows(snapshot: Snapshot, null: str, family: str) -> dict[str, z_scores.Row]:
    patterns = snapshot.results[null].patterns
    rows = snapshot.get_rows(null)
    return {name: row for name, row in rows.items() if patterns[name].family == family}


def _judge_family(snapshot: Snapshot, null: str, family: str) -> tuple[Outcome, str]:
    """Return the outcome under `null`, and its reason. That of `NO_VERDICT` is a clause."""
    if family == TRIANGLE and snapshot.shows_triangle_pass(null):
        snapshot = snapshot.triangles
    if not snapshot.get_sample_count(null):
        return Outcome.NO_VERDICT, ""
    result = snapshot.results[null]
    rows = _get_family_rows(snapshot, null, family)
    outcome = judge_family(result, family, rows)
    if outcome == Outcome.NO_VERDICT:
        return outcome, shorten_verdict(result.verdicts[family])
    if family == TRIANGLE:
        return outcome, _explain_triangles(outcome, rows)
    predicted_count, contrary_count = count_deviations(rows)
    return outcome, (
        f"{predicted_count or 'none'} of the {len(rows)} kinds of {family} "
        f"{'differ' if predicted_count > 1 else 'differs'} significantly as balance predicts, "
        f"and {contrary_count or 'none'} the other way"
    )


def _explain_triangles(outcome: Outcome, rows: Mapping[str, z_scores.Row]) -> str:
    row = rows[DECISIVE_PATTERN]
    subject = f"the {format_pattern_name(DECISIVE_PATTERN)}"
    if outcome == Outcome.CONTRARY:
        return f"{subject}, which should be rare, is significantly frequent"
    if outcome == Outcome.INSUFFICIENT:
        predicates = {
            OVERTURNED_MARK: "looks rare, but STP exact does not confirm it",
            z_scores.SIGNIFICANT_MARK: "is barely rarer than by chance",
        }
        mark = z_scores.get_mark(row) if row["direction"] == "rare" else ""
        return f"{subject} {predicates.get(mark, 'is not significantly rarer than by chance')}"
    if outcome == Outcome.MIXED:
        contradictions = [
            f"the {'' if other['balanced'] else 'un'}balanced {format_signs(name)} "
            f"is {other['direction']}"
            for name, other in rows.items()
            if z_scores.contradicts_balance(other)
        ]
        return f"{subject} is rare, as balance predicts, but {join_words(contradictions)}"
    count = {0: "never occurs", 1: "occurs once"}.get(
        row["observed"], f"occurs {row['observed']:,} times"
    )
    return f"{subject} {count}, where chance gives about {format_small_number(row['mean'], 1)}"


def _pluralize_family(family: str) -> str:
    return f"{family}s" if family.islower() else f"{family} patterns"
