"""The built-in datasets and their results, which all visitors share. A user's network stays out."""

import contextlib
import dataclasses
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

from explorer.core.result_files import get_result_path
from explorer.core.shared_results import get_shared_result, stream_shared_result
from explorer.core.stop import Stop
from explorer.signed.datasets.registry import DATASETS, load
from explorer.signed.datasets.remote_file import ProgressCallback, RemoteFile
from explorer.signed.inference.comparison import Comparison
from explorer.signed.network import SignedNetwork

_MIN_EDGES_FOR_BATCH_CACHE = 800  # below this, sampling again is faster than reading a batch

# By identity, not by name or content, so that nothing a user supplies can pass for one.
_built_in_networks = weakref.WeakValueDictionary[int, SignedNetwork]()


def load_shared_dataset(
    name: str, progress: ProgressCallback, *, directed: bool = False
) -> SignedNetwork:
    """Load a named dataset. It is parsed once, and all processes map its arrays from one file."""
    source = DATASETS[name].source
    checksum = None
    if isinstance(source, RemoteFile):
        source.fetch(progress)  # outside the lock, where failing downloads would queue
        checksum = source.sha256
    key = ("dataset", name, checksum, directed)
    net = get_shared_result(key, lambda: load(name, directed=directed, progress=False))
    _built_in_networks[id(net)] = net
    return net


def is_built_in(net: SignedNetwork) -> bool:
    """Return whether `net` itself came from `load_shared_dataset`."""
    return id(net) in _built_in_networks


def get_network_result[Result](
    net: SignedNetwork, key: object, compute: Callable[[], Result], stop: Stop | None = None
) -> Result:
    """Return `compute()`, shared if `net` is built in. `key` identifies all but the network."""
    if not is_built_in(net):
        return compute()
    return get_shared_result(_build_network_key(net, key), compute, stop)


def stream_network_result[Snapshot](
    net: SignedNetwork,
    key: object,
    create_stream: Callable[[], Iterable[Snapshot]],
    measure_progress: Callable[[Snapshot], float],
    stop: Stop,
    **inputs: Any,
) -> Generator[Snapshot]:
    """Yield from `create_stream()`, shared as in `stream_shared_result` if `net` is built in.

    Each snapshot is a dataclass. Its field `net` and those in `inputs` are not stored, as each
    visitor already has them.
    """
    if not is_built_in(net):
        yield from create_stream()
        return
    inputs["net"] = net

    def stream_without_inputs() -> Iterator[Any]:
        snapshot: Any
        for snapshot in create_stream():
            yield dataclasses.replace(snapshot, **dict.fromkeys(inputs))

    full_key = _build_network_key(net, key)
    for snapshot in stream_shared_result(full_key, stream_without_inputs, measure_progress, stop):
        yield dataclasses.replace(snapshot, **inputs)


def stream_comparison(
    start: Comparison, samples: int, *, n_jobs: int = -1, stop: Stop
) -> Generator[Comparison]:
    """Continue `start` as `Comparison.stream_to` does, shared if its network is built in."""
    net = start.net
    is_shared = is_built_in(net)
    uses_batch_cache = is_shared and net.n_edges >= _MIN_EDGES_FOR_BATCH_CACHE
    results = stream_network_result(
        net,
        _build_comparison_key(start, samples),
        lambda: start.stream_to(samples, n_jobs=n_jobs, cache=uses_batch_cache, stop=stop),
        lambda result: result.n_samples / samples,
        stop,
        null=start.null,
        patterns=start.patterns,
    )
    with contextlib.closing(results):
        for result in results:
            if is_shared and result.n_samples < start.n_samples:  # the leader started from fewer
                continue
            if net.directed and result.is_complete:
                _ = result.theory_verdict  # it may sample, so it is cached before a view reads it
            yield result


def is_comparison_stored(start: Comparison, samples: int) -> bool:
    """Return whether the final result of `stream_comparison` is in the shared cache."""
    if not is_built_in(start.net):
        return False
    key = _build_network_key(start.net, _build_comparison_key(start, samples))
    return get_result_path(key).exists()


def _build_network_key(net: SignedNetwork, key: object) -> object:
    return net.name, net.fingerprint, key


def _build_comparison_key(start: Comparison, samples: int) -> object:
    settings = (start.null.name, start.seed, start.counting, list(start.patterns), samples)
    return "comparison", settings
