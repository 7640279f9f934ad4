"""`triad-explorer balance` on directed networks, node tables and raw variables."""

import io
import shlex

import pandas as pd
import pytest

from explorer import export, signed
from explorer.cli import main
from tests.support.observations import SURVEY


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SURVEY.to_csv("survey.csv")


def run_balance(capsys, arguments, expected_status=0):
    status = main(["balance", "--samples=100", "--no-cache", *shlex.split(arguments)])
    output, messages = capsys.readouterr()
    assert status == expected_status, messages
    return output, messages


def assert_prints_table(output, result):
    actual = pd.read_csv(io.StringIO(output))
    for column in "observed", "mean":
        assert actual[column].tolist() == pytest.approx(result.table[column].tolist())


@pytest.mark.slow
@pytest.mark.parametrize("source", ["factions", "arcs.csv", "arcs.graphml"])
def test_directed_prints_the_table_and_the_theory(capsys, source):
    net = signed.load("factions", directed=True)
    for format in export.NETWORK_FORMATS:
        export.save(net, f"arcs.{format}")
    output, messages = run_balance(capsys, f"{source} --directed --counting motif")
    assert_prints_table(output, signed.compare(net, samples=100, seed=1, counting="motif"))
    assert "favours balance over status" in messages


def test_ignored_direction_names_the_flag(capsys):
    export.save(signed.load("toy-directed", directed=True), "arcs.csv")
    _, messages = run_balance(capsys, "arcs.csv --families triangle")
    assert "Direction was ignored. To use it, pass --directed." in messages


def test_nodes_adds_isolated_nodes(capsys):
    export.save(signed.toy(), "ties.csv")
    pd.DataFrame({"id": [0, 1, "alone"], "team": list("aab")}).to_csv("people.csv", index=False)
    _, messages = run_balance(capsys, "ties.csv --nodes people.csv --families triangle")
    assert "13 nodes" in messages


def test_observations_are_tested_by_permutation(capsys):
    arguments = "survey.csv --observations --threshold 0.1 --method spearman"
    output, messages = run_balance(capsys, arguments)
    net = signed.from_observations(SURVEY, threshold=0.1, method="spearman")
    assert_prints_table(output, signed.compare(net, "permutation", samples=100, seed=1))
    assert "from 12 observations. Not used as variables: '1' (no name)." in messages


@pytest.mark.parametrize(("data", "status"), [(SURVEY, 0), (SURVEY.abs(), 1)])
def test_raw_variables_that_are_read_as_edges_name_the_flag(capsys, data, status):
    data.to_csv("survey.csv")
    assert "variables, pass --observations." in run_balance(capsys, "survey.csv", status)[1]


@pytest.mark.parametrize("ratings", [[2, 1] * 6, [9, 10, 3] * 4])
def test_question_gives_the_flag_that_answers_it(capsys, ratings):
    SURVEY.assign(**{"q1, revised": [1, 2, 3, 9] * 3, "rating": ratings}).to_csv("survey.csv")
    _, messages = run_balance(capsys, "survey.csv --observations", 1)
    flag = messages.partition(" Pass ")[2].partition(", or --missing= ")[0]
    output, _ = run_balance(capsys, f"survey.csv --observations {flag}")
    assert set(pd.read_csv(io.StringIO(output))["meta_missing_values"]) == {3}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("absent.csv --directed --null rewire", "rewire does not apply with --directed. Use one"),
        ("absent.csv --null stp-in-out", "does not apply without --directed"),
        ("absent.csv --null permutation", "does not apply without --observations"),
        ("absent.csv --directed --null x", "one of sign-shuffle, stp-in-out, stp, stp-exact;"),
        ("absent.csv --directed --families triangle", "030T"),
        ("toy --directed", "needs one of the datasets"),
        ("toy --observations", "needs a file of raw variables"),
        ("survey.csv --observations --directed", "--directed cannot be used with --observations"),
        ("survey.csv --method spearman", "--method cannot be used without --observations"),
    ],
)
def test_flags_that_do_not_apply_are_refused(capsys, arguments, expected):
    assert expected in run_balance(capsys, arguments, 1)[1]


def test_unsigned_reads_a_file_without_signs(capsys, tmp_path):
    (tmp_path / "ties.csv").write_text("from,to\na,b\nb,c\na,c\nc,d\n")
    _, messages = run_balance(capsys, "ties.csv", expected_status=1)
    assert "--unsigned" in messages
    output, _ = run_balance(capsys, "ties.csv --unsigned")
    expected = signed.compare(signed.read("ties.csv", unsigned=True), samples=100, seed=1)
    assert_prints_table(output, expected)
