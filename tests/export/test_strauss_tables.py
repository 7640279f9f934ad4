import math

import pandas as pd
import pytest

from explorer import export, strauss
from tests.export.test_latex import compile_document, needs_latex
from tests.support.strauss_results import (
    check_goodness,
    estimate_landscape,
    fit_graph,
    locate_transitions,
)

RESULTS = {
    "mean field": lambda: strauss.mean_field_free_energy(strauss.Model(12), 0.6),
    "landscape": lambda: estimate_landscape(range(14, 22)),
    "transition": lambda: strauss.locate_transition(strauss.Model(8), sweeps=100, seed=1),
    "transitions": locate_transitions,
    "fit": lambda: fit_graph("florentine"),
    "degenerate fit": lambda: fit_graph("karate"),
    "goodness": lambda: check_goodness("florentine"),
}


def format_latex(name):
    return export.to_bytes(RESULTS[name](), "tex").decode()


@pytest.mark.parametrize("suffix", export.TABLE_FORMATS)
@pytest.mark.parametrize("compute_result", RESULTS.values(), ids=RESULTS)
def test_save_round_trips_values_and_metadata(compute_result, suffix, tmp_path):
    result = compute_result()
    export.save(result, path := tmp_path / f"result.{suffix}")
    saved = pd.read_csv(path) if suffix == "csv" else pd.read_excel(path, engine="openpyxl")
    expected = getattr(result, "table", result)
    pd.testing.assert_frame_equal(saved[expected.columns], expected, check_dtype=False)
    metadata = {name: saved[f"meta_{name}"][0] for name in result.attrs}
    assert metadata == pytest.approx(result.attrs)


def test_latex_landscape_has_density_heading_and_dashes():
    source = format_latex("landscape")
    assert r"Links & $p$ & Free energy & SE \\" in source
    assert r"$14$ & $0.5000$ & -- & -- \\" in source
    assert "has not converged" in source
    assert "% seed: 3" in source


def test_latex_transition_keeps_five_digits_of_alpha():
    transition = RESULTS["transition"]()
    assert f"$8$ & $2$ & $1$ & $0$ & ${transition.alpha:.4f}$" in format_latex("transition")


def test_latex_fit_reports_degeneracy():
    source = format_latex("degenerate fit")
    assert r"$\bar\theta$ & $2.635$ & -- & -- & -- & -- \\" in source
    assert "The fit is degenerate" in source


def test_latex_goodness_names_infinite_distance():
    assert RESULTS["goodness"]().value.iloc[-1] == math.inf
    source = format_latex("goodness")
    assert "distance & no path & $15$" in source
    assert "degree & $3$ & $6$" in source


@pytest.mark.slow
@needs_latex
def test_latex_tables_and_methods_compile(tmp_path):
    paragraphs = [
        export.format_latex_methods(export.describe_methods(RESULTS[name]()))
        for name in ("transitions", "goodness")
    ]
    log = compile_document(tmp_path, "pdflatex", "\n\n".join(map(format_latex, RESULTS)))
    assert "Substituting" not in log
    assert "Substituting" not in compile_document(tmp_path, "pdflatex", "\n\n".join(paragraphs))
