"""The 114th House, a dense real network that is no built-in dataset."""

import os
from pathlib import Path

FILE_NAME = "H114.graphml.gz"


def find_house_file():
    """Return the file's path under `TRIAD_EXPLORER_DATA`, or else say so and return None."""
    path = next(Path(os.environ["TRIAD_EXPLORER_DATA"]).rglob(FILE_NAME), None)
    if path is None:
        print(f"Skipping the 114th House: TRIAD_EXPLORER_DATA has no {FILE_NAME}.")
    return path
