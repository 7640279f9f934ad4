"""Sending the coordinates of several bqplot marks in one message."""

from typing import Any

import ipywidgets
import numpy as np
import traitlets
from numpy.typing import ArrayLike

from explorer.panels.framework.frontend import EventWidget, read_static_file


class MarkGroup(EventWidget):
    """An invisible widget that sends `x` and `y` for marks of one series each. Display it.

    Attributes
    ----------
    coordinates : dict
        `lengths` has each mark's number of points. `values` has each mark's x and then its y, as
        float32. The dict is empty until `send_coordinates` is called.
    """

    _esm = read_static_file("marks.js") + read_static_file("mark_group.js")
    _marks = traitlets.Tuple().tag(sync=True, **ipywidgets.widget_serialization)
    coordinates = traitlets.Dict().tag(sync=True)

    def __init__(self, *marks: Any) -> None:
        super().__init__(_marks=marks)
        detach_coordinates(*marks)

    def send_coordinates(self) -> None:
        """Send the current `x` and `y` of all marks in one message, unless none has changed."""
        arrays = [array for mark in self._marks for array in (mark.x, mark.y)]
        self.coordinates = {
            "lengths": [mark.x.size for mark in self._marks],
            "values": b"".join(map(pack_floats, arrays)),
        }


def detach_coordinates(*marks: Any) -> None:
    """Stop `marks` from sending `x` and `y`, which would overwrite what a script has set."""
    for mark in marks:
        mark.keys = [key for key in mark.keys if key not in ("x", "y")]


def pack_floats(values: ArrayLike) -> bytes:
    """Return `values` in row-major order, as `toFloats` in `marks.js` reads them."""
    return np.asarray(values, "<f4").tobytes()
