"""What reading an uploaded file gives."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.core.array_types import Array
from explorer.panels.data.upload.options import COLUMN_ROLES, ReadParameters
from explorer.panels.data.upload.preview import TablePreview
from explorer.signed.network import SignedNetwork
from explorer.signed.reading.limits import BYTES_PER_POINTER

_OBJECT_SAMPLE_SIZE = 1000


class Question(NamedTuple):
    """An `Ambiguous` without its traceback, which would keep the parsed table in memory."""

    text: str
    option: str
    candidates: list[Any]
    is_array_layout: bool = False  # `sign` selects an edge list, and two_mode=False a matrix
    missing_answers: Sequence[Any] = ()  # the value of `missing` for yes, and any for no


@dataclass
class ReadResult:
    """A network, a question or an error, with whatever was learned about the file before it."""

    parameters: ReadParameters  # without `discarded_options`
    network: SignedNetwork | None = None
    question: Question | None = None
    error: str = ""
    preview: TablePreview | None = None
    sheet_names: list[str] = field(default_factory=list)
    sheet_previews: dict[str, list[list[str]]] = field(
        default_factory=dict
    )  # until one is selected
    column_candidates: dict[str, list[str]] = field(default_factory=dict)  # by option
    columns_by_role: dict[str, str] = field(default_factory=dict)
    discarded_options: dict[str, Any] = field(default_factory=dict)  # they do not fit the file
    may_be_unsigned: bool = False  # whether `unsigned` may resolve the question or the error
    has_direction: bool = False
    time_columns: tuple[str, ...] = ()
    resembles_observations: bool = False  # though the rows were read as edges
    # For observations: why each column is not a variable, or "" if it is one.
    omissions: dict[str, str] = field(default_factory=dict)

    @property
    def is_directed(self) -> bool:
        """Whether there is a network, and it has kept its direction."""
        return self.network is not None and self.network.directed

    def estimate_byte_count(self) -> int:
        """Return the approximate memory that the files and the network occupy.

        A file with a direction counts as two networks, because a tab may read the other form.
        """
        byte_count = self.parameters.byte_count
        if (network := self.network) is None:
            return byte_count
        node_arrays = [network.labels, *network.node_data.values()]
        edge_arrays = [network.source, network.target, network.negative]
        edge_arrays += network.edge_data.values()
        node_bytes, edge_bytes = (
            sum(map(_estimate_array_bytes, arrays)) for arrays in (node_arrays, edge_arrays)
        )
        cells_per_row = 1 + len(COLUMN_ROLES) + len(network.edge_data)  # with the line number
        byte_count += network.cleaning.dropped_row_count * cells_per_row * BYTES_PER_POINTER
        if observations := network.observations:
            byte_count += observations.values.nbytes + observations.is_present.nbytes
        if self.has_direction:  # any row may be an arc
            byte_count += node_bytes + edge_bytes * network.cleaning.rows // network.n_edges
        return byte_count + node_bytes + edge_bytes


def _estimate_array_bytes(array: Array) -> int:
    if array.dtype != object or not len(array):
        return array.nbytes
    sample = array[:: 1 + len(array) // _OBJECT_SAMPLE_SIZE]
    sizes_by_id = {id(value): sys.getsizeof(value) for value in sample}  # equal texts are shared
    return array.nbytes + sum(sizes_by_id.values()) * len(array) // len(sample)
