"""Estimating θ̄ and α from an observed graph, with σ held at 0."""
