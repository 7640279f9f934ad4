"""Seeds, and independent random streams under one seed."""

import secrets

import numpy as np

from explorer.core.validation import validate_integer


def resolve_seed(seed: int | None, name: str = "seed") -> int:
    """Validate `seed`, or for None draw one that is short enough to retype."""
    return secrets.randbelow(2**31) if seed is None else validate_integer(name, seed, 0)


def create_rng(seed: int, *key: int) -> np.random.Generator:
    """Create the generator for `key` under `seed`. Different keys give independent streams."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
