"""Decoding signs that are written as numbers, + and -, words, or user-defined codes."""

import contextlib
import math
import re
import unicodedata
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.formatting import format_value_list
from explorer.core.validation import validate_float
from explorer.signed.reading import sign_questions
from explorer.signed.reading.errors import Ambiguous
from explorer.signed.reading.number_parsing import (
    MISSING_WORDS,
    detect_decimal_separator,
    normalize_cell,
    parse_number,
)

SignMapping = Mapping[Any, float]  # from a user-defined code to 1, -1, or 0 to drop the row

BOOLEAN_CODES = {"true": 1, "yes": 1, "false": 0, "no": 0}
_MIDPOINT_DECIMALS = 12
_SIGNIFICANCE_PATTERN = re.compile(r"(?<=\d)[*†]+$")  # as in .45**
_ADJECTIVE_SUFFIXES = ["ive", "iv", "if", "ivo", "iva", "ief"]  # in Western European languages
_BUILTIN_CODES = {
    **dict.fromkeys(["+", "pos", "plus", *(f"posit{end}" for end in _ADJECTIVE_SUFFIXES)], 1.0),
    **dict.fromkeys(["-", "neg", "minus", *(f"negat{end}" for end in _ADJECTIVE_SUFFIXES)], -1.0),
    **dict.fromkeys(MISSING_WORDS, math.nan),
}


class DecodedColumn(NamedTuple):
    """The result of `SignCodes.decode_column`."""

    weights: Array  # shape (n_rows,), NaN if missing
    has_known_magnitudes: bool  # False if a comma may be a decimal or a thousands separator
    is_recoded: bool  # whether `signs` or `midpoint` changed a value that was kept
    scale_question: Ambiguous | None  # set if the numbers may be codes or ratings


class SignCodes:
    """Decodes cells as weights. The codes in `signs` take precedence over the built-in ones."""

    def __init__(self, signs: SignMapping | None = None, midpoint: float | None = None) -> None:
        if not isinstance(signs, Mapping | None):
            raise ValueError(f"signs must be a mapping, such as {{'ally': 1}}; got {signs!r}.")
        self._midpoint = None if midpoint is None else validate_float("midpoint", midpoint)
        self._user_codes: dict[float | str, float] = {}
        for code, value in (signs or {}).items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise ValueError(f"signs must map {code!r} to 1, -1 or 0; got {value!r}.")
            self._user_codes[_normalize_code(code)] = float(value)

    @property
    def has_zero_code(self) -> bool:
        """Whether `signs` makes 0 an edge."""
        return bool(self._user_codes.get(0))

    def decode_cell(self, cell: Any) -> float | None:
        """Return a number as written, a word's weight, NaN if missing, or None if unrecognized."""
        code = _normalize_code(cell)
        return self._decode_word(code) if isinstance(code, str) else code

    def is_sign(self, cell: Any) -> bool:
        """Return whether the cell is recognized and not missing."""
        weight = self.decode_cell(cell)
        return weight is not None and not math.isnan(weight)

    def decode_column(
        self, column: pd.Series, *, row_label: str, has_counts: bool = False
    ) -> DecodedColumn:
        """Return each cell's weight. Errors give `row_label` and its index, as in "Line 3".

        With `has_counts`, no number is suspected of being a code or a rating.
        """
        cell_indices, distinct_cells = pd.factorize(column, use_na_sentinel=False)
        numbers, words, has_known_magnitudes = _split_numbers_and_words(distinct_cells)
        if self._midpoint and not has_known_magnitudes:
            raise ValueError("midpoint needs numbers without a comma such as that in 1,234.")
        weights = numbers.copy()
        if self._midpoint:  # rounded, so that 0.7 - 0.5 and 0.5 - 0.3 are equal
            weights = (numbers - self._midpoint).round(_MIDPOINT_DECIMALS)
        is_mapped = np.zeros(len(numbers), bool)
        for code, value in self._user_codes.items():
            if not isinstance(code, str):
                weights[numbers == code] = value
                is_mapped |= numbers == code

        unrecognized = [index for index, word in words.items() if self._decode_word(word) is None]
        if unrecognized:
            row_number = column.index[np.argmax(cell_indices == unrecognized[0])]
            raise sign_questions.create_unrecognized_code_error(
                f"{row_label} {row_number}",
                {words[index]: str(distinct_cells[index]).strip() for index in unrecognized[::-1]},
                distinct_cells[unrecognized[0]],
            )
        for index, word in words.items():
            weights[index] = self._decode_word(word)
            is_mapped[index] = word in self._user_codes

        open_words = {word for index, word in words.items() if not is_mapped[index]}
        if not has_counts:
            sign_questions.check_missing_value_codes(numbers[~is_mapped], open_words)
        scale_question = None
        if self._midpoint is None and not has_counts:
            scale_question = sign_questions.find_scale_question(numbers, weights, is_mapped)
        is_recoded = bool(self._midpoint) or bool(weights[is_mapped].any())
        return DecodedColumn(
            weights[cell_indices], has_known_magnitudes, is_recoded, scale_question
        )

    def apply_relations(self, relations: pd.Series, weights: Array) -> Array:
        """Keep the weights of a relation whose code is 1, make them negative for -1, or drop them.

        A single relation that has negative weights needs no code.
        """
        relation_indices, names = pd.factorize(relations)
        codes = [self._decode_word(normalize_cell(name)) for name in names]
        if codes == [None] and (weights < 0).any():
            return weights
        if unmapped := [str(name) for name, code in zip(names, codes, strict=True) if code is None]:
            raise Ambiguous(
                f"The file's relations are {format_value_list(names)}. What is the sign of each? "
                "A positive relation keeps the signs of its own weights.",
                "signs",
                unmapped,
            )
        row_codes = np.array(codes, float)[relation_indices]
        return np.asarray(np.where(row_codes < 0, np.abs(weights), weights) * row_codes)

    def _decode_word(self, word: str) -> float | None:
        if word in self._user_codes:
            return self._user_codes[word]
        if not word.isascii():  # remove accents, as in "négative"
            word = "".join(
                character
                for character in unicodedata.normalize("NFD", word)
                if not unicodedata.combining(character)
            )
        return _BUILTIN_CODES.get(word)


def _normalize_sign(cell: Any) -> str:
    return _SIGNIFICANCE_PATTERN.sub("", normalize_cell(cell))


def _normalize_code(cell: Any) -> float | str:
    """Return a number as a float, and any other cell as normalized text."""
    text = _normalize_sign(cell)
    number = parse_number(text)
    return text if number is None else number


def _split_numbers_and_words(cells: pd.Index) -> tuple[Array, dict[int, str], bool]:
    """Return the numbers (NaN for a word), the words by index, and `has_known_magnitudes`."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan), {}, True
    values = cells.to_numpy(object)
    # Plain decimals are converted at once, because a column may have millions of distinct ones.
    with contextlib.suppress(TypeError, ValueError):
        if "_" not in "".join(values):
            return values.astype(float), {}, True
    texts = [_normalize_sign(cell) for cell in values]
    separator = detect_decimal_separator(texts)
    parsed = [parse_number(text, separator) for text in texts]
    words = {index: texts[index] for index, number in enumerate(parsed) if number is None}
    return np.array(parsed, float), words, separator is not None
