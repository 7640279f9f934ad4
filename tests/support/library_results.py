"""The numbers behind the dashboard's views, from the public API of any release.

As a script, it reads a JSON list of `[kind, *arguments]`, and prints the list of their results.
"""

import json
import sys

from explorer import signed, strauss

# The Strauss tab's defaults.
_MODEL_OPTIONS = {"theta": 2, "disorder_seed": 0}
_LOOP_OPTIONS = {"replicas": 4, "sweeps": 200, "burn_in": 100, "seed": 1}
_LOOP_POINT_COUNT = 51


def compute_table(dataset, seed):
    """Return each pattern's observed count, and its mean in the default null model."""
    result = signed.compare(signed.load(dataset), seed=seed, cache=False, progress=False)
    return {"counts": result.table[["observed", "mean"]].to_numpy(float).tolist()}


def compute_curve(sigma, node_count):
    """Return the points of the stable mean-field branches."""
    model = strauss.Model(node_count, sigma=sigma, **_MODEL_OPTIONS)
    curve = strauss.branches(model, alpha_max=float(strauss.alpha_range(model)[-1]))
    is_drawn = curve["stable"].to_numpy(bool, copy=True)
    is_drawn[-1] = True
    return {"series": [_get_series(curve[is_drawn])]}


def compute_loop(sigma, node_count):
    """Return the Metropolis points in each direction, and the median α of the jumps."""
    model = strauss.Model(node_count, sigma=sigma, **_MODEL_OPTIONS)
    alphas = strauss.alpha_range(model, points=_LOOP_POINT_COUNT)
    loop = strauss.sweep(model, alphas, **_LOOP_OPTIONS, progress=False)
    points = strauss.loop_summary(loop).query("branch != 'between'")
    return {
        "series": [_get_series(table) for _, table in points.groupby("direction")],
        "jumps": strauss.jumps(loop).groupby("direction")["alpha"].median().to_dict(),
    }


def _get_series(table):
    return table["alpha"].tolist(), table["q"].tolist()


if __name__ == "__main__":
    functions = {"table": compute_table, "curve": compute_curve, "loop": compute_loop}
    print(json.dumps([functions[kind](*arguments) for kind, *arguments in json.load(sys.stdin)]))
