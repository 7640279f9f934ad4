"""The settings of the balance test, as its tasks and views read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from explorer.presentation.patterns import get_counting_noun
from explorer.signed.counting.patterns import PatternSet, get_patterns
from explorer.signed.inference.result_tables import (
    BIASED_NULL,
    UNBIASED_NULL,
)
from explorer.signed.nulls.registry import NULLS, Null, sort_by_cost

ALL_FAMILIES = "all"
TRIANGLE = "triangle"


@dataclass(frozen=True)
class BalanceParameters:
    """The settings of `BalancePanel` at one time."""

    dataset: str
    null: str
    families: str
    counting: str
    side_by_side: bool
    samples: int
    seed: int
    pattern: str
    directed: bool = False
    null_models: Mapping[str, Null] = field(default_factory=NULLS.copy)  # those that apply

    @property
    def nulls(self) -> list[str]:
        """The null models to sample, in order. `stp-exact` follows `stp`, to check it."""
        if self.side_by_side:
            return sort_by_cost(self.null_models)
        if self.null == BIASED_NULL:
            return [BIASED_NULL, UNBIASED_NULL]
        return [self.null]

    @property
    def displayed_nulls(self) -> list[str]:
        """The null models that have a column in the table."""
        return list(self.null_models) if self.side_by_side else [self.null]

    @property
    def patterns(self) -> PatternSet:
        """The patterns to count."""
        families = None if self.families == ALL_FAMILIES else self.families
        return get_patterns(self.directed, self.counting, families)

    @property
    def for_triangles(self) -> BalanceParameters:
        """The same settings, with only the triangles."""
        return replace(self, families=TRIANGLE)

    @property
    def counting_noun(self) -> str:
        """What is counted, such as "motif" or "semicycle"."""
        return get_counting_noun(self.directed, self.counting)

    @property
    def depends_on_counting(self) -> bool:
        """Whether any of the patterns is counted differently as a graphlet and as a motif."""
        return self.families != TRIANGLE

    @property
    def compare_options(self) -> dict[str, Any]:
        """The keyword arguments of `signed.compare`."""
        options = {"samples": self.samples, "seed": self.seed, "counting": self.counting}
        if self.families != ALL_FAMILIES:
            options["families"] = self.families
        return options
