"""The finding on a directed network: whether it follows balance or status."""

import re

from explorer.panels.balance.null_phrases import compare_outcomes, format_null, shorten_verdict
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.components.directed_verdicts import SHUFFLE_NULL, is_from_degrees
from explorer.presentation.outcomes import Outcome, judge_directed
from explorer.presentation.patterns import format_pattern_name
from explorer.presentation.references import join_words
from explorer.signed.inference.result_tables import BIASED_NULL, UNBIASED_NULL, can_check_stp
from explorer.signed.nulls.registry import NULL_TITLES

_NULLS_WITHOUT_MUTUAL_TIES = (SHUFFLE_NULL, "stp-in-out")
_CONTRASTS = {Outcome.BALANCE: ", not status", Outcome.STATUS: ", not balance"}
# Parts of `TheoryVerdict.text`: the clause on the test that decides, and a remark.
_POOLED_TEST_PATTERN = re.compile(r"taken together.*?(?=\. |\.$)")
_BALANCE_REMARK = "leans to balance"


def describe_theory(parameters: BalanceParameters, snapshot: Snapshot, title: str) -> str:
    """Return the finding without its full stop. A displayed null model must have samples."""
    nulls = filter(snapshot.get_sample_count, parameters.displayed_nulls)
    verdicts = [snapshot.results[null].theory_verdict for null in nulls]
    if not any(verdict.theory for verdict in verdicts):
        return shorten_verdict(verdicts[0].text)
    describe = _describe_every_null if parameters.side_by_side else _describe_selected
    sentence = describe(parameters, snapshot, title)
    return ". ".join(filter(None, [sentence, warn_about_mutual_ties(parameters)]))


def warn_about_mutual_ties(parameters: BalanceParameters) -> str:
    """Return a sentence with no full stop if a displayed null ignores mutual ties, or else ""."""
    nulls = [null for null in parameters.displayed_nulls if null in _NULLS_WITHOUT_MUTUAL_TIES]
    if not (parameters.directed and nulls):
        return ""
    titles = join_words([NULL_TITLES[null] for null in nulls])
    verb = "ignore" if len(nulls) > 1 else "ignores"
    return f"{titles} {verb} mutual ties, which alone can make patterns significant"


def _describe_every_null(parameters: BalanceParameters, snapshot: Snapshot, title: str) -> str:
    nulls = list(filter(snapshot.get_sample_count, parameters.displayed_nulls))
    outcomes = dict.fromkeys(parameters.displayed_nulls, Outcome.NO_VERDICT)
    outcomes |= {null: judge_directed(snapshot.results[null]) for null in nulls}
    subject = f"semicycles of {title}"
    sentence = compare_outcomes(outcomes, f"the {subject}")
    titles = [format_null(null) for null in nulls if is_from_degrees(snapshot.results[null])]
    if not titles:
        return sentence
    if set(outcomes.values()) == {Outcome.STATUS}:  # they share one test, so it is no agreement
        sentence = f"The {subject} give {Outcome.STATUS}"
    return (
        f"{sentence}. It is mainly in the signed degrees, so {join_words(titles)} cannot confirm it"
    )


def _describe_selected(parameters: BalanceParameters, snapshot: Snapshot, title: str) -> str:
    null = parameters.null
    result = snapshot.results[null]
    text = result.theory_verdict.text
    if is_from_degrees(result):
        remark = f", and what they leave unexplained {_BALANCE_REMARK}" * (_BALANCE_REMARK in text)
        return (
            f"{title} gives {Outcome.STATUS}, mainly through its signed degrees{remark}. The "
            f"samples of {format_null(null)} keep them, and are hierarchies too: choose Sign "
            "shuffle to see it"
        )
    outcome = judge_directed(result)
    sentence = f"Under {format_null(null)}, {title} gives {outcome}{_CONTRASTS.get(outcome, '')}"
    if pooled_test := _POOLED_TEST_PATTERN.search(text):
        sentence += f": {format_pattern_name(pooled_test[0])}"
    if null == BIASED_NULL and can_check_stp(snapshot.results):
        unbiased_outcome = judge_directed(snapshot.results[UNBIASED_NULL])
        if unbiased_outcome != outcome:
            sentence += f". But STP is biased, and STP exact gives {unbiased_outcome}"
    return sentence
