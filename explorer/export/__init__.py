"""Tables, figures and networks as files, each with the metadata of how it was computed."""

__lazy_modules__ = ["explorer.export.latex_methods", "explorer.export.methods_text"]

from explorer.export.dispatch import (
    FIGURE_FORMATS,
    NETWORK_FORMATS,
    TABLE_FORMATS,
    Z_TABLE_FORMATS,
    infer_format,
    save,
    to_bytes,
)
from explorer.export.latex_methods import format_latex_methods
from explorer.export.methods_text import describe_methods

__all__ = [
    "FIGURE_FORMATS",
    "NETWORK_FORMATS",
    "TABLE_FORMATS",
    "Z_TABLE_FORMATS",
    "describe_methods",
    "format_latex_methods",
    "infer_format",
    "save",
    "to_bytes",
]
