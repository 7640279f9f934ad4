"""Small, seeded results of the free energy and of fitting, for tests of figures and exports."""

from functools import cache

import numpy as np

from explorer import strauss


@cache
def fit_graph(name, method="mle"):
    return strauss.fit_model(name, method=method, sweeps=2000, seed=1)


def check_goodness(name):
    return fit_graph(name).check_goodness(samples=40, seed=2)


def estimate_landscape(missing_rows=()):
    """Return a landscape of 29 rows, of which `missing_rows` have not converged."""
    table = strauss.estimate_free_energy(strauss.Model(8), 1.0, sweeps=100, seed=3)
    table.loc[list(missing_rows), ["free_energy", "error"]] = np.nan
    table.attrs["converged"] = not missing_rows
    return table


def locate_transitions():
    """Return four converged rows, and a last row that has one phase."""
    models = [strauss.Model(n, theta=3, sigma=sigma) for n in (10, 8) for sigma in (0, 1)]
    return strauss.locate_transitions(
        [*models, strauss.Model(8, theta=0, sigma=0)], sweeps=100, seed=4
    )
