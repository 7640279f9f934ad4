"""The state of a page's widgets, as the kernel's messages describe it."""

import collections
import functools
import html
import re

import numpy as np

_REFERENCE_PREFIX = "IPY_MODEL_"
_TAG = re.compile(r"<[^>]*>")


class WidgetModels:
    """Each widget's state, by model ID."""

    def __init__(self):
        self.states = {}
        self._ids_by_class = collections.defaultdict(set)

    def update_state(self, model_id, state):
        if "_dom_classes" in state:
            for css_class in self.states.get(model_id, {}).get("_dom_classes", ()):
                self._ids_by_class[css_class].discard(model_id)
            for css_class in state["_dom_classes"]:
                self._ids_by_class[css_class].add(model_id)
        self.states.setdefault(model_id, {}).update(state)

    def remove_model(self, model_id):
        self.update_state(model_id, {"_dom_classes": []})
        del self.states[model_id]

    def iterate_tree(self, model_id, *, include_hidden):
        """Yield the IDs of a widget and its descendants, in document order."""
        state = self.states.get(model_id)
        if state is None:
            return
        layout = self.resolve_reference(state.get("layout") or "")
        is_hidden = layout.get("display") == "none" or model_id in self._ids_by_class["te-hidden"]
        if include_hidden or not is_hidden:
            yield model_id
            for child in state.get("children", ()):
                child_id = child.removeprefix(_REFERENCE_PREFIX)
                yield from self.iterate_tree(child_id, include_hidden=include_hidden)

    def get_text(self, css_class):
        """Return the text of all HTML widgets that have `css_class`."""
        values = (self.states[each].get("value") for each in self._ids_by_class[css_class])
        return " ".join(extract_text(value) for value in values if isinstance(value, str))

    def list_series(self, css_class):
        """Return x and y, flattened, of each mark of the bqplot figures that have `css_class`."""
        marks = [
            self.resolve_reference(reference)
            for model_id in self._ids_by_class[css_class]
            for reference in self.states[model_id].get("marks", ())
        ]
        return [(_decode_array(mark.get("x")), _decode_array(mark.get("y"))) for mark in marks]

    def resolve_reference(self, reference):
        return self.states.get(reference.removeprefix(_REFERENCE_PREFIX), {})


def insert_buffers(state, buffer_paths, buffers):
    """Put each of a message's binary `buffers` at its path in `state`, and return `state`."""
    for (*parent_keys, key), buffer in zip(buffer_paths, buffers, strict=True):
        container = state
        for parent_key in parent_keys:
            container = container[parent_key]
        container[key] = buffer
    return state


@functools.lru_cache(maxsize=256)
def extract_text(markup):
    """Return the words of `markup`, with one space for each run of tags and white space."""
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())


def _decode_array(value):
    if isinstance(value, dict):
        return np.frombuffer(value["value"], value["dtype"])
    return np.ravel([] if value is None else value)
