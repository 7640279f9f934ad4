import math

import pytest

from explorer import export, signed
from explorer.presentation.number_formats import (
    format_number,
    format_p_value,
    format_percentage,
    format_small_number,
)


@pytest.mark.parametrize(
    ("value", "expected"),
    [(-0.03, "0.0"), (2.46, "+2.5"), (-999.9, "−999.9"), (1234.4, "+1,234"), (math.nan, "")],
)
def test_format_number_signs_only_nonzero_text(value, expected):
    assert format_number(value, signed=True) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [(0, "0.0"), (0.002, "0.0020"), (0.058, "0.058"), (3.44, "3.4")]
)
def test_format_small_number_keeps_two_significant_digits(value, expected):
    assert format_small_number(value, 1) == expected


@pytest.mark.parametrize(
    ("p", "expected"), [(1 / 2001, "0.00050"), (1 / 1001, "0.001"), (0.25, "0.250"), (math.nan, "")]
)
def test_format_p_value_does_not_round_to_zero(p, expected):
    assert format_p_value(p) == expected


def test_significant_p_is_not_rounded_up_to_threshold():
    result = signed.compare(signed.load("toy"), samples=10, seed=1)
    result.table["p"] = 10 / 1001
    assert "0.00999" in format_p_value(10 / 1001)
    assert "0.00999" in repr(result)
    assert "0.00999" in export.to_bytes(result.table, "tex").decode()


@pytest.mark.parametrize(
    ("fraction", "expected"), [(0.5, "50.0%"), (0.9996, "over 99.9%"), (1, "100.0%")]
)
def test_format_percentage_does_not_round_up_to_100(fraction, expected):
    assert format_percentage(fraction) == expected
