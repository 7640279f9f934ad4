"""The speed baseline and an independent check of counts: plain enumeration in optimised C.

    counts, seconds = count_patterns(source, target, sign)

`counts` maps each of the 35 pattern names to its induced count. `seconds` is the CPU time of the
enumeration alone, which is what one null sample costs when it is counted the plain way.
Needs numpy, scipy and a C compiler named `cc`.
"""

import ctypes
import functools
import itertools
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import scipy.sparse

RIM = [(0, 1), (1, 2), (2, 3), (3, 0)]
CHORDS = [(0, 2), (1, 3)]
FAMILIES = ["square", "squareZ", "squareX"]


def get_pattern_name(signs: tuple[str, ...]) -> str:
    """Name the pattern whose rim and chords carry `signs`; '' is a missing chord."""
    sign = {frozenset(pair): s for pair, s in zip(RIM + CHORDS, signs, strict=True)}
    chord_count = len("".join(signs)) - 4
    candidate_names = []
    for order in itertools.permutations(range(4)):
        rim, chords = (
            "".join(sign[frozenset((order[i], order[j]))] for i, j in pairs)
            for pairs in (RIM, CHORDS[:chord_count])
        )
        if len(rim) == 4 and len(chords) == chord_count:
            candidate_names.append(f"{FAMILIES[chord_count]} {rim} {chords}".strip())
    return min(candidate_names)


@functools.cache
def _get_names_by_code() -> dict[int, str]:
    codes = enumerate(itertools.product(["", "+", "-"], repeat=6))
    return {code: get_pattern_name(signs) for code, signs in codes if all(signs[:4])}


@functools.cache
def _compile_library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as directory:
        library_path = f"{directory}/plain_census.so"
        source = Path(__file__).with_suffix(".c")
        subprocess.run(
            ["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", library_path],
            check=True,
        )
        return ctypes.CDLL(library_path)


def count_patterns(source, target, sign) -> tuple[dict[str, int], float]:
    """Count a simple undirected network given as three equal-length sequences."""
    _, endpoints = np.unique(np.concatenate([source, target]), return_inverse=True)
    rank = np.argsort(np.argsort(np.bincount(endpoints), kind="stable"))
    rows = rank[endpoints]
    states = np.tile(np.where(np.asarray(sign) > 0, 1, 2).astype(np.int8), 2)
    graph = scipy.sparse.csr_array((states, (rows, np.roll(rows, len(source)))))
    graph.sort_indices()

    triangles = np.zeros(4, np.int64)
    cycles = np.zeros(3**6, np.int64)
    arrays = (
        graph.indptr.astype(np.int64),
        graph.indices.astype(np.int32),
        graph.data,
        triangles,
        cycles,
    )
    enumerate_all = _compile_library().enumerate
    start_time = time.thread_time()
    enumerate_all(len(rank), *(array.ctypes.data_as(ctypes.c_void_p) for array in arrays))
    seconds = time.thread_time() - start_time

    counts = Counter({f"triangle {'+' * (3 - k)}{'-' * k}": int(triangles[k]) for k in range(4)})
    for code, name in _get_names_by_code().items():
        counts[name] += int(cycles[code])
    # A 4-clique holds three 4-cycles.
    for name in counts:
        if name.startswith("squareX"):
            counts[name] //= 3
    return dict(counts), seconds
