import io
import math

import pandas as pd
import pytest

from explorer import export, figures, strauss
from explorer.cli import main
from explorer.cli.strauss_free_energy import describe_transition


def run_command(capsys, arguments, expected):
    """Assert that the command prints the table `expected`, and return its standard error."""
    assert main(["strauss", *arguments.split()]) == 0
    out, err = capsys.readouterr()
    assert out == export.to_bytes(expected, "csv").decode()
    return err


def test_landscape_prints_estimate_with_its_settings(capsys):
    model = strauss.Model(8, theta=1.5, sigma=0.5, disorder_seed=2)
    expected = strauss.estimate_free_energy(model, 0.7, runs=4, sweeps=100, seed=3)
    arguments = "--n 8 landscape --theta 1.5 --sigma 0.5 --disorder-seed 2 --alpha 0.7 --runs 4"
    assert "converged" not in run_command(capsys, f"{arguments} --sweeps 100 --seed 3", expected)


def test_landscape_prints_mean_field_of_large_model(capsys):
    expected = strauss.mean_field_free_energy(strauss.Model(200), 0.03)
    run_command(capsys, "landscape --mean-field --n 200 --alpha 0.03", expected)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_landscape_reports_unconverged_rows_once(capsys):
    arguments = "strauss landscape --theta 3 --sigma 0 --alpha 0.14 --sweeps 1"
    assert main(arguments.split()) == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out)).free_energy.isna().any()
    assert err.count("has not converged") == 1
    assert "Try more than --sweeps 1." in err


def test_transition_prints_each_combination(capsys):
    models = [strauss.Model(n, sigma=sigma) for sigma in (0, 1) for n in (8, 10)]
    expected = strauss.locate_transitions(models, sweeps=100, seed=1)
    err = run_command(capsys, "transition --n 8,10 --sigma 0,1 --sweeps 100", expected)
    assert f"N = 10, sigma = 1: the transition is at alpha = {expected.alpha[3]:.5g}" in err


@pytest.mark.parametrize(
    ("status", "alpha", "expected"),
    [
        ("one phase", math.nan, "there is no transition"),
        ("not converged", math.nan, "the transition has not converged"),
        ("not converged", 0.5, "alpha = 0.5 (SE 0.01). Its barrier has not converged"),
    ],
)
def test_describe_transition_explains_missing_values(status, alpha, expected):
    row = {"status": status, "alpha": alpha, "alpha_error": 0.01, "barrier": math.nan}
    assert expected in describe_transition(row)


@pytest.mark.slow
def test_figure_suffix_saves_figure(tmp_path):
    model, path = strauss.Model(8), tmp_path / "figure.png"
    curve = strauss.mean_field_free_energy(model, 1)
    simulated = strauss.estimate_free_energy(model, 1, sweeps=50, seed=1)
    for arguments, expected in [
        ("landscape --alpha 1 --sweeps 50", figures.landscape_figure(curve, simulated)),
        ("landscape --alpha 1 --mean-field", figures.landscape_figure(curve)),
        (
            "transition --sweeps 50",
            figures.scaling_figure(strauss.locate_transitions([model], sweeps=50, seed=1)),
        ),
    ]:
        assert main(["strauss", *arguments.split(), "--n", "8", "-o", str(path)]) == 0
        assert path.read_bytes() == export.to_bytes(expected, "png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("landscape", "one value of --alpha; got none"),
        ("landscape --alpha 0.1 0.2", "one value of --alpha"),
        ("landscape --alpha 0.1 --replicas 4 --no-cache", "--replicas, --no-cache cannot"),
        ("landscape --alpha 0.1 --mean-field --seed 1", "--seed cannot be used with --mean-field"),
        ("landscape --alpha 0.1 --n 101", "pass --mean-field"),
        ("landscape --alpha 0.1 --sigma 0,1", "--sigma takes several values only"),
        ("landscape --alpha 0.1 --runs 5", "runs must be even"),
        ("transition --alpha 0.1 --burn-in 0", "--burn-in, --alpha cannot be used with transition"),
        ("transition --n 10,101", "--n must be at most 100"),
        ("transition --output table.docx", "--output must end"),
        ("--runs 8", "--runs cannot be used with sweep"),
        ("phase --n 10,20", "--n takes several values only"),
    ],
)
def test_strauss_rejects_inapplicable_flags(capsys, arguments, cause):
    assert main(["strauss", *arguments.split()]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.parametrize("text", ["", "10,", "10,x", "1.5"])
def test_strauss_rejects_malformed_list(capsys, text):
    with pytest.raises(SystemExit, match="2"):
        main(["strauss", "transition", "--n", text])
    assert "--n: expected int values" in capsys.readouterr().err
