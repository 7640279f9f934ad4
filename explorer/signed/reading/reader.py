"""The file reader that the API, the upload button and the command line share."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from explorer.signed.attribute_columns import TIME
from explorer.signed.network import SignedNetwork
from explorer.signed.reading import limits
from explorer.signed.reading.column_names import ColumnRoles
from explorer.signed.reading.decompression import InputFile, decompress_file, get_file_name
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.errors import UNSIGNED_HINT, NoSignsError
from explorer.signed.reading.format_detection import Format
from explorer.signed.reading.label_warnings import list_label_warnings
from explorer.signed.reading.node_attributes import NodeTable
from explorer.signed.reading.node_files import NodeSource, read_node_table
from explorer.signed.reading.options import ColumnSelector, ReadOptions
from explorer.signed.reading.parsers.delimited import iter_text_rows
from explorer.signed.reading.parsers.numpy_files import list_array_names
from explorer.signed.reading.parsers.registry import PARSERS
from explorer.signed.reading.parsers.workbook import iter_sheet_rows, list_sheet_names
from explorer.signed.reading.period_splitting import PeriodRules, split_periods
from explorer.signed.reading.pipeline import build_network, decode_rows, resolve_columns
from explorer.signed.reading.sign_codes import SignMapping
from explorer.signed.reading.table_selection import select_table
from explorer.signed.reading.tabular.rows import Row
from explorer.signed.reading.time_columns import infer_time_column, list_time_columns
from explorer.signed.reading.time_spells import reject_spells
from explorer.signed.reading.time_windows import Period, Window
from explorer.signed.reading.variables.selection import resembles_observations

_OBSERVATIONS_HINT = "If its rows are observations of variables, use read_observations."


def read(
    file: InputFile,
    *,
    source: ColumnSelector = None,
    target: ColumnSelector = None,
    sign: ColumnSelector = None,
    weight: ColumnSelector = None,
    time: ColumnSelector = None,
    sheet: str | int | None = None,
    header: int | None = None,
    encoding: str | None = None,
    signs: SignMapping | None = None,
    midpoint: float | None = None,
    unsigned: bool = False,
    two_mode: bool | None = None,
    nodes: NodeSource | None = None,
    directed: bool = False,
    threshold: float | None = None,
    conflicts: str | None = None,
    largest_component: bool = False,
) -> SignedNetwork:
    r"""Read a signed network from a file.

    The format is detected: an edge list or a matrix as text or in a workbook, GraphML, GEXF, GML,
    Pajek, Matrix Market, SIF, node-link JSON or a NumPy array. The file may be gzipped, or alone in
    a zip archive.

    Parameters
    ----------
    file : str, os.PathLike or binary file object
        The file to read.
    source, target, sign, weight, time : str or int, optional
        A column's name or 1-based number. Inferred by default. In a graph format, the last three
        name edge attributes.
    sheet : str or int, optional
        The name or 1-based number of a workbook's sheet or an .npz array. Inferred by default.
    header : int or False, optional
        The header's line or row, counted from 1, or False for none. Inferred by default.
    encoding : str, optional
        The text encoding. The default is UTF-8 or UTF-16, or else Windows-1252.
    signs : mapping, optional
        Maps codes in the sign column, or relations, to 1, -1, or 0 to drop the row. Letter case is
        ignored.
    midpoint : float, optional
        The neutral value of a rating scale, which is subtracted from each number.
    unsigned : bool, default False
        Whether the file may have no signs. Each row is then a positive edge, unless its weight is
        0, and a lone label is an isolated node. The option has no effect on a file with negative
        values, a column called sign or codes that may be signs, or with `sign`, `signs` or
        `midpoint`.
    two_mode : bool, optional
        Whether the two columns of labels, or a matrix's rows and columns, are different nodes.
    nodes : str, os.PathLike, binary file object or pandas.DataFrame, optional
        A table of node attributes by label: a file, the name of a sheet, or a DataFrame.
    directed : bool, default False
        Whether to keep each edge's direction.
    threshold : float, optional
        Rows with a smaller absolute weight are dropped.
    conflicts : {"drop", "negative", "sum", "latest"}, optional
        Whether a pair with both signs is dropped, is negative, has the sum of its weights, or has
        its latest sign. By default it is dropped, unless its sign changes between periods.
    largest_component : bool, default False
        Whether to keep only the largest connected component.

    Returns
    -------
    SignedNetwork
        The cleaned network, with its attributes. Its labels are strings, as written in the file.

    Raises
    ------
    Ambiguous
        If the file needs one of the options. It names the option and lists the candidates.
    ValueError
        If the file is malformed, unsupported or too large. The message gives the cause and line.

    Warns
    -----
    UserWarning
        If labels look alike, such as Ann and ann, or look like missing values. They stay nodes.
        Also if the file looks like raw variables, and neither `source` nor `target` is given.

    Examples
    --------
    >>> import io
    >>> file = io.BytesIO(b"007;7;ally\n7;Zoe;rival\n")
    >>> read(file, signs={"ally": 1, "rival": -1}).edges().to_numpy().tolist()
    [['7', '007', 1], ['7', 'Zoe', -1]]
    >>> read(io.BytesIO(b"from,to\na,b\nc\n"), unsigned=True).n_nodes
    3
    """
    reader = NetworkReader(
        file,
        source=source,
        target=target,
        sign=sign,
        weight=weight,
        time=time,
        sheet=sheet,
        header=header,
        encoding=encoding,
        signs=signs,
        midpoint=midpoint,
        unsigned=unsigned,
        two_mode=two_mode,
        nodes=nodes,
        directed=directed,
        threshold=threshold,
        conflicts=conflicts,
        largest_component=largest_component,
    )
    has_inferred_columns = source is None and target is None
    try:
        network = reader.build_network()
    except ValueError as error:
        if has_inferred_columns and resembles_observations(reader):
            error.add_note(_OBSERVATIONS_HINT)
        raise
    if has_inferred_columns and resembles_observations(reader):
        warnings.warn(f"{reader.name} was read as edges. {_OBSERVATIONS_HINT}", stacklevel=2)
    for message in list_label_warnings(network):
        warnings.warn(message, stacklevel=2)
    return network


class NetworkReader:
    r"""The stages of `read`, for a caller that shows the file even if a later stage fails.

    Parameters
    ----------
    file : str, os.PathLike or binary file object
        The file, which is decompressed immediately.
    nodes, **options : optional
        As in `read`.

    Examples
    --------
    >>> import io
    >>> reader = NetworkReader(io.BytesIO(b"from,to,rating\na,b,-3\n"))
    >>> reader.columns
    ColumnRoles(source='from', target='to', sign='rating')
    >>> reader.build_network().n_edges
    1
    """

    def __init__(self, file: InputFile, *, nodes: NodeSource | None = None, **options: Any) -> None:
        self.name = get_file_name(file) or "network"
        self._nodes = nodes
        self._requested_options = ReadOptions(**options)
        self.format, self._content = decompress_file(file)

    @cached_property
    def sheet_names(self) -> list[str]:
        """The names of a workbook's sheets, or an .npz file's arrays. Other formats have none."""
        if self.format is Format.NPZ:
            return list_array_names(self._content)
        return list_sheet_names(self._content) if self.format is Format.WORKBOOK else []

    @property
    def table(self) -> EdgeTable:
        """The parsed rows. Access may raise `Ambiguous` or ValueError."""
        return self._table_and_options[0]

    @property
    def is_unsigned(self) -> bool:
        """Whether `unsigned` was passed and the file has no signs. Access may raise as `table`."""
        return self._options.unsigned

    @property
    def _options(self) -> ReadOptions:
        return self._table_and_options[1]

    @cached_property
    def _table_and_options(self) -> tuple[EdgeTable, ReadOptions]:
        with self._suggest_unsigned():
            return select_table(self._parse_table, self._requested_options)

    @contextlib.contextmanager
    def _suggest_unsigned(self) -> Iterator[None]:
        try:
            yield
        except NoSignsError as error:
            if self._requested_options.unsigned:
                raise
            raise NoSignsError(f"{error} {UNSIGNED_HINT}") from None

    def _parse_table(self, options: ReadOptions) -> EdgeTable:
        if options.sheet is not None and self.format not in (Format.WORKBOOK, Format.NPZ):
            raise ValueError(
                "sheet applies only to workbooks and .npz files, and this file is neither; "
                f"got {options.sheet!r}."
            )
        if options.header and self.format not in (Format.DELIMITED, Format.WORKBOOK, Format.SIF):
            raise ValueError(
                f"header applies only to tables, not to {self.format.value}; got {options.header}."
            )
        table = PARSERS[self.format](self._content, options)
        limits.check_edge_count(len(table.rows))
        return table

    @cached_property
    def columns(self) -> ColumnRoles:
        """The source, target and sign columns. Access may raise `Ambiguous` or ValueError."""
        table, options = self._table_and_options
        with self._suggest_unsigned():
            return resolve_columns(table, options)

    def read_first_rows(self, row_count: int) -> list[Row]:
        """Return a table's first rows, with its titles and header. Other formats have none."""
        options = self._requested_options
        if options.unsigned:
            with contextlib.suppress(ValueError):  # the rows are shown even if parsing fails
                options = self._options
        if self.format is Format.DELIMITED:
            rows = iter_text_rows(self._content, options, strict=False)
        elif self.format is Format.WORKBOOK:
            rows = iter_sheet_rows(self._content, options.sheet, options)
        else:
            return []
        return list(itertools.islice(rows, row_count))

    def build_network(self) -> SignedNetwork:
        """Build the cleaned network, with the result and exceptions of `read`."""
        network = build_network(
            self.table,
            self.columns,
            self._options,
            name=self.name,
            node_table=self._node_table,
            provenance=self._build_provenance(self.columns),
            stringify_labels=True,
        )
        if not network.n_edges:
            notes = network.cleaning.list_notes()
            cause = "The file has no edge." if self.is_unsigned else "The file has no signed edge."
            raise ValueError(" ".join([cause, *notes]))
        return network

    @cached_property
    def time_columns(self) -> list[Any]:
        """The columns that can be a time, likeliest first. Access may raise as `columns` does."""
        return list_time_columns(self.table, self.columns, self._options)

    def build_periods(
        self,
        *,
        time: ColumnSelector = None,
        window: Window = None,
        cumulative: bool = False,
        time_format: str | None = None,
    ) -> dict[Period, SignedNetwork]:
        r"""Build a network for each period, with the result and exceptions of `read_periods`.

        Parameters
        ----------
        time : str or int, optional
            The time column, if it is not the one that the reader was given.
        window, cumulative, time_format : optional
            As in `read_periods`.

        Returns
        -------
        dict
            The network of each period, in time order.

        Examples
        --------
        >>> import io
        >>> reader = NetworkReader(io.BytesIO(b"from,to,sign,wave\na,b,1,2\na,b,-1,1\n"))
        >>> reader.time_columns, list(reader.build_periods())
        (['wave'], [1, 2])
        """
        rules = PeriodRules(window=window, cumulative=cumulative, time_format=time_format)
        options = self._options if time is None else replace(self._options, time=time)
        if time is None:
            columns = self.columns
        else:
            with self._suggest_unsigned():
                columns = resolve_columns(self.table, options)
        if options.time is None:
            options = replace(options, time=infer_time_column(self.table, columns, options))
        rows = decode_rows(self.table, columns, options, self._node_table, stringify_labels=True)
        if rows.attributes.record[TIME] == TIME:
            reject_spells(self.table, self.format, cumulative)
        provenance = self._build_provenance(columns)
        return split_periods(rows, options, rules, name=self.name, provenance=provenance)

    @cached_property
    def _node_table(self) -> NodeTable | None:
        if self._nodes is None:
            return None
        workbook = self._content if self.format is Format.WORKBOOK else None
        return read_node_table(self._nodes, workbook, self._options)

    def _build_provenance(self, columns: ColumnRoles) -> dict[str, Any]:
        provenance = {}
        if self.table.has_fixed_endpoints:
            provenance["sign"] = columns.sign
        elif not self.table.is_adjacency_matrix:
            provenance |= columns._asdict()
        if self._nodes is not None:
            provenance["nodes"] = get_file_name(self._nodes) or "table"
        return {role: name for role, name in provenance.items() if name is not None}
