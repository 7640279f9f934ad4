"""Fitting the model to an observed graph."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from explorer.core.array_types import Array
from explorer.core.autocorrelation import compute_time_average
from explorer.core.interrupts import interruptible
from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.seeding import resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_choice, validate_integer
from explorer.strauss.fitting import likelihood, pseudolikelihood, verdicts
from explorer.strauss.fitting.fit_chain import FitChain
from explorer.strauss.fitting.goodness import compare_distributions
from explorer.strauss.fitting.sampling import BURN_IN_SWEEPS, Sample, Sampler
from explorer.strauss.fitting.score_kernel import SWEEPS_PER_RECORD
from explorer.strauss.model import Model
from explorer.strauss.observed_graph import convert_graph

METHOD_TITLES = {"mle": "maximum likelihood", "mple": "pseudolikelihood"}
MAX_SIMULATED_NODES = 1000

_MIN_SWEEPS = 1000
_MAX_SWEEPS = 500_000
# By default the final run has about this many steps, within the two limits on its sweeps.
_DEFAULT_STEPS = 20_000_000
_MAX_DEFAULT_SWEEPS = 20_000
_MIN_SAMPLES = 40  # fewer cannot give a P below 0.05
_MAX_SAMPLES = 10_000
_INTERVAL_AUTOCORRELATION_TIMES = 2  # between two graphs of a goodness check
_MAX_INTERVAL_SWEEPS = 100
_CONFIDENCE_Z = ndtri(0.975)


@dataclass(frozen=True, eq=False)
class Fit:
    """The estimate that `fit_model` returns.

    Attributes
    ----------
    theta, alpha : float
        The cost of a link, θ̄, and the reward for a triangle.
    theta_error, alpha_error : float
        Their standard errors. They are NaN if the model does not make graphs like the observed one.
    degenerate : bool
        Whether simulated graphs fail to settle around the observed links and triangles.
    metastable : bool
        Whether they settle there, but another phase, which they never reach, matters in
        equilibrium. The estimate is then conditional on the observed graph's phase.
    verdict : str
        The same in plain words.
    attrs : dict
        The graph's name and counts, the estimate and the settings. `estimator` is the method that
        gave the numbers. If the likelihood has no usable maximum, that is "mple", or "search" for
        the last point that was tried.
    adjacency : array of shape (n, n)
        The observed graph.

    Examples
    --------
    >>> fit = fit_model("karate", seed=1)
    >>> fit.degenerate, fit.attrs["estimator"], fit.model.n
    (True, 'mple', 34)
    """

    theta: float
    alpha: float
    theta_error: float
    alpha_error: float
    degenerate: bool
    metastable: bool
    verdict: str
    attrs: dict[str, Any]
    adjacency: Array
    _monte_carlo_errors: Array = field(repr=False)
    _interval_sweeps: int = field(repr=False)

    @property
    def model(self) -> Model:
        """The fitted model, which has σ = 0. Simulate it at `alpha`."""
        return Model(len(self.adjacency), theta=self.theta, sigma=0)

    @property
    def p(self) -> float:
        """The observed density of links."""
        return float(self.attrs["link_count"] / self.model.n_pairs)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each `parameter`: `estimate`, `error`, the 95% interval, and `mc_error`."""
        estimates = np.array([self.theta, self.alpha])
        errors = np.array([self.theta_error, self.alpha_error])
        columns = {
            "parameter": ["theta", "alpha"],
            "estimate": estimates,
            "error": errors,
            "low": estimates - _CONFIDENCE_Z * errors,
            "high": estimates + _CONFIDENCE_Z * errors,
            "mc_error": self._monte_carlo_errors,
        }
        return attach_metadata(columns, self.attrs)

    @shows_progress
    @interruptible
    def check_goodness(
        self,
        *,
        samples: int = 200,
        seed: int | None = None,
        progress: bool = True,
        stop: Stop | None = None,
    ) -> pd.DataFrame:
        """Compare the observed degrees, shared partners and distances with simulated graphs.

        Parameters
        ----------
        samples : int, default 200
            The number of graphs, from 40 to 10,000. One chain makes them, from the observed graph.
            For a degenerate fit that would depend on when it escapes, so each graph is then an
            independent run of 20 sweeps.
        seed : int, optional
            The seed of the chain. By default a random seed is drawn and recorded.
        progress : bool, default True
            Whether to show a progress bar during a long computation.
        stop : Stop, optional
            Cancels the computation from another thread.

        Returns
        -------
        pandas.DataFrame
            A row for each `value` of each `statistic`. `observed` counts the nodes with that
            degree, the links with that many shared partners, or the pairs at that distance, which
            is infinite if no path joins them. `mean`, `low` and `high` are the simulated graphs'
            mean and central 95%, and `p_value` is two-sided, with no correction for many tests.

        Raises
        ------
        ValueError
            If the graph has more than 1,000 nodes, or an argument is invalid.

        Examples
        --------
        >>> table = fit_model("florentine", seed=1).check_goodness(seed=1)
        >>> table.query("statistic == 'degree'").observed.tolist()[:7]
        [1, 4, 2, 6, 2, 0, 1]
        """
        _validate_simulated_size(len(self.adjacency), "check_goodness", "")
        samples = validate_integer("samples", samples, _MIN_SAMPLES, _MAX_SAMPLES)
        chain = FitChain(self.model, start=self.adjacency, seed=seed)
        table = compare_distributions(
            chain,
            self.alpha,
            sample_count=samples,
            interval_sweeps=self._interval_sweeps,
            stop=stop or Stop(),
            restarts=self.degenerate,
        )
        settings = {
            "samples": samples,
            "interval_sweeps": self._interval_sweeps,
            "goodness_seed": chain.seed,
        }
        return attach_metadata(table, self.attrs | settings)

    def __repr__(self) -> str:
        attrs = self.attrs
        heading = (
            f"{attrs['network']}: {attrs['n']:,} nodes, {attrs['link_count']:,} links and "
            f"{attrs['triangle_count']:,} triangles. "
            f"Requested method: {METHOD_TITLES[attrs['method']]}."
        )
        if attrs["negative_ties"]:
            heading += f" Negative ties, which count as no link: {attrs['negative_ties']:,}."
        table = self.table.to_string(index=False, float_format="{:.4g}".format)
        return f"{heading}\n{self.verdict}\n{table}"


@shows_progress
@interruptible
def fit_model(
    graph: Any,
    *,
    method: str = "mle",
    sweeps: int | None = None,
    seed: int | None = None,
    progress: bool = True,
    stop: Stop | None = None,
) -> Fit:
    """Estimate θ̄ and α from an observed graph.

    One graph says next to nothing about σ, so it is held at 0. The model is then ergm's
    `edges + triangle`, with θ̄ = −edges.

    Parameters
    ----------
    graph : networkx.Graph, array_like, SignedNetwork, str, os.PathLike or binary file object
        An undirected graph, a symmetric adjacency matrix, a signed network, a file in any format of
        `signed.read`, or the name "florentine" or "karate". A pair is linked if it has an edge
        whose sign or weight, if any, is positive, and no negative edge. Self-loops are ignored;
        isolated nodes count.
    method : {"mle", "mple"}, default "mle"
        Monte Carlo maximum likelihood, for at most 1,000 nodes, or maximum pseudolikelihood, for at
        most 5,000. Both simulate at the estimate, to test it for degeneracy.
    sweeps : int, optional
        The length of the likelihood's final run, from 1,000 to 500,000. Other runs are shorter.
        The default falls from 20,000 for small graphs to 1,000 for large ones.
    seed : int, optional
        The seed of the simulations. By default a random seed is drawn and recorded.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    Fit
        The estimates, their standard errors, and whether the fit is degenerate.

    Raises
    ------
    ValueError
        If an argument is invalid, or the estimate is infinite, as for a graph with no triangle.

    Examples
    --------
    >>> fit = fit_model("florentine", method="mple", seed=1)
    >>> round(fit.theta, 4), round(fit.alpha, 4), fit.degenerate
    (1.7009, 0.2208, False)
    """
    validate_choice("method", method, METHOD_TITLES)
    seed = resolve_seed(seed)
    adjacency, graph_attrs = convert_graph(graph)
    n = len(adjacency)
    if method == "mle":
        _validate_simulated_size(n, "method='mle'", " Use method='mple'.")
    if sweeps is None:
        sweeps = min(max(_DEFAULT_STEPS // math.comb(n, 2), _MIN_SWEEPS), _MAX_DEFAULT_SWEEPS)
    sweeps = validate_integer("sweeps", sweeps, _MIN_SWEEPS, _MAX_SWEEPS)
    sampler = Sampler(adjacency, seed, stop or Stop())
    _validate_counts(sampler)
    link_count, triangle_count = sampler.observed_counts.astype(int).tolist()
    attrs = {
        "model": "strauss",
        **graph_attrs,
        "n": n,
        "link_count": link_count,
        "triangle_count": triangle_count,
        "method": method,
        "sweeps": sweeps,
        "seed": seed,
    }

    sample = None
    if (parameters := pseudolikelihood.maximize_pseudolikelihood(sampler.pair_counts)) is not None:
        sample = sampler.sample_counts(parameters, likelihood.count_probe_sweeps(sampler, sweeps))
    estimator = "mple"
    if method == "mle":
        result = likelihood.maximize_likelihood(sampler, sample, sweeps)
        if isinstance(result, likelihood.Maximum):
            return _build_fit(adjacency, attrs | {"estimator": "mle"}, result)
        if sample is None:
            sample, estimator = result, "search"
    if sample is None:
        raise ValueError(
            "The number of common neighbors tells exactly which pairs of graph are linked, as in "
            "separate cliques, so the pseudolikelihood has no finite maximum. Try method='mle'."
        )
    covariance, monte_carlo_errors = np.full((2, 2), np.nan), np.full(2, np.nan)
    if method == "mple" and sample.resembles_observed:
        covariance = pseudolikelihood.estimate_covariance(adjacency, sample.parameters)
        monte_carlo_errors = np.zeros(2)
    maximum = likelihood.Maximum(sample.parameters, covariance, monte_carlo_errors, sample)
    return _build_fit(adjacency, attrs | {"estimator": estimator}, maximum)


def _validate_simulated_size(node_count: int, subject: str, advice: str) -> None:
    if node_count > MAX_SIMULATED_NODES:
        raise ValueError(
            f"{subject} takes a graph of at most {MAX_SIMULATED_NODES:,} nodes; "
            f"got {node_count:,}.{advice}"
        )


def _validate_counts(sampler: Sampler) -> None:
    link_count, triangle_count = sampler.observed_counts
    if link_count == 0:
        raise ValueError("graph has no link or positive tie, so θ̄ has no finite estimate.")
    if link_count == sampler.max_counts[0]:
        raise ValueError("graph links every pair of nodes, so θ̄ has no finite estimate.")
    if triangle_count == 0:
        raise ValueError(
            "graph has no triangle, so α has no finite estimate: the lower it is, the likelier "
            "the graph."
        )


def _build_fit(adjacency: Array, attrs: dict[str, Any], maximum: likelihood.Maximum) -> Fit:
    theta, alpha = maximum.parameters.tolist()
    theta_error, alpha_error = np.sqrt(maximum.covariance.diagonal()).tolist()
    sample = maximum.sample
    phases = verdicts.find_phases(Model(len(adjacency), theta=theta, sigma=0), alpha)
    is_degenerate = math.isnan(alpha_error) or sample.has_two_phases
    is_metastable = not is_degenerate and verdicts.has_unvisited_phase(phases, sample)
    if is_degenerate:
        verdict = verdicts.describe_degeneracy(phases, sample, attrs["method"], attrs["estimator"])
    else:
        verdict = verdicts.describe_stable_fit(
            phases, attrs["link_count"], is_metastable=is_metastable
        )
    estimate = {"theta": theta, "sigma": 0.0, "alpha": alpha}
    status = {"degenerate": is_degenerate, "metastable": is_metastable}
    return Fit(
        theta,
        alpha,
        theta_error,
        alpha_error,
        **status,
        verdict=verdict,
        attrs=attrs | estimate | status,
        adjacency=adjacency,
        _monte_carlo_errors=maximum.monte_carlo_errors,
        _interval_sweeps=BURN_IN_SWEEPS if is_degenerate else _count_interval_sweeps(sample),
    )


def _count_interval_sweeps(sample: Sample) -> int:
    """Return the sweeps after which a simulated graph is nearly independent of the last."""
    _, _, tau = compute_time_average(sample.counts[:, 0])
    return min(
        math.ceil(_INTERVAL_AUTOCORRELATION_TIMES * SWEEPS_PER_RECORD * tau), _MAX_INTERVAL_SWEEPS
    )
