import io

import numpy as np
import pandas as pd
import pytest

from explorer import signed
from explorer.core.memory import Memory
from explorer.panels import DataPanel
from explorer.panels.components import dataset_store
from explorer.panels.data.upload import reading
from explorer.panels.data.upload.collection import MAX_PENDING_UPLOADS
from explorer.panels.data.upload.file_input import MAX_UPLOAD_BYTES
from explorer.panels.framework import widgets
from tests.panels.upload_actions import (
    click_button,
    get_text,
    parse_view,
    select_sign,
    set_advanced_field,
    submit_midpoint,
    upload_file,
)
from tests.support.panel_exports import run_generated_code, save_download
from tests.support.sample_files import EDGES, NET, build_workbook, format_edge_list
from tests.support.waiting import wait_for_panel

TWO_COMPONENTS = format_edge_list() + "x,y,1\n"
WORDS = format_edge_list(plus="ally", minus="rival")
RATINGS = "from,to,rating\na,b,5\nb,c,1\na,c,2\nc,d,4\na,d,3\n"


@pytest.fixture
def panel():
    panel = wait_for_panel(DataPanel(dataset="toy"))
    yield panel
    panel.close()


@pytest.fixture
def form(panel):
    return panel.upload


def get_load_code(panel):
    return panel.dataset_store.get_load_code(panel.settings["dataset"])


def select_word_signs(panel):
    select_sign(panel, "ally", "Positive")
    select_sign(panel, "rival", "Negative")


def set_largest_component(panel, is_checked):
    panel.upload.largest_component.value = is_checked
    wait_for_panel(panel)


def test_upload_is_selected_and_omitted_from_links(panel, form):
    upload_file(panel, TWO_COMPONENTS + "x,x,1\n")
    assert (panel.network.n_nodes, panel.encode_settings()) == (6, {})
    assert "Self-loops dropped: 1" in panel.summary_view.value
    assert "Rows of data: 6." in form.preview_view.value
    set_largest_component(panel, True)
    assert panel.network == panel.dataset_store.user_network == NET


def test_largest_component_applies_to_next_upload_if_none_is_selected(panel):
    set_largest_component(panel, True)
    upload_file(panel, TWO_COMPONENTS)
    assert panel.network == NET
    upload_file(panel, TWO_COMPONENTS, name="second.csv")
    assert (panel.network.n_nodes, panel.upload.largest_component.value) == (6, False)


def test_questions_follow_each_other_and_code_repeats_answers(panel, form, tmp_path, monkeypatch):
    rows = [[u, v, "ally" if sign > 0 else "rival", "pq"[sign > 0]] for u, v, sign in EDGES]
    content = build_workbook(Old=EDGES[:2], New=[["from", "to", "stance", "mood"], *rows])
    upload_file(panel, content, name="it's.xlsx")
    assert "Which of the sheets" in form.status_view.value
    assert not parse_view(form.status_view).select("[role=alert], .te-error")
    click_button(panel, form.status_view, "New")
    assert "Which of the columns" in form.status_view.value
    click_button(panel, form.status_view, "stance")
    select_sign(panel, "ally", "Positive")
    assert panel.dataset_store.user_network is None
    select_sign(panel, "rival", "Negative")
    assert panel.network == NET
    assert "Sheet: New× Sign column: stance×" in get_text(form.answers_view)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.xlsx").write_bytes(content)
    namespace = run_generated_code(panel)
    pd.testing.assert_series_equal(namespace["summary"], panel.list_downloads()[0].create_result())
    assert namespace["net"].attrs == panel.network.attrs

    click_button(panel, form.answers_view, "Drop", group="rival")
    assert (panel.network.n_positive, panel.network.n_negative) == (2, 0)
    click_button(panel, form.preview_view, "Use column mood as the sign")
    assert "rival" not in form.answers_view.value
    click_button(panel, form.answers_view, "Clear all")
    assert "Which of the sheets" in form.status_view.value

    upload_file(panel, format_edge_list(minus="1"))  # another file's options must not apply
    assert get_load_code(panel) == "signed.read('edges.csv')"


def test_midpoint_answers_ratings_and_replaces_partial_codes(panel):
    upload_file(panel, RATINGS)
    select_sign(panel, "1", "Positive")
    submit_midpoint(panel)
    assert panel.network == NET
    assert get_load_code(panel) == "signed.read('edges.csv', midpoint=3)"


def test_midpoint_question_takes_any_number(panel, form):
    upload_file(panel, "".join(f"hub,n{number},{number + 10}\n" for number in range(21)))
    assert "Every edge is positive 20 is neutral" in get_text(form.status_view)
    submit_midpoint(panel, 12.5)
    assert (panel.network.n_negative, panel.network.n_positive) == (3, 18)


@pytest.mark.parametrize(
    ("content", "choice", "keyword", "edge_count"),
    [
        ("from,to,sign,year\na,b,1,2001\na,b,-1,2002\nb,c,1,2001\n", "Use its latest sign",
         "conflicts='latest'", 2),
        ("2 3 4\n1 1 1\n1 2 -1\n2 1 -1\n2 3 1\n", "Two different sets of nodes",
         "two_mode=True", 4),
        ("who,whom,how\nWho,Whom,How\n" + format_edge_list(), "Line 2 is the header",
         "header=2", 4),
        ("x,y,7\n" + format_edge_list(), "There is no header", "header=False", 5),
    ],
)  # fmt: skip
def test_choice_answers_question(panel, form, content, choice, keyword, edge_count):
    upload_file(panel, content)
    click_button(panel, form.status_view, choice)
    assert panel.network.n_edges == edge_count
    assert get_load_code(panel) == f"signed.read('edges.csv', {keyword})"


@pytest.mark.parametrize("save_array", [np.save, np.savez])
@pytest.mark.parametrize(
    ("choice", "keyword", "expected_edges"),
    [
        ("Each row is an edge", "sign='sign'", [["1", "2", -1], ["1", "3", 1], ["2", "3", 1]]),
        ("It is a matrix", "two_mode=False", [["1", "2", 1], ["2", "3", 1]]),
    ],
)
def test_ambiguous_array_offers_both_layouts(panel, save_array, choice, keyword, expected_edges):
    file = io.BytesIO()
    save_array(file, np.array([[1, 2, -1], [2, 3, 1], [3, 1, 1]]))
    upload_file(panel, file.getvalue(), "array")
    assert "two_mode" not in get_text(panel.upload.status_view)
    assert "Row 1 1 2 -1 Row 2 2 3 1 Row 3 3 1 1" in get_text(panel.upload.preview_view)
    click_button(panel, panel.upload.status_view, choice)
    assert panel.network.edges().to_numpy().tolist() == expected_edges
    assert get_load_code(panel) == f"signed.read('array', {keyword})"


def test_sheet_question_previews_each_sheet_until_one_is_selected(panel, form):
    sheets = {f"Week{index}": [[f"<i>{index}", "b", -1], *EDGES] for index in range(7)}
    upload_file(panel, build_workbook(**sheets), "book.xlsx")
    tables = parse_view(form.preview_view)("table")
    assert [(table.caption.text, table.td.text, len(table("tr"))) for table in tables] == [
        (f"Week{index}", f"<i>{index}", 4) for index in range(6)
    ]
    assert "First rows of 6 of the 7 sheets." in get_text(form.preview_view)
    click_button(panel, form.status_view, "Week6")
    assert "No header 1 <i>6 b -1" in get_text(form.preview_view)


def test_error_names_form_field_and_node_file(panel, form):
    upload_file(panel, "from,to,sign\n" + format_edge_list())
    set_advanced_field(panel, "Weight column", "from")
    assert parse_view(form.status_view).find(role="alert").text.startswith("Weight column must be")
    click_button(panel, form.status_view, "Go back to it")
    upload_file(panel, b"\0\1\2", "people.csv", file_input=form.node_file_input)
    message = parse_view(form.status_view).find(role="alert").text
    assert message.startswith("Node attributes (people.csv) cannot be read.")


def test_header_answer_is_kept_if_corrected_file_renames_column(panel, form):
    upload_file(panel, "from,to,sgin\n" + format_edge_list())
    click_button(panel, form.preview_view, "Use line 1 as the header")
    upload_file(panel, "from,to,sign\n" + format_edge_list())
    assert "Cleared" not in get_text(form.status_view)
    assert (panel.network, get_load_code(panel)) == (NET, "signed.read('edges.csv', header=1)")


def test_answered_codes_keep_question_order(panel, form):
    upload_file(panel, RATINGS)
    for code in "51423":
        select_sign(panel, code, "Positive" if code > "3" else "Negative")
    click_button(panel, form.answers_view, "Drop", group="3")
    assert [item.text for item in parse_view(form.answers_view).select(".te-codes b")] == [*"12345"]
    assert panel.network == NET


def test_status_reports_what_cleaning_dropped(panel, form):
    upload_file(panel, "a,b,-1\nb,b,1\n")
    expected = "edges.csv Read 2 nodes and 1 edge. Self-loops dropped: 1."
    assert get_text(form.status_view) == expected
    upload_file(panel, format_edge_list())
    assert get_text(form.status_view) == "edges.csv Read 4 nodes and 4 edges."


def test_status_says_that_code_needs_sample_file(panel, form):
    form.sample_button.click()
    wait_for_panel(panel)
    assert "Save the sample downloads it." in get_text(form.status_view)
    upload_file(panel, format_edge_list(), "sample-towns.csv")
    assert get_text(form.status_view) == "sample-towns.csv Read 4 nodes and 4 edges."


def test_preview_selects_header_and_exchanges_columns(panel, form):
    upload_file(panel, "p,q,1\n" + format_edge_list())
    assert panel.network.n_edges == 5
    click_button(panel, form.preview_view, "Use line 1 as the header")
    assert panel.network == NET
    click_button(panel, form.preview_view, "Use column q as the source")
    assert get_load_code(panel) == "signed.read('edges.csv', header=1, source='q', target='p')"
    click_button(panel, form.preview_view, "No header")
    assert get_load_code(panel) == "signed.read('edges.csv', header=False)"
    assert panel.network.n_edges == 5


def test_preview_shows_rows_as_written_when_parsing_fails(panel, form):
    upload_file(panel, "My title\n\n007,b,+1\nb,c\nc,d,1\nd,e,1\n")
    assert "Line 4 has 2 fields" in form.status_view.value
    assert "1 My title 3 007 b +1 4 b c 5 c d 1" in get_text(form.preview_view)


def test_preview_of_graph_format_offers_only_sign(panel, form):
    upload_file(panel, save_download(panel, "Cleaned network")["graphml"].read(), "toy.graphml")
    buttons = parse_view(form.preview_view)("button")
    assert [button["aria-label"] for button in buttons] == ["Use column sign as the sign"]
    assert panel.network == signed.toy()


def test_advanced_settings_reach_network_and_code(panel, form, tmp_path, monkeypatch):
    files = {
        "ties.csv": "from,to,sign,load,step\nŁ,b,1,5,1\nŁ,b,-1,9,2\nb,c,1,1,3\nc,d,1,7,4\n",
        "it's.csv": "name,team\nŁ,red\nb,blue\n",
    }
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="cp1250")
    upload_file(panel, files["ties.csv"].encode("cp1250"), "ties.csv")
    set_advanced_field(panel, "Text encoding", "Central European (Windows-1250)")
    set_advanced_field(panel, "Smallest weight kept", 2)
    click_button(panel, form.status_view, "load")
    set_advanced_field(panel, "Time column", "step")
    set_advanced_field(panel, "A pair with both signs", "Use its latest sign")
    content = files["it's.csv"].encode("cp1250")
    upload_file(panel, content, "it's.csv", file_input=form.node_file_input)

    assert panel.network.edges().to_numpy().tolist() == [["b", "Ł", -1], ["c", "d", 1]]
    assert panel.network.node_attributes.loc["Ł", "team"] == "red"
    reproduced = run_generated_code(panel)["net"]
    assert (reproduced, reproduced.attrs) == (panel.network, panel.network.attrs)
    set_advanced_field(panel, "Node attributes", "None")
    assert not panel.network.node_data


def test_node_sheet_is_cleared_when_corrected_workbook_lacks_it(panel, form):
    people = [["name", "team"], ["a", "red"], ["b", "blue"]]
    upload_file(panel, build_workbook(Ties=EDGES, People=people), "book.xlsx")
    set_advanced_field(panel, "Node attributes", "People")
    assert panel.network.node_attributes.loc["b", "team"] == "blue"
    upload_file(panel, build_workbook(Ties=EDGES), "book.xlsx")
    assert "no longer fit the file: Node attributes (People)." in get_text(form.status_view)
    assert get_load_code(panel) == "signed.read('book.xlsx')"


def test_corrected_file_keeps_answers_and_replaces_network(panel, form):
    upload_file(panel, WORDS)
    select_word_signs(panel)
    upload_file(panel, WORDS + "d,e,rival\n")
    assert (panel.network.n_negative, list(panel.dataset_store.user_networks)) == (3, ["own"])
    upload_file(panel, WORDS + "d,e,foe\n")
    assert parse_view(form.status_view).select(".te-codes b")[0].text == "foe"
    click_button(panel, form.status_view, "Go back to it")
    assert "Read 5 nodes and 5 edges." in form.status_view.value


@pytest.mark.parametrize(
    ("content", "field", "value", "cleared"),
    [
        ("from,to,stance\n" + format_edge_list(), "Sign column", "stance", "Sign column (stance)"),
        ("Title\nfrom,to,sign\n" + format_edge_list(), "Header row", 2, "Header row (2)"),
        (RATINGS, "Neutral rating", 3, "Neutral rating (3)"),
    ],
)
def test_answer_that_does_not_fit_corrected_file_is_cleared(panel, content, field, value, cleared):
    upload_file(panel, content)
    set_advanced_field(panel, field, value)
    upload_file(panel, content)
    assert field in panel.upload.answers_view.value
    upload_file(panel, "from,to,sign\n" + format_edge_list())
    assert f"no longer fit the file: {cleared}." in get_text(panel.upload.status_view)
    assert (panel.network, get_load_code(panel)) == (NET, "signed.read('edges.csv')")


def test_remembered_midpoint_is_cleared_after_an_earlier_question(panel, form):
    upload_file(panel, RATINGS)
    submit_midpoint(panel)
    upload_file(panel, "x,y,7\n" + format_edge_list())
    click_button(panel, form.status_view, "Line 1 is the header")
    assert panel.network == NET


def test_selecting_earlier_upload_restores_its_form(panel, form):
    upload_file(panel, WORDS + "x,y,ally\n", "first.csv")
    select_word_signs(panel)
    set_largest_component(panel, True)
    upload_file(panel, RATINGS, "second.csv")
    upload_file(panel, TWO_COMPONENTS, "third.csv")
    assert (panel.settings["dataset"], form.largest_component.value) == ("own-2", False)
    wait_for_panel(panel, dataset="own")
    assert "first.csv Read 4 nodes" in get_text(form.status_view)
    assert (panel.network, form.largest_component.value) == (NET, True)
    assert "rival" in form.answers_view.value
    click_button(panel, form.file_list_view, "second.csv (has a question)")
    submit_midpoint(panel)
    assert panel.network.name == "second.csv"
    wait_for_panel(panel, dataset="toy")
    assert widgets.is_hidden(form.card)


@pytest.mark.parametrize("name", ["bad.csv", "edges.csv"])
@pytest.mark.parametrize(
    ("content", "size", "message"),
    [
        ("", None, "empty"),
        (format_edge_list() + "a,d\n", None, "Line 5"),
        (format_edge_list(), MAX_UPLOAD_BYTES + 1, "upload limit of 50 MB"),
        (format_edge_list(), 12, "exceeded its declared size: received 26 of 12 bytes"),
        (format_edge_list(), 999, "is incomplete: received 26 of 999 bytes"),
    ],
)
def test_failed_upload_keeps_previous_network_usable(panel, form, name, content, size, message):
    upload_file(panel, TWO_COMPONENTS)
    upload_file(panel, content, name=name, size=size)
    assert message in parse_view(form.status_view).find(role="alert").text
    assert panel.network.n_nodes == 6
    set_largest_component(panel, True)
    assert (panel.network, form.largest_component.value) == (NET, True)
    set_largest_component(panel, False)
    assert (panel.network.n_nodes, form.largest_component.value) == (6, False)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_USER_NETWORKS", 2, "limit of 2 networks"), ("MAX_USER_BYTES", 5e6, "limit of 5 MB")],
)
def test_full_store_refuses_upload_until_one_is_removed(panel, monkeypatch, limit, value, message):
    monkeypatch.setattr(dataset_store, limit, value)
    content = f"# {'x' * 997}\n" * 2000 + format_edge_list()
    for name in "a.csv", "b.csv", "a.csv", "c.csv":
        upload_file(panel, content, name)
    assert message in panel.upload.status_view.value
    assert list(panel.dataset_store.get_titles().values())[:2] == ["Yours: a.csv", "Yours: b.csv"]
    click_button(panel, panel.upload.file_list_view, "Remove a.csv")
    assert list(panel.dataset_store.get_titles().values())[:2] == ["Yours: b.csv", "Yours: c.csv"]
    assert panel.network.name == "c.csv"


def test_upload_is_refused_while_memory_is_short(panel, form, monkeypatch):
    content = f"# {'x' * 997}\n" * 2000 + format_edge_list()
    with monkeypatch.context() as patch:
        patch.setattr(reading, "measure_memory", lambda: Memory(10**9, available=30 * 10**6))
        upload_file(panel, content, "a.csv")
    assert "needs about 50 MB of memory, and 30 MB is available" in form.status_view.value
    upload_file(panel, content, "a.csv")
    assert panel.network.name == "a.csv"


def test_files_with_open_questions_are_limited(panel, form):
    for number in range(MAX_PENDING_UPLOADS + 1):
        upload_file(panel, WORDS, f"{number}.csv")
    assert f"limit of {MAX_PENDING_UPLOADS} files" in form.status_view.value
    assert form.file_list_view.value.count("has a question") == MAX_PENDING_UPLOADS


def test_sample_file_loads_and_equals_its_download(panel, form, monkeypatch):
    sent_files = []
    monkeypatch.setattr(panel.page, "send", lambda _message, buffers: sent_files.extend(buffers))
    form.sample_button.click()
    form.template_button.click()
    wait_for_panel(panel)
    assert (panel.network.n_nodes, panel.network.n_negative) == (10, 10)
    assert signed.read(io.BytesIO(*sent_files)) == panel.network


def test_file_name_and_content_are_escaped(panel, form):
    text = "\"'><i>"
    rows = format_edge_list("{},{},{},{n}", plus="<i>", labels=["<i>a", *"bcd"])
    upload_file(panel, f"<i>x,to,sign,<i>y\n{rows}<i>a,<i>a,1,5\n", name=f"{text}.csv")
    question_markup = form.status_view.value
    select_sign(panel, "<i>", "Positive")
    views = [panel.summary_view, panel.dropped_rows_view, form.file_list_view, form.status_view]
    views += [form.answers_view, form.preview_view, form.settings_view]
    for markup in question_markup, *(view.value for view in views):
        assert "<i>" not in markup
        assert "&lt;i&gt;" in markup
    click_button(panel, form.file_list_view, f"Remove {text}.csv")
    assert not panel.dataset_store.user_networks


def test_error_of_advanced_option_shows_beside_it_until_corrected(panel, form):
    upload_file(panel, "from,to,sign\na,b,1\nb,c,-1\n")
    set_advanced_field(panel, "Header row", 100)
    assert "line 100" in get_text(form.settings_view)
    set_advanced_field(panel, "Header row", None)
    assert "te-error" not in form.settings_view.value + form.status_view.value


def test_flipped_upload_keeps_its_form(panel, form):
    upload_file(panel, "from,to,sign\na,b,1\nb,c,-1\n")
    panel.dataset_store.choose_dataset("own~0")
    wait_for_panel(panel)
    assert "edges.csv with 1 flipped edge" in get_text(panel.summary_view)
    assert "Read 3 nodes and 2 edges." in get_text(form.status_view)
    assert not widgets.is_hidden(form.card)


@pytest.mark.parametrize(
    "text",
    [
        "from,to\na,b\nb,c\nc,d\n",
        "Ann Lee,Bo\nBo,Cy Dee\nCy Dee,Di\n",
        "from,to,count\na,b,5\nb,c,1\nc,d,2\n",
        "0 2 0 0\n2 0 3 0\n0 3 0 1\n0 0 1 0\n",
    ],
)
def test_one_click_reads_a_file_without_signs(panel, form, text):
    upload_file(panel, text)
    assert "unsigned=True" not in get_text(form.status_view)
    click_button(panel, form.status_view, "This file has no signs")
    assert "Read 4 nodes and 3 edges." in get_text(form.status_view)
    assert get_load_code(panel) == "signed.read('edges.csv', unsigned=True)"


@pytest.mark.parametrize("text", [WORDS, "from,to,sign\na,b,1\nb,c,2\n", "a,b,1\nb,c,-1\nc\n"])
def test_no_signs_button_is_not_offered_for_a_signed_file(panel, form, text):
    upload_file(panel, text)
    assert "still in use" in get_text(form.status_view)
    assert "This file has no signs" not in get_text(form.status_view)


def test_unsigned_is_cleared_if_a_new_version_has_signs(panel, form):
    upload_file(panel, "from,to\na,b\nb,c\n")
    click_button(panel, form.status_view, "This file has no signs")
    upload_file(panel, format_edge_list())
    assert "Cleared, as they no longer fit the file: Signs" in get_text(form.status_view)
    assert get_load_code(panel) == "signed.read('edges.csv')"
