"""What the scripts in `explorer/panels/static/` send and apply, for a `LightClient`."""

import math
import time

import numpy as np

_RESYNC_INTERVAL_SECONDS = 1


class PageScripts:
    """The scripts of the page at `url`. A widget's Python class identifies its script."""

    def __init__(self, client, url):
        self._client = client
        self._url = url
        self._rendered_ids = set()
        self._resync_times = {}  # by model ID and digest

    def render_widget(self, model_id):
        """Run the `render` function of a widget's script, unless it has already run."""
        if model_id in self._rendered_ids:
            return
        self._rendered_ids.add(model_id)
        state = self._client.models.states[model_id]
        match state.get("_anywidget_id", "").rpartition(".")[2]:
            case "Page":  # `visible` is already true, so page.js does not send it
                self._client.send_event(model_id, {"event": "ready", "key": state.get("_revision")})
            case "_ShareField" | "_Share":  # the second in version 0.1.0
                self._client.send_event(model_id, {"event": "opened", "key": self._url})
        self.handle_update(model_id, state)

    def handle_update(self, model_id, changes):
        """Respond to a change of state, which for a `MarkGroup` sets the data of its marks."""
        if model_id in self._rendered_ids and changes.get("coordinates"):
            self._set_mark_data(model_id, **changes["coordinates"])

    def handle_event(self, model_id, content):
        """Handle a custom message from the kernel."""
        if content.get("ping"):
            self._client.send_event(model_id, {"event": "pong"})
        elif "patch" in content:
            self._handle_patch(model_id, **content)

    def _set_mark_data(self, model_id, lengths, values):
        models = self._client.models
        arrays = np.split(np.frombuffer(values, "<f4"), np.repeat(lengths, 2).cumsum()[:-1])
        references = models.states[model_id]["_marks"]
        for reference, x, y in zip(references, arrays[::2], arrays[1::2], strict=True):
            models.resolve_reference(reference).update(x=x, y=y)

    def _handle_patch(self, model_id, patch, base, digest):
        state = self._client.models.states[model_id]
        if state["_digest"] == base:
            state.update(value=_apply_patch(state["value"], patch), _digest=digest)
        elif state["_digest"] != digest:
            key = model_id, state["_digest"]
            if time.monotonic() > self._resync_times.get(key, -math.inf) + _RESYNC_INTERVAL_SECONDS:
                self._resync_times[key] = time.monotonic()
                self._client.send_event(model_id, {"event": "resync"})


def _apply_patch(markup, patch):
    tokens = markup.split("<")
    parts = (part if isinstance(part, str) else "<".join(tokens[slice(*part)]) for part in patch)
    return "<".join(parts)
