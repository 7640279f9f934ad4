"""What a fit means, in plain words."""

from typing import NamedTuple

import numpy as np

from explorer.strauss.fitting.sampling import Sample
from explorer.strauss.model import Model
from explorer.strauss.theory.landscape import find_wells, mean_field_free_energy

# A phase with at least this probability would change the mean counts noticeably.
_MIN_PHASE_PROBABILITY = 1e-3
_MIN_BARRIER_FRACTION = 0.1  # of the barrier's height; a graph below it is still in its well


class Phases(NamedTuple):
    """The mean field's link counts at its two wells and at the top between them."""

    sparse: int
    top: int
    dense: int
    dense_probability: float
    barrier_links: range  # the link counts that lie clearly above both wells


def find_phases(model: Model, alpha: float) -> Phases | None:
    """Return the mean field's two phases, or None if it has one."""
    curve = mean_field_free_energy(model, alpha)
    link_counts, free_energy = curve.link_count.to_numpy(), curve.free_energy.to_numpy()
    if alpha <= 0 or (wells := find_wells(free_energy)) is None:
        return None
    probabilities = np.exp(-free_energy) * np.gradient(link_counts)
    sparse, top, dense = link_counts[list(wells)].tolist()
    between = slice(wells.sparse, wells.dense + 1)
    heights = free_energy[between] - free_energy[[wells.sparse, wells.dense]].max()
    raised = link_counts[between][heights > max(_MIN_BARRIER_FRACTION * heights.max(), 1)]
    barrier_links = range(raised[0], raised[-1] + 1) if len(raised) else range(0)
    return Phases(sparse, top, dense, float(probabilities[wells.top :].sum()), barrier_links)


def has_unvisited_phase(phases: Phases | None, sample: Sample) -> bool:
    """Return whether a phase that matters in equilibrium lies beyond every graph of `sample`."""
    if phases is None:
        return False
    link_counts = sample.counts[:, 0]
    if link_counts.max() < (phases.top + phases.dense) / 2:
        return phases.dense_probability > _MIN_PHASE_PROBABILITY
    if link_counts.min() > (phases.top + phases.sparse) / 2:
        return 1 - phases.dense_probability > _MIN_PHASE_PROBABILITY
    return False


def describe_degeneracy(phases: Phases | None, sample: Sample, method: str, estimator: str) -> str:
    """Return the verdict on a degenerate fit. `sample` was simulated at the reported estimate."""
    link_count, triangle_count = sample.observed_counts.astype(int).tolist()
    if estimator != method:
        origin = "the pseudolikelihood's" if estimator == "mple" else "the last that was tried"
        opening = (
            "The fit is degenerate: no θ̄ and α were found that make graphs like this one. The "
            f"estimate shown is {origin}, with no standard errors."
        )
    elif sample.resembles_observed:
        return (
            "The fit is degenerate: at the estimate, the model alternates between sparse and dense "
            f"graphs, and matches this one's {link_count:,} links only on average."
        )
    else:
        opening = (
            "The fit is degenerate: the pseudolikelihood's estimate does not make graphs like this "
            "one, so it has no standard errors. Maximum likelihood may do better."
        )
    if phases and link_count in phases.barrier_links:
        return (
            f"{opening} At the estimate the model has a sparse phase of about {phases.sparse:,} "
            f"links and a dense one of about {phases.dense:,}. This graph has {link_count:,}: it "
            "sits on the barrier between the two."
        )
    if sample.resembles_observed and sample.parameters[1] < 0:
        return (
            f"{opening} The graph has about the fewest triangles that its links allow, so every "
            "lower α makes it likelier."
        )
    last_links, last_triangles = sample.counts[-1].astype(int).tolist()
    return (
        f"{opening} This graph has {link_count:,} links and {triangle_count:,} triangles, and a "
        f"simulation from it went on to {last_links:,} and {last_triangles:,}."
    )


def describe_stable_fit(phases: Phases | None, link_count: int, *, is_metastable: bool) -> str:
    """Return the verdict on a fit that is not degenerate."""
    verdict = (
        "The fit is not degenerate: graphs simulated at the estimate have about as many links and "
        "triangles as this one."
    )
    if not (phases and is_metastable):
        return verdict
    own, other, other_count = ("sparse", "dense", phases.dense)
    if link_count > phases.top:
        own, other, other_count = ("dense", "sparse", phases.sparse)
    return (
        f"{verdict} The estimate describes the {own} phase only, which is metastable: the model "
        f"also has a {other} phase of about {other_count:,} links, which the simulation never "
        "reached."
    )
