"""Sampling any statistic under any null model, in parallel batches.

Sample i depends only on the network, the null model, the seed and i. So the result does not depend
on the number of workers, and a run can be cached, stopped and resumed.
"""

import contextlib
from collections import deque
from collections.abc import Generator, Iterable
from typing import Any, NamedTuple

import numpy as np

from explorer.core.cache import BatchCache
from explorer.core.parallel import run_batches
from explorer.core.stop import Stop, Stopped
from explorer.signed.inference.accumulators import Accumulator, Batch
from explorer.signed.inference.statistic import Statistic
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.randomization import Randomizer
from explorer.signed.nulls.registry import DIRECTED_NULLS, NULLS, Null
from explorer.signed.nulls.sampler import SampleBlock, Sampler

MAX_SAMPLES = 10_000_000
STREAMS_VERSION = 3  # part of every cache key; increment it when the samples of a seed change

Span = tuple[int, int]  # the index of a batch's first sample, and its number of samples


class Experiment(NamedTuple):
    """The inputs that determine the value of every sample."""

    net: SignedNetwork
    statistic: Statistic
    null: Null
    seed: int


class Plan(NamedTuple):
    """The data that every worker receives once."""

    sampler: Sampler
    statistic: Statistic
    seed: int


class SamplerReport(NamedTuple):
    """The sampler's `defect` and `attrs`, which are known once it is fitted to the network."""

    defect: str
    attrs: dict[str, Any]


def stream_samples(
    experiment: Experiment,
    accumulator: Accumulator,
    samples: int,
    *,
    n_jobs: int = -1,
    cache: BatchCache | bool = False,
    stop: Stop | None = None,
) -> Generator[SamplerReport]:
    """Update `accumulator` until it has `samples` samples, or until `stop` is requested.

    Yield after `accumulator.start` and after each `accumulator.update`. Raise `Stopped` only if
    `stop` is requested before the first yield.
    """
    run_stop = stop or Stop()
    reports = _accumulate_batches(experiment, accumulator, samples, n_jobs, cache, run_stop)
    with contextlib.closing(reports), run_stop.track("sampling", samples) as counter:
        try:
            for report in reports:
                counter[0] = accumulator.sample_count
                yield report
        finally:
            if stop is None:  # otherwise closing `reports` would wait for the running batches
                run_stop.request()


def _accumulate_batches(
    experiment: Experiment,
    accumulator: Accumulator,
    samples: int,
    n_jobs: int,
    cache: BatchCache | bool,
    stop: Stop,
) -> Generator[SamplerReport]:
    net, statistic, null, seed = experiment
    sampler = Randomizer(net, null, stop=stop).sampler
    report = SamplerReport(sampler.defect, sampler.attrs)
    spans = compute_spans(sampler.batch_size, accumulator.sample_count, samples)
    # The fingerprint omits trailing isolated nodes, on which a statistic may depend.
    key = (STREAMS_VERSION, net.fingerprint, net.n_nodes, null.name, seed, statistic.cache_key)
    batches = run_batches(
        evaluate_batch,
        Plan(sampler, statistic, seed),
        [None, *spans],
        n_jobs=n_jobs,
        stop=stop,
        cache=_resolve_cache(cache, null),
        key=key,
    )
    with contextlib.closing(batches):
        accumulator.start(next(batches).values[0])
        yield report
        with contextlib.suppress(Stopped):
            for (start_index, _), batch in zip(spans, batches, strict=True):
                # The first batch of a resumed run may repeat some samples.
                repeated_count = accumulator.sample_count - start_index
                accumulator.update(batch.select_samples(slice(repeated_count, None)))
                yield report


def compute_spans(batch_size: int, start_index: int, stop_index: int) -> list[Span]:
    """Return the batches that cover [start_index, stop_index), aligned to `batch_size`."""
    starts = range(start_index - start_index % batch_size, stop_index, batch_size)
    return [(start, min(batch_size, stop_index - start)) for start in starts]


def _resolve_cache(cache: BatchCache | bool, null: Null) -> BatchCache | None:
    # A name identifies only a built-in null model, and a fingerprint does not cover observations.
    if not cache or (DIRECTED_NULLS if null.directed else NULLS).get(null.name) is not null:
        return None
    return BatchCache() if cache is True else cache


def evaluate_batch(plan: Plan, span: Span | None, stop: Stop) -> Batch:
    """Evaluate the statistic on the samples in `span`, or on the network itself if it is None."""
    sampler, statistic, seed = plan
    blocks: Iterable[SampleBlock]
    if span is None:
        net = sampler.net
        blocks = [
            SampleBlock(net.source, net.target, net.negative.astype(np.uint64), 1, network=net)
        ]
    else:
        start_index, sample_count = span
        blocks = sampler.sample_blocks(seed, start_index, sample_count, stop)

    values = []
    acceptance_rates = []
    for block in blocks:
        block_values = statistic.evaluate(block, stop)
        expected_shape = (block.sample_count, len(statistic.index))
        if np.shape(block_values) != expected_shape:
            raise ValueError(
                f"statistic.evaluate must return shape {expected_shape}, which is "
                f"(block.sample_count, len(statistic.index)); got {np.shape(block_values)}."
            )
        if (dtype := np.asarray(block_values).dtype).kind not in "biuf":
            raise ValueError(f"statistic.evaluate must return real numbers; got dtype {dtype}.")
        values.append(block_values)
        acceptance_rates += [block.acceptance_rate] * block.sample_count
    return Batch(np.concatenate(values), np.array(acceptance_rates))


def exhaust_stream[Item](stream: Generator[Item]) -> Item:
    """Return the last item of `stream`, and close it even after an exception such as Ctrl-C."""
    with contextlib.closing(stream):
        return deque(stream, maxlen=1).pop()
