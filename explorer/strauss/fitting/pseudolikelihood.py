"""Maximum pseudolikelihood: a logistic regression of each pair's link on its common neighbors."""

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import expit

from explorer.core.array_types import Array


def maximize_pseudolikelihood(pair_counts: Array) -> Array | None:
    """Return (θ̄, α) for the table of `Chain.tabulate_pairs`, or None if it has no maximum."""
    unlinked, linked = (np.flatnonzero(counts) for counts in pair_counts)
    if unlinked[-1] <= linked[0] or linked[-1] <= unlinked[0]:  # a threshold separates the two
        return None
    common_counts = np.union1d(unlinked, linked)
    # Standardizing the covariate keeps the problem well conditioned for a dense graph.
    totals = pair_counts[:, common_counts].sum(axis=0) / pair_counts.sum()
    link_shares = pair_counts[1, common_counts] / pair_counts.sum()
    center = totals @ common_counts
    scale = np.sqrt(totals @ (common_counts - center) ** 2)
    design = np.column_stack([np.ones(len(totals)), (common_counts - center) / scale])

    def compute_loss(coefficients: Array) -> tuple[float, Array]:
        logits = design @ coefficients
        loss = totals @ np.logaddexp(0, logits) - link_shares @ logits
        return float(loss), (totals * expit(logits) - link_shares) @ design

    def compute_hessian(coefficients: Array) -> Array:
        logits = design @ coefficients
        return np.asarray(design.T * (totals * expit(logits) * expit(-logits)) @ design)

    intercept, slope = optimize.minimize(
        compute_loss,
        np.zeros(2),
        jac=True,
        hess=compute_hessian,
        method="trust-exact",
        options={"gtol": 1e-12},
    ).x
    return np.array([slope * center / scale - intercept, slope / scale])


def estimate_covariance(adjacency: Array, parameters: Array) -> Array:
    """Return the sandwich estimate of the covariance of (θ̄, α).

    The regression's own covariance assumes independent pairs, and so counts a triangle three times.
    The scores of two pairs are correlated only if a third link would close their triangle.
    """
    links = sparse.csr_array(adjacency, dtype=float)
    common_counts = links @ adjacency
    p = expit(parameters[1] * common_counts - parameters[0])
    np.fill_diagonal(p, 0)
    covariates = (-1.0, common_counts)
    scores = [covariate * (adjacency - p) for covariate in covariates]
    # A sum over a whole matrix has each pair twice.
    information = np.array(
        [[(a * b * p * (1 - p)).sum() / 2 for a in covariates] for b in covariates]
    )
    correlation = np.array([[np.vdot(a, b) for a in scores] for b in (links @ s for s in scores)])
    # The correlation is noisy in a small graph, and must not make a variance less than the
    # regression's own.
    values, vectors = linalg.eigh(correlation, information)
    return np.asarray(vectors * (1 + np.maximum(values, 0)) @ vectors.T)
