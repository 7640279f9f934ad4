"""Monte Carlo maximum likelihood (Geyer and Thompson 1992).

At the maximum, the model's mean link and triangle counts equal the observed ones. Short runs take
Newton steps towards it, and halve a step that lowers the likelihood or after which the chain leaves
the observed density. A long run near the maximum is then reweighted to it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import logit, softmax

from explorer.core.array_types import Array
from explorer.core.autocorrelation import compute_time_average
from explorer.strauss.fitting.sampling import Sample, Sampler

_SIGNS = np.array([-1, 1])  # θ̄ is minus the coefficient of the link count
_PROBE_FRACTION = 1 / 20
_MIN_PROBE_SWEEPS = 100
_MIN_PROBE_STEPS = 200_000  # a tiny graph needs many sweeps, as it moves between both phases
_MAX_RUNS = 40
_MAX_FAILURES = 6
_MAX_ALPHA_STEP = 1.0  # halved after each failure
# Distances from the observed counts to a sample's mean, in its standard deviations.
_MAX_PROBE_DISTANCE = 1.0
_MAX_FINAL_DISTANCE = 0.5
_MAX_RELATIVE_ERROR = 0.1  # the Monte Carlo error, as a fraction of the standard error
_MAX_LENGTH_FACTOR = 16
_MIN_VARIANCE = 1e-4  # of any combination of the counts; less means an infinite estimate
_MAX_NEWTON_ITERATIONS = 12
_NEWTON_TOLERANCE = 1e-6  # in standard deviations


class Maximum(NamedTuple):
    """The estimate of (θ̄, α), its errors, and the run that gave it."""

    parameters: Array
    covariance: Array
    monte_carlo_errors: Array
    sample: Sample


def count_probe_sweeps(sampler: Sampler, sweeps: int) -> int:
    """Return the length of a short run, given that of the final one."""
    min_sweeps = max(_MIN_PROBE_SWEEPS, _MIN_PROBE_STEPS / sampler.max_counts[0])
    return int(min(max(_PROBE_FRACTION * sweeps, min_sweeps), sweeps))


def maximize_likelihood(
    sampler: Sampler, first_sample: Sample | None, sweeps: int
) -> Maximum | Sample:
    """Return the maximum or, if the chains do not stay near the observed counts, the last run.

    The search starts from `first_sample` if it kept the observed density. That run may be deep in
    one phase, where Newton steps are unreliable, so a search that fails is repeated from α = 0.
    """
    if first_sample and first_sample.keeps_density:
        result = _search_maximum(sampler, first_sample, sweeps)
        if isinstance(result, Maximum) or _is_near_maximum(result):
            return result
    independent_links = np.array([-logit(sampler.observed_counts[0] / sampler.max_counts[0]), 0])
    sample = sampler.sample_counts(independent_links, count_probe_sweeps(sampler, sweeps))
    return _search_maximum(sampler, sample, sweeps)


def _search_maximum(sampler: Sampler, sample: Sample, sweeps: int) -> Maximum | Sample:
    """Take Newton steps with backtracking from `sample`. Return the maximum or the last run."""
    probe_sweeps = count_probe_sweeps(sampler, sweeps)
    accepted = sample
    failure_count = 0
    length_factor = 1
    is_final = False
    for _ in range(_MAX_RUNS):
        if not _is_acceptable(sample, accepted):
            failure_count += 1
            if failure_count == _MAX_FAILURES:
                break
            parameters, is_final = (accepted.parameters + sample.parameters) / 2, False
        else:
            accepted = sample
            step, distance = _compute_step(sample)
            if is_final and distance < _MAX_FINAL_DISTANCE:
                maximum = _reweight_sample(sample)
                if maximum and _is_precise(maximum):
                    return maximum
                if length_factor == _MAX_LENGTH_FACTOR:
                    break
                length_factor *= 4
            step /= max(1, abs(step[1]) * 2**failure_count / _MAX_ALPHA_STEP)
            parameters, is_final = sample.parameters + step, distance < _MAX_PROBE_DISTANCE
        sample = sampler.sample_counts(
            parameters, length_factor * sweeps if is_final else probe_sweeps
        )
    return sample


def _is_near_maximum(sample: Sample) -> bool:
    return sample.keeps_density and _compute_step(sample)[1] < _MAX_FINAL_DISTANCE


def _is_acceptable(sample: Sample, previous: Sample) -> bool:
    """Return whether the step from `previous` kept the density and did not lower the likelihood."""
    if not sample.keeps_density:
        return False
    # The gradient of the log likelihood is observed less mean counts; use the trapezoid rule.
    gradient = _SIGNS * (sample.observed_counts - (sample.mean_counts + previous.mean_counts) / 2)
    gain = gradient @ (sample.parameters - previous.parameters)
    return bool(gain >= 0) or _is_near_maximum(sample)  # there the gain is mostly noise


def _compute_step(sample: Sample) -> tuple[Array, float]:
    """Return a damped Newton step, and the Mahalanobis distance of the observed counts."""
    resolution = 1 / len(sample.counts)  # keeps a count that never changed from being singular
    means = sample.mean_counts
    precision = np.linalg.inv(np.cov(sample.counts.T, ddof=0) + resolution * np.eye(2))
    differences = sample.observed_counts - means
    distance = math.sqrt(differences @ precision @ differences)
    step = _SIGNS * (precision @ differences)
    # The triangle count grows at least exponentially with α. Damping only its own difference would
    # rotate the step, which could then lower the likelihood.
    if (relative_growth := differences[1] / (means[1] + resolution)) > 0:
        step *= math.log1p(relative_growth) / relative_growth
    return step, distance


def _reweight_sample(sample: Sample) -> Maximum | None:
    """Maximize the sample's likelihood ratio. Return None if it has no maximum."""
    differences = np.ascontiguousarray((sample.counts - sample.observed_counts).T)
    change = np.zeros(2)
    initial_weights = sample.weights
    for _ in range(_MAX_NEWTON_ITERATIONS):
        weights = initial_weights * softmax(change @ differences)
        weights /= weights.sum()
        weighted = differences * weights
        means = weighted.sum(axis=1)
        information = weighted @ differences.T - np.outer(means, means)
        if not np.linalg.eigvalsh(information)[0] > _MIN_VARIANCE:
            break
        covariance = np.linalg.inv(information)
        if means @ covariance @ means < _NEWTON_TOLERANCE**2:
            # Each record's influence on the estimate, whose mean has the estimate's error.
            influences = covariance @ weighted * len(weights)
            _, errors, _ = compute_time_average(sample.subtract_scores(influences))
            parameters = sample.parameters + _SIGNS * change
            return Maximum(parameters, covariance * np.outer(_SIGNS, _SIGNS), errors, sample)
        change -= covariance @ means
    return None


def _is_precise(maximum: Maximum) -> bool:
    standard_errors = np.sqrt(maximum.covariance.diagonal())
    return bool((maximum.monte_carlo_errors < _MAX_RELATIVE_ERROR * standard_errors).all())
