"""The background tasks of the balance test."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from explorer.core.stop import Stop
from explorer.panels.balance import triangle_pass
from explorer.panels.balance.parameters import ALL_FAMILIES, TRIANGLE, BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.components.shared_datasets import (
    get_network_result,
    is_comparison_stored,
    stream_comparison,
)
from explorer.signed.counting.instance_search import list_instances
from explorer.signed.inference.comparison import Comparison, create_empty_comparison
from explorer.signed.inference.exact_moments import EXACT_NULLS, exact_triangles
from explorer.signed.network import SignedNetwork

MAX_LISTED_INSTANCES = 50


def stream_comparisons(
    load_network: Callable[[], SignedNetwork],
    parameters: BalanceParameters,
    previous: Snapshot,
    stop: Stop,
) -> Iterator[Snapshot]:
    """Compare the network with each of `parameters.nulls`, and yield after each batch.

    The results of `previous` are extended, so they must have the same network, seed and patterns.
    """
    return _Run(load_network(), parameters, previous, stop).stream_snapshots()


class _Run:
    """The steps of `stream_comparisons`, each of which updates one snapshot and yields it."""

    def __init__(
        self, network: SignedNetwork, parameters: BalanceParameters, previous: Snapshot, stop: Stop
    ) -> None:
        self._network = network
        self._parameters = parameters
        self._stop = stop
        self._snapshot = previous.select_reusable(parameters)

    def stream_snapshots(self) -> Iterator[Snapshot]:
        parameters = self._parameters
        yield from self._compute_exact_moments()
        nulls = parameters.nulls
        pass_sizes = {}
        has_four_node_patterns = parameters.families == ALL_FAMILIES and not parameters.directed
        if has_four_node_patterns and self._network.n_edges >= triangle_pass.MIN_EDGES:
            for null in parameters.nulls:
                if is_comparison_stored(self._get_start(null), parameters.samples):
                    yield from self._sample_patterns(null)
            if nulls := self._snapshot.list_unfinished_nulls(parameters):
                null_models = [parameters.null_models[null] for null in nulls]
                pass_sizes = triangle_pass.plan_triangle_passes(
                    self._network, null_models, parameters.samples
                )
        # Whole passes precede every four-node count. A short one precedes only its own null's.
        for null, sample_count in pass_sizes.items():
            if sample_count == parameters.samples:
                yield from self._sample_triangles(null, sample_count)
        for null in nulls:
            if null in pass_sizes and null in parameters.displayed_nulls:
                yield from self._sample_triangles(null, pass_sizes[null])
            yield from self._sample_patterns(null)
        yield self._update_snapshot(running_null=None)

    def _update_snapshot(self, **changes: Any) -> Snapshot:
        self._snapshot = replace(self._snapshot, **changes)
        return self._snapshot

    def _create_empty_result(self, null: str, parameters: BalanceParameters) -> Comparison:
        return create_empty_comparison(
            self._network, null, parameters.seed, parameters.counting, parameters.patterns
        )

    def _get_start(self, null: str) -> Comparison:
        return self._snapshot.results.get(null) or self._create_empty_result(null, self._parameters)

    def _compute_exact_moments(self) -> Iterator[Snapshot]:
        parameters, network, stop = self._parameters, self._network, self._stop
        has_formula = parameters.null in EXACT_NULLS and TRIANGLE in parameters.patterns.families
        if has_formula and not parameters.side_by_side:
            compute = functools.partial(exact_triangles, network, parameters.null, stop=stop)
            moments = get_network_result(network, ("exact moments", parameters.null), compute, stop)
            yield self._update_snapshot(exact_moments=moments)

    def _sample_triangles(self, null: str, sample_count: int) -> Iterator[Snapshot]:
        start = self._snapshot.triangle_results.get(null) or self._create_empty_result(
            null, self._parameters.for_triangles
        )
        if max(start.n_samples, self._snapshot.get_sample_count(null)) >= sample_count:
            return
        with contextlib.closing(stream_comparison(start, sample_count, stop=self._stop)) as stream:
            for result in stream:
                if not result.n_samples and not result.table["observed"].any():
                    return  # the finding will be about another family
                results = {**self._snapshot.triangle_results, null: result}
                yield self._update_snapshot(triangle_results=results, running_null=null)
        self._stop.check()

    def _sample_patterns(self, null: str) -> Iterator[Snapshot]:
        start = self._get_start(null)
        if start.n_samples == start.requested == self._parameters.samples:
            return  # `stream_comparison` would repeat the census and the last batch
        if self._snapshot.triangle_results:  # the last pass may have been another null's
            yield self._update_snapshot(running_null=null)
        for result in stream_comparison(start, self._parameters.samples, stop=self._stop):
            if self._network.directed:
                _ = result.theory_verdict  # it may sample, which a view must not
            results = {**self._snapshot.results, null: result}
            yield self._update_snapshot(results=results, running_null=null)
        self._stop.check()


def find_instances(
    load_network: Callable[[], SignedNetwork],
    parameters: BalanceParameters,
    stop: Stop | None = None,
    *,
    limit: int = MAX_LISTED_INSTANCES,
) -> pd.DataFrame:
    """Return the first `limit` instances of the selected pattern."""
    network = load_network()
    pattern, counting = parameters.pattern, parameters.counting
    return get_network_result(
        network,
        ("instances", pattern, counting, limit),
        lambda: list_instances(network, pattern, counting, limit, stop=stop),
        stop,
    )
