"""The results of the balance test at one time during a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from explorer.panels.balance.parameters import TRIANGLE, BalanceParameters
from explorer.presentation import z_scores
from explorer.signed.inference.comparison import Comparison
from explorer.signed.inference.result_tables import (
    BIASED_NULL,
    can_check_stp,
    find_overturned,
    mark_overturned,
)
from explorer.signed.nulls.registry import get_nulls


@dataclass(frozen=True)
class Snapshot:
    """The results so far."""

    results: Mapping[str, Comparison] = field(default_factory=dict)  # by null model
    exact_moments: pd.DataFrame | None = None  # `exact_triangles` of the selected null model
    running_null: str | None = None  # the null model that is being sampled
    triangle_results: Mapping[str, Comparison] = field(default_factory=dict)  # see `triangle_pass`

    @property
    def triangles(self) -> Snapshot:
        """The triangle passes, as a snapshot of their own."""
        return Snapshot(self.triangle_results)

    def shows_triangle_pass(self, null: str) -> bool:
        """Return whether the triangle pass of `null` is ahead of its run of all patterns."""
        if null not in self.triangle_results:
            return False
        lead = self.triangles.get_sample_count(null) - self.get_sample_count(null)
        if lead == 0 and null == BIASED_NULL and can_check_stp(self.triangle_results):
            return not can_check_stp(self.results)  # or the † marks would vanish for a while
        return lead > 0 or null not in self.results

    def is_uncounted(self, null: str, pattern: str) -> bool:
        """Return whether `pattern` has no samples, although a triangle pass has begun."""
        triangles = self.triangle_results.get(null)
        is_omitted = triangles is not None and pattern not in triangles.patterns
        return is_omitted and not self.get_sample_count(null)

    def is_pending(self, null: str, pattern: str) -> bool:
        """Return whether `pattern` is uncounted, and the run is still in progress."""
        return self.running_null is not None and self.is_uncounted(null, pattern)

    def select_source(self, null: str, pattern: str) -> Snapshot:
        """Return this snapshot or `triangles`, whichever supplies the row of `pattern`."""
        if self.shows_triangle_pass(null) and pattern in self.triangle_results[null].patterns:
            return self.triangles
        return self

    def select_for_families(self, parameters: BalanceParameters) -> Snapshot:
        """Return what remains valid after a change to `parameters.families`."""
        if parameters.families != TRIANGLE:
            return Snapshot()
        passes = self.triangle_results
        # A whole pass also remains a pass, so that the finding stays while the run restarts.
        whole = {
            null: each for null, each in passes.items() if each.n_samples == parameters.samples
        }
        return Snapshot(passes, triangle_results=whole)

    def select_reusable(self, parameters: BalanceParameters) -> Snapshot:
        """Return the results that a run with the same network, seed and patterns can extend."""
        results, triangle_results = (
            {
                null: result
                for null, result in results_by_null.items()
                if null in parameters.nulls and result.n_samples <= parameters.samples
            }
            for results_by_null in (self.results, self.triangle_results)
        )
        return Snapshot(
            results, running_null=parameters.nulls[0], triangle_results=triangle_results
        )

    def get_sample_count(self, null: str) -> int:
        """Return the number of samples of `null`, which is 0 if it has no result."""
        return self.results[null].n_samples if null in self.results else 0

    def get_rows(self, null: str) -> Mapping[str, z_scores.Row]:
        """Return the rows of the z table of `null` by pattern name, or none if it has no result."""
        triangle_rows = self.triangles.get_rows(null) if self.shows_triangle_pass(null) else {}
        if null not in self.results:
            return triangle_rows
        table = self.results[null].table
        if overturned := find_overturned(self.results, null):
            table = mark_overturned(table, overturned)
        return {**z_scores.get_rows(table), **triangle_rows}

    def list_sampled_nulls(self) -> list[str]:
        """Return the null models that have samples, in the order of their registry."""
        if not self.results:
            return []
        nulls = get_nulls(next(iter(self.results.values())).net)
        return [null for null in nulls if self.get_sample_count(null)]

    def list_sampled_results(self) -> list[Comparison]:
        """Return the result of each of `list_sampled_nulls`."""
        return [self.results[null] for null in self.list_sampled_nulls()]

    def list_unfinished_nulls(self, parameters: BalanceParameters) -> list[str]:
        """Return the null models that have fewer samples than `parameters` requests."""
        return [
            null for null in parameters.nulls if self.get_sample_count(null) < parameters.samples
        ]
