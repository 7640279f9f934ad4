"""The background work of the fit. It uses no widget."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from explorer import strauss
from explorer.core.stop import Stop
from explorer.panels.strauss.parameters import SLIDER_RANGES
from explorer.presentation.strauss_landscapes import (
    FitLandscape,
    FitPhases,
    compute_fit_landscape,
    compute_fit_phases,
)

_MAX_NODES = int(SLIDER_RANGES["n"].maximum)


class FitSettings(NamedTuple):
    """The panel's settings on which a fit depends."""

    graph: str
    method: str
    seed: int


class FitResult(NamedTuple):
    """A fit with its plot data. `goodness` is None until it has been simulated."""

    fit: strauss.Fit
    phases: FitPhases
    landscape: FitLandscape
    goodness: pd.DataFrame | None = None


def stream_fit(
    load_graph: Callable[[], Any], method: str, seed: int, stop: Stop
) -> Iterator[FitResult]:
    """Yield the fit of a named graph or a signed network, and then also its goodness."""
    graph = load_graph()
    if not isinstance(graph, str) and graph.n_nodes > _MAX_NODES:
        raise ValueError(
            f"This tab fits networks of at most {_MAX_NODES} nodes, and this one has "
            f"{graph.n_nodes:,}. In Python, strauss.fit_model takes larger ones."
        )
    try:
        fit = strauss.fit_model(graph, method=method, seed=seed, stop=stop)
    except ValueError as error:
        cause = str(error)
        raise ValueError(f"This network has no fit. {cause[0].upper()}{cause[1:]}") from None
    result = FitResult(fit, compute_fit_phases(fit, stop), compute_fit_landscape(fit))
    yield result
    yield result._replace(goodness=fit.check_goodness(seed=seed, stop=stop))
