"""Reading signed networks from files and from Python objects.

A file passes through these stages, and a Python object enters at `EdgeTable`::

    decompress_file -> PARSERS[format] -> EdgeTable -> resolve_columns -> build_network
"""

__lazy_modules__ = ["explorer.signed.reading.reader"]

from explorer.signed.reading.errors import Ambiguous
from explorer.signed.reading.reader import NetworkReader, read

__all__ = ["Ambiguous", "NetworkReader", "read"]
