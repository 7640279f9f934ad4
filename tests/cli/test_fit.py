import io

import networkx as nx
import pandas as pd
import pytest

from explorer import export, figures, signed, strauss
from explorer.cli import main


def run_fit(capsys, *arguments):
    assert main(["fit", *map(str, arguments)]) == 0
    out, err = capsys.readouterr()
    return pd.read_csv(io.StringIO(out)), err


def test_fit_prints_estimates_and_verdict(capsys):
    table, err = run_fit(capsys, "florentine", "--sweeps", 2000, "--seed", 3)
    expected = strauss.fit_model("florentine", sweeps=2000, seed=3)
    pd.testing.assert_frame_equal(table[expected.table.columns], expected.table)
    assert table.meta_seed.tolist() == [3, 3]
    assert expected.verdict in err


def test_fit_reports_degeneracy(capsys):
    table, err = run_fit(capsys, "karate")
    assert table.error.isna().all()
    assert table.meta_degenerate.all()
    assert "The fit is degenerate" in err


def test_fit_prints_goodness_table(capsys):
    table, err = run_fit(capsys, "florentine", "--method", "mple", "--goodness", "--samples", 40)
    fit = strauss.fit_model("florentine", method="mple", seed=1)
    expected = fit.check_goodness(samples=40, seed=1)
    pd.testing.assert_frame_equal(table[expected.columns], expected)
    assert table.meta_goodness_seed[0] == 1
    assert fit.verdict in err


def test_fit_uses_positive_ties_of_dataset(capsys):
    table, _ = run_fit(capsys, "sb-reference", "--method", "mple", "--sweeps", 1000)
    net = signed.load("sb-reference")
    assert table.meta_link_count[0] == net.n_positive
    assert table.meta_negative_ties[0] == net.n_negative


@pytest.mark.parametrize(
    ("header", "suffix", "extra_row", "flags"),
    [
        ("source,target", "", "", []),
        ("who,whom,tie", ",ally", "Medici,Strozzi,rival\n", ["--signs", "ally=1,rival=-1"]),
        ("who,whom,rating", ",5", "Medici,Strozzi,1\n", ["--midpoint", "3"]),
    ],
)
def test_fit_reads_file_with_reader_flags(tmp_path, capsys, header, suffix, extra_row, flags):
    graph, path = nx.florentine_families_graph(), tmp_path / "ties.csv"
    rows = "".join(f"{source},{target}{suffix}\n" for source, target in graph.edges)
    path.write_text(f"{header}\n{rows}{extra_row}")
    table, _ = run_fit(capsys, path, "--method", "mple", *flags)
    expected = strauss.fit_model(graph, method="mple", seed=1)
    assert table.estimate.tolist() == pytest.approx([expected.theta, expected.alpha])


@pytest.mark.slow
def test_fit_output_format_follows_suffix(tmp_path):
    fit = strauss.fit_model("karate", seed=1)
    for flags, name, expected in [
        ([], "fit.tex", fit),
        ([], "fit.png", figures.fit_figure(fit)),
        (["--goodness"], "goodness.png", figures.goodness_figure(fit.check_goodness(seed=1))),
    ]:
        assert main(["fit", "karate", *flags, "--output", str(path := tmp_path / name)]) == 0
        assert path.read_bytes() == export.to_bytes(expected, path.suffix[1:])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.csv", "florentine, karate, "),
        ("karate --samples 50", "--samples cannot be used without --goodness"),
        ("karate --goodness --samples 5", "samples must be"),
        ("karate --threshold 2", "--threshold cannot be used with karate"),
        ("toy --sheet 2", "takes no file options"),
        ("toy --directed", "the model is undirected"),
        ("karate --output fit.docx", "--output must end"),
        ("cliques.csv --output cliques.csv", "is the input file"),
        ("cliques.csv --method mple", "Try --method mle."),
    ],
)
def test_fit_rejects_invalid_input(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cliques.csv").write_text("source,target\na,b\nb,c\na,c\nd,e\ne,f\nd,f\n")
    assert main(["fit", *arguments.split()]) == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err.splitlines()[-1]
