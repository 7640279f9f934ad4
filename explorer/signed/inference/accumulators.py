"""Accumulators, which collect the values of a statistic as batches of samples arrive."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from explorer.core.array_types import Array


class Batch(NamedTuple):
    """The results for consecutive samples."""

    values: Array  # (samples, components of the statistic)
    acceptance_rates: Array  # (samples,); the fraction of accepted swaps, or NaN

    def select_samples(self, rows: slice) -> Batch:
        """Return a view of the samples in `rows`."""
        return Batch(self.values[rows], self.acceptance_rates[rows])


class Accumulator(Protocol):
    """Receives each sample once, in order, on the thread that iterates over the run."""

    @property
    def sample_count(self) -> int:
        """The number of samples received. A run resumes at this index."""

    def start(self, observed: Array) -> None:
        """Receive the statistic of the network itself, before any call of `update`."""

    def update(self, batch: Batch) -> None:
        """Receive the next samples."""


class AllSamples:
    """An `Accumulator` that stores every sample.

    Parameters
    ----------
    capacity : int
        The maximum number of samples.
    transform : callable, optional
        Maps the last axis of the observed and sampled values to the values to store.
    initial : Batch, optional
        The `samples` of a run to resume. Those beyond `capacity` are dropped.
    """

    observed: Array
    _buffer: Batch

    def __init__(
        self,
        capacity: int,
        *,
        transform: Callable[[Array], Array] = np.asarray,
        initial: Batch | None = None,
    ) -> None:
        self._capacity = capacity
        self._transform = transform
        self._initial = initial.select_samples(slice(capacity)) if initial else None
        self.sample_count = len(self._initial.values) if self._initial else 0

    @property
    def samples(self) -> Batch:
        """A view of the stored samples, which later updates do not change."""
        return self._buffer.select_samples(slice(self.sample_count))

    def start(self, observed: Array) -> None:
        self.observed = self._transform(observed)
        values = np.zeros((self._capacity, len(self.observed)), self.observed.dtype)
        self._buffer = Batch(values, np.empty(self._capacity))
        if self._initial:
            self._write_batch(0, self._initial)

    def update(self, batch: Batch) -> None:
        self._write_batch(self.sample_count, batch._replace(values=self._transform(batch.values)))
        self.sample_count += len(batch.values)

    def _write_batch(self, start_index: int, batch: Batch) -> None:
        rows = slice(start_index, start_index + len(batch.values))
        # The observed value may be an integer although a sample's is not.
        dtype = np.result_type(self._buffer.values, batch.values)
        self._buffer = self._buffer._replace(values=self._buffer.values.astype(dtype, copy=False))
        self._buffer.values[rows] = batch.values
        self._buffer.acceptance_rates[rows] = batch.acceptance_rates
