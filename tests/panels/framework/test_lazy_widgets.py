import ipywidgets

from explorer.panels.framework import lazy_widgets, widgets


def test_widgets_open_once_when_displayed_with_their_final_state(messages):
    note = widgets.create_note("first")
    stack = widgets.create_stack(note)
    note.value = "second"
    assert messages == []

    bundle = stack._repr_mimebundle_()
    note_state, stack_state = [message.data["state"] for message in messages]
    assert [message.type for message in messages] == ["comm_open", "comm_open"]
    assert (note_state["value"], note_state["_dom_classes"]) == ("second", ("te-note",))
    assert stack_state["children"] == [f"IPY_MODEL_{note.model_id}"]
    assert bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == stack.model_id


def test_ordinary_box_opens_lazy_child(messages):
    button = widgets.create_button("Run")
    ipywidgets.Box([button])
    assert messages[0].data["state"]["description"] == "Run"


def test_layout_and_style_reach_page_when_first_used_and_are_not_shared(messages):
    first, second = lazy_widgets.Button(), lazy_widgets.Button()
    first.open()
    first.layout.width = "10px"
    first.style.button_color = "red"
    states = {}
    for message in messages:
        states.setdefault(f"IPY_MODEL_{message.model_id}", {}).update(message.data["state"])
    state = states[f"IPY_MODEL_{first.model_id}"]
    assert states[state["layout"]]["width"] == "10px"
    assert states[state["style"]]["button_color"] == "red"
    assert second.layout.width is None
