"""Writing results and messages."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from explorer import signed  # its names load on first use
from explorer.core.filesystem import check_writable


def validate_output_path(path: Path | None, formats: Sequence[str], flag: str = "--output") -> None:
    """Raise if `path` cannot be written, so that the error comes before the computation."""
    if path is None:
        return
    if path.suffix.lower().removeprefix(".") not in formats:
        raise ValueError(f"{flag} must end in one of .{', .'.join(formats)}; got {path.name!r}.")
    check_writable(path)


def reject_input_as_output(network: str, output_path: Path | None, flag: str) -> None:
    """Raise ValueError if `output_path` is the file of `network`, a dataset name or a path."""
    if output_path is None or not (target := check_writable(output_path)).exists():
        return
    dataset = signed.DATASETS.get(network)
    input_path = dataset.find_file() if dataset else Path(network)
    # `samefile` also detects links, and a different case on a case-insensitive file system.
    if input_path and input_path.exists() and target.samefile(input_path):
        raise ValueError(
            f"{flag} {output_path} is the input file {input_path}. Choose another name."
        )


def is_figure_path(path: Path | None) -> bool:
    """Return whether the suffix of `path` is that of a figure."""
    from explorer import export

    return path is not None and export.infer_format(path) in export.FIGURE_FORMATS


def write_result(result: Any, path: Path | None) -> None:
    """Save `result` to `path`, or for None write it as CSV to standard output."""
    from explorer import export

    if path:
        export.save(result, path)
    else:
        sys.stdout.buffer.write(export.to_bytes(result, "csv"))
        sys.stdout.flush()


def print_to_stderr(*texts: str) -> None:
    """Print a message where it cannot mix with a table on standard output."""
    print(*texts, file=sys.stderr)
