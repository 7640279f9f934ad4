"""Figures at print quality, with the metadata as JSON in the file's description."""

import io
import json
import threading
from collections.abc import Mapping
from typing import Any

_DPI = 300
_DESCRIPTION_KEYS = {"png": "Description", "svg": "Description", "pdf": "Subject"}
_rc_lock = threading.Lock()  # matplotlib's settings are global, and panels save on threads


def to_image(figure: Any, format: str, metadata: Mapping[str, Any]) -> bytes:
    """Return a matplotlib figure as PNG, SVG or PDF."""
    import matplotlib

    file = io.BytesIO()
    description = {_DESCRIPTION_KEYS[format]: json.dumps(metadata)}
    # Journals require TrueType fonts rather than matplotlib's default, Type 3.
    with _rc_lock, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=format, dpi=_DPI, metadata=description)
    return file.getvalue()
