"""Text formatting for error messages."""

from collections.abc import Iterable

_MAX_VALUE_LENGTH = 40


def format_value_list(values: Iterable[object], max_items: int = 12) -> str:
    """Return the first `max_items` values, quoted and truncated, with commas between.

    Examples
    --------
    >>> format_value_list([1, "b", "c"], max_items=2)
    "'1', 'b', …"
    """
    texts = [repr(str(value)[:_MAX_VALUE_LENGTH]) for value in values]
    if len(texts) > max_items:
        texts[max_items:] = ["…"]
    return ", ".join(texts)
