"""The exceptions for input that has more than one valid interpretation, or no signs."""

from collections.abc import Iterable
from typing import Any

from explorer.core.formatting import format_value_list

UNSIGNED_HINT = (
    "If every row is a positive edge, pass unsigned=True, or --unsigned on the command line."
)


class NoSignsError(ValueError):
    """The input has no column of signs."""


class Ambiguous(ValueError):
    """The input has several interpretations, and a keyword argument must select one.

    The parameters are also available as attributes.

    Parameters
    ----------
    question : str
        The ambiguity as a question, which the Data tab and the command line show.
    setting : str
        The keyword argument of `read` that resolves it.
    candidates : iterable
        The possible values of that argument or, for "signs", the codes that it must map. For
        "midpoint", which may be any number, they are suggestions.

    Examples
    --------
    >>> from explorer import signed
    >>> try:
    ...     signed.from_edges([("a", "b", "ally"), ("b", "c", "rival")])
    ... except Ambiguous as error:
    ...     print(error.setting, error.candidates)
    signs ['ally', 'rival']
    """

    def __init__(self, question: str, setting: str, candidates: Iterable[Any]) -> None:
        self.question = question
        self.setting = setting
        self.candidates = list(candidates)
        super().__init__(question, setting, self.candidates)

    def __str__(self) -> str:
        is_text = all(isinstance(candidate, str) for candidate in self.candidates)
        candidates = f"[{format_value_list(self.candidates)}]" if is_text else self.candidates
        if self.setting == "signs":
            expected = f"a mapping from each of {candidates} to 1, -1 or 0"
        elif self.setting == "midpoint":
            expected = f"a number, such as one of {candidates}"
        else:
            expected = f"one of {candidates}"
        return f"Ambiguous input: pass {self.setting}= {expected}. {self.question}"
