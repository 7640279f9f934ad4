"""The signed backbones of bill co-sponsorship in the 93rd to 114th US Senate."""

__lazy_modules__ = ["explorer.signed.reading"]

import contextlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer.signed.cleaning import clean_edges
from explorer.signed.datasets.remote_file import RemoteFile
from explorer.signed.network import SignedNetwork
from explorer.signed.reading import read

SENATE_CITATION = "Neal 2020, and Aref and Neal 2020, as packaged by Talaga"

_BASE_URL = (
    "https://raw.githubusercontent.com/sztal/msb/92740af0ccca791fec29f8ca07ec5fee929ad124"
    "/data/congress/"
)
_CHECKSUMS = {
    93: "8d3203622ec3fe6901811477a40b0d4e03ec394666fa4784cd6250fbd6003e0e",
    94: "4d8fc996e6dbef837cadcd7e9ab14b14afe11fda0b438013229727ce43cceeb7",
    95: "b37dc220f9e320a64bf64e0cf250050f293784d377a100324c001faa0ad02a82",
    96: "b24400103e22ada59ffe0610e01c8dc7f0336efd67db78d15993bce6d00425c1",
    97: "7daa800ec9a6b6df783d1c75b0b1100989d8d7bf2d10aecbda6f89fa71b2f5b7",
    98: "79b69cda34d379429d080713016319ff398857647335607fe53a0094ee0fca8f",
    99: "84bb2eaa0d60ef6ed30d0e71656f201d6be0bb592d6d2470773e6464a7c9e9f5",
    100: "b74e952e7c2e1d6f94f94a988d1c8a072b0b3d74a9dd978846e95f21650fe4fc",
    101: "6ecaa2382057636a9930624ac400d4749c2c3acabe5c443e49d9b2b23ba30ff7",
    102: "16f5c422ad770e4857f7a610bfdadd4c4214866f8d90db45133c388d7d982e33",
    103: "0163e761b780cfe13493c3a2018dff1a1eeaa1c35d994cdb9867f025fd4b272e",
    104: "6a04792fc381e4fc109e29e3b888158ab399b3b272e01185e8d004a84fd7d8ab",
    105: "33d6872a22d1ea140dd248ff7a81ee8eb45be53aa7bc191447f3c236559daa9a",
    106: "7241ba2cfe3de2b4353e68f14f2d6aeff9f956f4a72fe039c42e5ea8515dde02",
    107: "b8fefb5064dbcafe0707a827173220b0487d3362c2afb0e64df8051fae1e7e25",
    108: "4d0021831614d704a97842e02109afd43a3345ce290e0ba9bf60cbd2877df9c7",
    109: "3e04bc932be1b5bc3b294390855f0cc30bb2577ca1083544cc13aa82297338a2",
    110: "eb959ec65c983f49494fa536e77ba91ea89cb0b1e1c5d93fd5250045aa1b6402",
    111: "cbf92e760512e5477dc59905986cde33e2314a4a31d5798ed584b6e459b0c5be",
    112: "4a53d0bd4cf8c7c01f1b4e220cbbd8bdb0f4af9c4bdecfc1f7ff92846149fb8f",
    113: "5be3666fb4696e277ec89eda191221041fae2bad546fee3540cc6b610e478df6",
    114: "26986516f892b9438c37d205c9f3750dbe5b113c428087a6ce2ecbc728c4cb91",
}
SENATE_FILES: dict[int, RemoteFile] = {
    number: RemoteFile(f"{_BASE_URL}S{number}.graphml.gz", checksum)
    for number, checksum in _CHECKSUMS.items()
}

_FIRST_CONGRESS_YEAR = 1789
SENATE_YEARS = {
    number: (_FIRST_CONGRESS_YEAR + 2 * number - 2, _FIRST_CONGRESS_YEAR + 2 * number - 1)
    for number in SENATE_FILES
}
_PARTY_NAMES = {"D": "Democrat", "R": "Republican", "I": "Independent", "C": "Conservative"}


def read_senate(path: Path, number: int) -> SignedNetwork:
    """Read one of `SENATE_FILES`, with labels such as "Nelson, B. (FL)" that every Senate shares.

    The files' node identifiers are row numbers, and two pairs of senators have the same name.
    """
    net = read(path)
    names = np.array(list(map(_repair_encoding, net.node_data["name"])), object)
    parties = np.array([_PARTY_NAMES[code] for code in net.node_data["party"]], object)
    net = clean_edges(
        names + " (" + net.node_data["state"] + ")",
        net.source,
        net.target,
        net.sign,
        node_data={"party": parties, "state": net.node_data["state"]},
    )
    first_year, last_year = SENATE_YEARS[number]
    return replace(net, provenance={"years": f"{first_year}–{last_year}"})


def _repair_encoding(name: str) -> str:
    """Restore UTF-8 that the publisher decoded as Mac OS Roman, as in "Men√©ndez"."""
    with contextlib.suppress(UnicodeError):
        return name.encode("mac_roman").decode()
    return name
