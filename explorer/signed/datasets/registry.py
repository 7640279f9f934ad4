"""The named datasets. The API, the panels and the command line all list them from `DATASETS`."""

__lazy_modules__ = ["explorer.signed.reading"]

import functools
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.core.validation import validate_choice
from explorer.signed.datasets.remote_file import ProgressCallback, RemoteFile
from explorer.signed.datasets.senate import SENATE_CITATION, SENATE_FILES, read_senate
from explorer.signed.generators import planted, reference
from explorer.signed.network import SignedNetwork
from explorer.signed.reading import read
from explorer.signed.row_selection import CONFLICT_RULES


@dataclass(frozen=True)
class Dataset:
    """An entry of `DATASETS`.

    Attributes
    ----------
    title, description, citation : str
        The display name, description and credit that the dashboard shows.
    source : RemoteFile or callable
        The file to download, or a function with no arguments that generates the network.
    archive_member : str
        The file to read, if the download is a zip archive.
    read_file : callable, optional
        Reads the download in place of `read`, if its labels need more than cleaning.
    is_large : bool
        Whether the network has half a million edges or more.
    has_direction : bool
        Whether `load` accepts `directed=True`.
    row_count : int
        The number of rows in the file. It keeps `citation` from being applied to a user's network
        that has the same name.
    """

    title: str
    description: str
    citation: str
    source: RemoteFile | Callable[[], SignedNetwork]
    archive_member: str = ""
    read_file: Callable[[Path], SignedNetwork] | None = None
    is_large: bool = False
    has_direction: bool = False
    row_count: int = 0

    @property
    def is_made_for_direction(self) -> bool:
        """Whether the dataset is generated to show direction, so that panels use it at once."""
        return self.has_direction and not self.is_remote

    @property
    def is_remote(self) -> bool:
        """Whether the dataset is downloaded, not generated."""
        return isinstance(self.source, RemoteFile)

    def find_file(self) -> Path | None:
        """Return the dataset's local file, or None if it is generated or not downloaded."""
        return self.source.find() if isinstance(self.source, RemoteFile) else None

    def is_available(self) -> bool:
        """Return whether the dataset can be loaded without a download."""
        return not self.is_remote or self.find_file() is not None


_SNAP_URL = "https://snap.stanford.edu/data/"
_GITHUB_URL = "https://raw.githubusercontent.com/"
_PAJEK_ARCHIVE = RemoteFile(
    f"{_GITHUB_URL}bavla/Nets/7ec138b740b86f4455687eabfc51ba949b5346cf"
    "/data/Pajek/soc/signed/sigdata.zip",
    "7fc4398fa8e72880acca859e653cde6eea46edb70564c06637759b6ccea38677",
)
_KUMAR_CITATION = "Kumar et al. 2016, from SNAP"
_LESKOVEC_CITATION = "Leskovec, Huttenlocher and Kleinberg 2010, from SNAP"
_GENERATED_CITATION = "Generated, after Hao and Kovács 2024"
_PLANTED_CITATION = "Generated"
_PAPER_NODE_COUNT = 120_000
_SB_DESCRIPTION = (
    "Strongly balanced (SB) by construction: two factions, friends within and enemies between."
)
_EC_DESCRIPTION = "Grown by edge copying (EC), so it holds no unbalanced pattern."

DATASETS = {
    "toy": Dataset(
        "Toy network",
        "Two factions, even and odd. Node 0 is friendly and node 1 is hostile.",
        _GENERATED_CITATION,
        reference.toy,
    ),
    "tribes": Dataset(
        "Highland tribes",
        "Alliances and enmities among tribes of the New Guinea highlands.",
        "Read 1954, from the Pajek datasets",
        _PAJEK_ARCHIVE,
        archive_member="GAMA.NET",
        row_count=116,
    ),
    "sampson": Dataset(
        "Sampson's monks",
        "Likes and dislikes among the novices of a monastery.",
        "Sampson 1968, from the Pajek datasets",
        _PAJEK_ARCHIVE,
        archive_member="SAM_AFF4.NET",
        has_direction=True,
        row_count=103,
    ),
    "congress": Dataset(
        "Congress",
        "Favourable and unfavourable mentions on the floor of the US House in 2005.",
        "Thomas, Pang and Lee 2006, cleaned by Hao and Kovács 2024",
        RemoteFile(
            f"{_GITHUB_URL}hbj153/null_model_graphlet/2265270ba962f14954be9053f005e1e5c16b04eb"
            "/datasets/processed_lcc_Congress.csv",
            "bd47945e1f6df811f2cab67e57df7af2ae78a6297ee69ca97f6eb2b269e548ff",
        ),
        row_count=520,
    ),
    "senate-114": Dataset(
        "US Senate, 2015–16",
        "Senators who sponsored unusually many or few bills together, in the 114th Senate.",
        SENATE_CITATION,
        SENATE_FILES[114],
        read_file=functools.partial(read_senate, number=114),
        row_count=3696,
    ),
    "bitcoin-alpha": Dataset(
        "Bitcoin-Alpha",
        "Trust and distrust among traders on Bitcoin Alpha.",
        _KUMAR_CITATION,
        RemoteFile(
            f"{_SNAP_URL}soc-sign-bitcoinalpha.csv.gz",
            "3a178611b9c2f39c9a0dc75936f28557317f1733319b49da4838232b3757cd76",
        ),
        has_direction=True,
        row_count=24_186,
    ),
    "bitcoin-otc": Dataset(
        "Bitcoin-OTC",
        "Trust and distrust among traders on Bitcoin OTC.",
        _KUMAR_CITATION,
        RemoteFile(
            f"{_SNAP_URL}soc-sign-bitcoinotc.csv.gz",
            "6424ac981dad3a019f697fc1b9fcd85c19d8d9f039797758e9ffb6fea100c373",
        ),
        has_direction=True,
        row_count=35_592,
    ),
    "slashdot": Dataset(
        "Slashdot",
        "Friends and foes on the news site Slashdot, in February 2009.",
        _LESKOVEC_CITATION,
        RemoteFile(
            f"{_SNAP_URL}soc-sign-Slashdot090221.txt.gz",
            "55e69b402f2d40bc40e36c7c1211557a3d61927d5a45817f8d3db2d367080ca7",
        ),
        has_direction=True,
        is_large=True,
        row_count=549_202,
    ),
    "epinions": Dataset(
        "Epinions",
        "Trust and distrust among reviewers on Epinions.",
        _LESKOVEC_CITATION,
        RemoteFile(
            f"{_SNAP_URL}soc-sign-epinions.txt.gz",
            "214513a32f1375695ceab7d7581e463ebe44daa573492de699b0c5d1cf3dde60",
        ),
        has_direction=True,
        is_large=True,
        row_count=841_372,
    ),
    "sb-reference": Dataset(
        "SB reference", _SB_DESCRIPTION, _GENERATED_CITATION, reference.sb_reference
    ),
    "sb-reversed": Dataset(
        "SB reversed",
        "The SB reference with every sign reversed.",
        _GENERATED_CITATION,
        reference.sb_reversed,
    ),
    "sb-rewired": Dataset(
        "SB rewired",
        "The SB reference with its edges rewired at random, which undoes its balance.",
        _GENERATED_CITATION,
        reference.sb_rewired,
    ),
    "ec-reference": Dataset(
        "EC reference", _EC_DESCRIPTION, _GENERATED_CITATION, reference.ec_reference
    ),
    "node-copying": Dataset(
        "Node copying",
        "Grown by new nodes that copy some of an older node's edges, with their signs.",
        _GENERATED_CITATION,
        reference.node_copying,
    ),
    "toy-directed": Dataset(
        "Directed toy",
        "Two factions, even and odd, with one-way ties, mutual ties and one conflicting pair.",
        _PLANTED_CITATION,
        planted.directed_toy,
        has_direction=True,
    ),
    "hierarchy": Dataset(
        "Planted hierarchy",
        "Nodes like those above them and dislike those below, with 10% of the signs flipped.",
        _PLANTED_CITATION,
        planted.planted_hierarchy,
        has_direction=True,
    ),
    "factions": Dataset(
        "Planted factions",
        "Nodes like their own faction and dislike the other, with 10% of the signs flipped.",
        _PLANTED_CITATION,
        planted.planted_factions,
        has_direction=True,
    ),
    "three-factions": Dataset(
        "Three camps",
        "Three mutually hostile factions of eight, with 5% of the signs flipped.",
        _PLANTED_CITATION,
        functools.partial(planted.planted_factions, 24, faction_count=3, density=0.3, noise=0.05),
    ),
    "sb-reference-large": Dataset(
        "SB reference, paper's size",
        _SB_DESCRIPTION,
        _GENERATED_CITATION,
        functools.partial(reference.sb_reference, _PAPER_NODE_COUNT),
        is_large=True,
    ),
    "ec-reference-large": Dataset(
        "EC reference, paper's size",
        _EC_DESCRIPTION,
        _GENERATED_CITATION,
        functools.partial(reference.ec_reference, _PAPER_NODE_COUNT),
        is_large=True,
    ),
}


def load(
    name: str,
    *,
    directed: bool = False,
    conflicts: str = "drop",
    progress: bool | ProgressCallback = True,
) -> SignedNetwork:
    """Load a named dataset.

    An empirical dataset is downloaded on first use. It is cleaned as in the paper, so only its
    largest component is kept.

    Parameters
    ----------
    name : str
        A key of `DATASETS`.
    directed : bool, default False
        Whether to keep each edge's direction, if the dataset has one.
    conflicts : {"drop", "negative", "sum", "latest"}, default "drop"
        The rule for a pair with both signs, as in `read`.
    progress : bool or callable, default True
        Whether to show a progress bar for a download, or a function to call with the numbers of
        received and total bytes. The total is 0 if it is unknown.

    Returns
    -------
    SignedNetwork
        The network, called `name`.

    Raises
    ------
    ValueError
        If `name` is not in `DATASETS`, or the dataset has no direction or times to use.
    OSError
        If the download fails.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.load("toy").n_nodes
    12
    """
    dataset = DATASETS[validate_choice("dataset name", name, DATASETS)]
    validate_choice("conflicts", conflicts, CONFLICT_RULES)
    if directed and not dataset.has_direction:
        names = ", ".join(key for key, entry in DATASETS.items() if entry.has_direction)
        raise ValueError(f"directed=True needs one of the datasets {names}; got {name!r}.")
    record = {} if conflicts == "drop" else {"conflicts": conflicts}
    if not isinstance(dataset.source, RemoteFile):
        net = dataset.source()
        if net.directed and not directed:  # a way to load it, and so not an edit
            net = replace(net.to_undirected(conflicts), provenance={**net.provenance, **record})
        return replace(net, name=name)
    read_file = functools.partial(
        read, directed=directed, conflicts=conflicts, largest_component=True
    )
    path = dataset.source.fetch(progress)
    if dataset.read_file:
        net = dataset.read_file(path)
    elif dataset.archive_member:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as directory:
            net = read_file(archive.extract(dataset.archive_member, directory))
    else:
        net = read_file(path)
    return replace(net, name=name, provenance=record)
