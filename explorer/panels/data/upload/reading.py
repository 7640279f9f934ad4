"""The background task that reads an uploaded file. It imports no widget library."""

from dataclasses import replace
from typing import Any

from explorer.core.memory import measure_memory
from explorer.panels.data.upload.observations import read_observation_upload
from explorer.panels.data.upload.options import (
    COLUMN_OPTIONS,
    COLUMN_ROLES,
    SIGN_OPTIONS,
    ReadParameters,
    UploadedFile,
    set_option,
)
from explorer.panels.data.upload.preview import TablePreview, create_preview, create_sheet_preview
from explorer.panels.data.upload.result import Question, ReadResult
from explorer.signed.reading import Ambiguous, NetworkReader
from explorer.signed.reading.direction import has_direction
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.errors import UNSIGNED_HINT, NoSignsError
from explorer.signed.reading.format_detection import Format
from explorer.signed.reading.variables.selection import resembles_observations

_OPTIONS_AFTER_SIGNS = ("weight", "time", "conflicts")  # asked about once the signs are decoded
_UNSIGNED_QUESTIONS = (*SIGN_OPTIONS, *COLUMN_ROLES, "header", "two_mode")
_MAX_SHEET_PREVIEWS = 6  # each opens the workbook again
_PEAK_MEMORY_FACTOR = 25  # while a text file is read, relative to its size
_OBSERVATION_MEMORY_FACTOR = 50  # an answer on a rating scale has only two bytes


def read_upload(parameters: ReadParameters) -> ReadResult:
    """Read a file as `signed.read` does, but without options that name what the file lacks."""
    result = ReadResult(parameters)
    result.columns_by_role = {
        role: parameters.options[role] for role in COLUMN_ROLES if role in parameters.options
    }
    try:
        check_available_memory(parameters)
        if parameters.has_observations:
            return read_observation_upload(parameters)
        reader = create_reader(parameters)
        result.sheet_names = reader.sheet_names
        if stale_names := _list_stale_table_options(reader, parameters):
            return _read_without_options(parameters, stale_names)
        table = None
        try:
            table = reader.table
        except Ambiguous as error:
            if error.setting == "sign" and reader.format in (Format.NPY, Format.NPZ):
                return _add_array_layout_question(result, error.candidates)
            if error.setting == "sheet" and reader.format is Format.WORKBOOK:
                result.sheet_previews = {
                    name: create_sheet_preview(create_reader(parameters.update_options(sheet=name)))
                    for name in error.candidates[:_MAX_SHEET_PREVIEWS]
                }
            raise
        finally:
            result.preview = result.preview or create_preview(reader, table)
            result.resembles_observations = resembles_observations(reader)
        result.column_candidates = _list_column_candidates(table)
        if stale_names := _list_stale_column_options(reader, result):
            return _read_without_options(parameters, stale_names)
        result.columns_by_role = {
            role: str(name) for role, name in reader.columns._asdict().items() if name is not None
        }
        return _add_network(result, reader)
    except Ambiguous as error:
        result.question = Question(error.question, error.setting, error.candidates)
        result.may_be_unsigned = error.setting in _UNSIGNED_QUESTIONS and _has_no_signs(parameters)
    except NoSignsError as error:  # a button replaces the hint
        result.error = str(error).removesuffix(UNSIGNED_HINT).rstrip()
        result.may_be_unsigned = "unsigned" not in parameters.options
    except ValueError as error:
        result.error = str(error)
        result.may_be_unsigned = _has_no_signs(parameters)
    return result


def read_corrected_upload(
    parameters: ReadParameters, previous_preview: TablePreview | None
) -> ReadResult:
    """Read a new version of a file, without `header` if the row that it is about has changed."""
    result = read_upload(parameters)
    header = result.parameters.options.get("header")
    if header is None:
        return result
    if _get_header_cells(result.preview, header) == _get_header_cells(previous_preview, header):
        return result
    retried = _retry_without_options(result, ["header"], parameters)
    preview = retried.preview
    if preview and preview.header_number == header:
        return result  # the row was edited, but the inferred header equals `header`
    return retried


def discard_unneeded_signs(result: ReadResult) -> ReadResult:
    """Read again without `signs` and `midpoint`, and return that if the signs raise no question.

    If ratings were corrected to 1 and -1, their midpoint would make every edge negative.
    """
    names = [name for name in SIGN_OPTIONS if name in result.parameters.options]
    retried = _retry_without_options(result, names, result.parameters)
    is_later_question = retried.question and retried.question.option in _OPTIONS_AFTER_SIGNS
    return retried if retried.network is not None or is_later_question else result


def check_available_memory(parameters: ReadParameters) -> None:
    """Raise ValueError rather than exhaust the memory, which all visitors of a server share."""
    factor = _OBSERVATION_MEMORY_FACTOR if parameters.has_observations else _PEAK_MEMORY_FACTOR
    needed_bytes = factor * parameters.byte_count
    if needed_bytes > (available_bytes := measure_memory().available):
        raise ValueError(
            f"Reading this file needs about {needed_bytes / 1e6:,.0f} MB of memory, and "
            f"{available_bytes / 1e6:,.0f} MB is available. Upload it again later, or use a "
            "computer with more memory."
        )


def create_reader(parameters: ReadParameters) -> NetworkReader:
    """Return the reader of the file, with its options."""
    options: dict[str, Any] = {
        name: value.open() if isinstance(value, UploadedFile) else value
        for name, value in parameters.options.items()
    }
    return NetworkReader(parameters.file.open(), **options)


def _has_no_signs(parameters: ReadParameters) -> bool:
    """Return whether the file, which could not be read, gives a network with `unsigned`."""
    if parameters.has_observations or "unsigned" in parameters.options:
        return False
    try:
        check_available_memory(parameters)
        reader = create_reader(set_option(parameters, "unsigned", True, {}))
        return reader.is_unsigned and reader.build_network().n_edges > 0
    except ValueError:
        return False


def _add_network(result: ReadResult, reader: NetworkReader) -> ReadResult:
    """Build the network, with its direction if every pair is conflicting without it."""
    options = result.parameters.options
    is_two_mode = options.get("two_mode", reader.table.is_two_mode)
    may_be_directed = not is_two_mode and has_direction(reader.table, reader.columns)
    result.time_columns = tuple(map(str, reader.time_columns))
    try:
        network = reader.build_network()
    except ValueError as error:
        if may_be_directed and "directed" not in options and not isinstance(error, Ambiguous):
            directed_result = read_upload(result.parameters.update_options(directed=True))
            if not directed_result.error:
                return directed_result
        raise
    result.network = network
    result.has_direction = network.directed or (may_be_directed and not network.is_correlation)
    return result


def _add_array_layout_question(result: ReadResult, sign_columns: list[str]) -> ReadResult:
    """Ask whether a 3 × 3 array is an edge list or a matrix, and preview its rows."""
    text = "Is this 3 × 3 array a list of three edges, or the matrix of three nodes?"
    result.question = Question(text, "sign", sign_columns, is_array_layout=True)
    reader = create_reader(result.parameters.update_options(sign=sign_columns[0]))
    result.preview = create_preview(reader, reader.table)
    return result


def _list_stale_table_options(reader: NetworkReader, parameters: ReadParameters) -> list[str]:
    options = parameters.options
    # This also keeps the reader from opening `nodes` as a path on the server.
    names = [
        name
        for name in ("sheet", "nodes")
        if isinstance(options.get(name), str) and options[name] not in reader.sheet_names
    ]
    if "header" in options and reader.format not in (Format.DELIMITED, Format.WORKBOOK):
        names.append("header")
    return names


def _list_stale_column_options(reader: NetworkReader, result: ReadResult) -> list[str]:
    options = result.parameters.options
    names = [
        name
        for name in COLUMN_OPTIONS
        if name in options and options[name] not in result.column_candidates[name]
    ]
    if "unsigned" in options and not reader.is_unsigned:
        names.append("unsigned")
    return names


def _read_without_options(parameters: ReadParameters, names: list[str]) -> ReadResult:
    result = read_upload(parameters.update_options(**dict.fromkeys(names)))
    result.discarded_options |= {name: parameters.options[name] for name in names}
    return result


def _retry_without_options(
    result: ReadResult, names: list[str], parameters: ReadParameters
) -> ReadResult:
    """Read again, and also report those options of `result` that are still discarded."""
    retried = _read_without_options(parameters, names)
    discarded_options = {
        name: value
        for name, value in (result.discarded_options | retried.discarded_options).items()
        if name not in retried.parameters.options
    }
    return replace(retried, discarded_options=discarded_options)


def _get_header_cells(preview: TablePreview | None, header: int) -> list[list[str]]:
    """Return the row that `header` is about, or the whole preview if that is further down."""
    rows = preview.rows if preview else []
    matches = [row for row in rows if row.number == header] if header else rows[:1]
    return [row.cells for row in matches or rows]


def _list_column_candidates(table: EdgeTable) -> dict[str, list[str]]:
    """Return the columns that each option can select. There are none if the format fixes it."""
    columns = [] if table.is_adjacency_matrix else [str(column) for column in table.rows]
    if table.has_fixed_endpoints:
        return dict.fromkeys(COLUMN_OPTIONS, columns[2:]) | {"source": [], "target": []}
    return dict.fromkeys(COLUMN_OPTIONS, columns)
