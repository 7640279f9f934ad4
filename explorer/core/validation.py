"""Argument validation, with messages that name the parameter and its value."""

import math
from collections.abc import Collection
from numbers import Integral, Real


def validate_float(
    name: str, value: object, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """Return `value` as a finite float in [minimum, maximum], or raise ValueError."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number; got {value!r}.")
    _validate_range(name, float(value), minimum, maximum)
    return float(value)


def validate_integer(
    name: str, value: object, minimum: float = -math.inf, maximum: float = math.inf
) -> int:
    """Return `value` as an int in [minimum, maximum], or raise ValueError."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ValueError(f"{name} must be an integer; got {value!r}.")
    _validate_range(name, int(value), minimum, maximum)
    return int(value)


def validate_choice[Option](name: str, value: Option, options: Collection[Option]) -> Option:
    """Return `value` if it is one of `options`, or raise ValueError."""
    if value not in list(options):  # a list also accepts an unhashable value
        raise ValueError(f"{name} must be one of {', '.join(map(str, options))}; got {value!r}.")
    return value


def _validate_range(name: str, value: float, minimum: float, maximum: float) -> None:
    if value < minimum:
        raise ValueError(f"{name} must be at least {minimum:,}; got {value:,}.")
    if value > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}; got {value:,}.")
