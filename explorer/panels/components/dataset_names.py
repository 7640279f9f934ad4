"""The names by which panels and links refer to networks.

toy             a key of `signed.DATASETS`
own-2           the user's second network
toy~3.12        an undirected network with the signs of the edges in rows 3 and 12 flipped
sampson~d3.12   a directed network with the signs of the arcs in rows 3 and 12 flipped
"""

import re
from collections.abc import Iterable

from explorer.presentation.network_titles import list_flipped_rows

# The name of the user's first network. The others are "own-2" and so on. Links omit all.
USER_DATASET = "own"
MAX_FLIPS = 200

_ARC_PREFIX = "d"
_FLIPS_PATTERN = re.compile(rf"({_ARC_PREFIX}?[0-9]{{1,8}}(\.[0-9]{{1,8}}){{0,{MAX_FLIPS - 1}}})?")
_FLIPS_SEPARATOR = "~"


def is_user_dataset(name: str) -> bool:
    """Return whether `name` has the form of the dataset name of a user's network."""
    return split_flips(name)[0].partition("-")[0] == USER_DATASET


def split_flips(name: str) -> tuple[str, str]:
    """Return the name of the unedited network, and the text of the flips, which may be empty."""
    base_name, _, flips = name.partition(_FLIPS_SEPARATOR)
    return base_name, flips


def lists_dataset(setting: object, base_name: str) -> bool:
    """Return whether the comma-separated names of `setting` have `base_name`, with any flips."""
    return any(split_flips(name)[0] == base_name for name in str(setting).split(","))


def join_flips(base_name: str, flips: str) -> str:
    """Return the name of the network `base_name` with `flips`, unless they cancel out."""
    return f"{base_name}{_FLIPS_SEPARATOR}{flips}" if count_flipped_edges(flips) else base_name


def parse_flips(text: str) -> tuple[int, ...]:
    """Return the flipped rows, in order, from text such as "3.12.3" or "d3.12"."""
    if not _FLIPS_PATTERN.fullmatch(text):
        raise ValueError(
            f"flips must be at most {MAX_FLIPS} edge numbers, joined by dots; got {text!r}."
        )
    return tuple(int(row) for row in text.removeprefix(_ARC_PREFIX).split(".") if row)


def format_flips(rows: Iterable[int], *, directed: bool) -> str:
    """Return the text for flips of `rows`, which are rows of arcs if `directed`."""
    text = ".".join(map(str, rows))
    return _ARC_PREFIX + text if directed and text else text


def has_arc_rows(flips: str) -> bool:
    """Return whether the rows in `flips` are those of the directed network."""
    return flips.startswith(_ARC_PREFIX)


def count_flipped_edges(flips: str) -> int:
    """Return the number of edges that `flips` lists an odd number of times."""
    return len(list_flipped_rows(parse_flips(flips)))
