"""Published files, unmodified."""

import numpy as np
import pytest

from explorer import signed

# Table 1 of Hao and Kovács 2024: nodes, edges, density and positive ratio.
TABLE_1 = {
    "slashdot": (82_052, 498_527, 0.00015, 0.76411),
    "congress": (219, 520, 0.02178, 0.79615),
    "bitcoin-alpha": (3766, 13_872, 0.00196, 0.91703),
    "bitcoin-otc": (5857, 21_131, 0.00123, 0.86271),
    "epinions": (119_070, 701_569, 0.00010, 0.83215),
}


@pytest.mark.usefixtures("data_directory")
@pytest.mark.parametrize(
    "name",
    [
        "congress",
        "bitcoin-alpha",
        "bitcoin-otc",
        pytest.param("slashdot", marks=pytest.mark.slow),
        pytest.param("epinions", marks=pytest.mark.slow),
    ],
)
def test_load_matches_published_summary(name):
    summary = signed.summary(signed.load(name))[["nodes", "edges", "density", "positive_ratio"]]
    assert tuple(round(value, 5) for value in summary) == TABLE_1[name]


@pytest.mark.usefixtures("data_directory")
@pytest.mark.parametrize(
    ("name", "expected_counts"), [("tribes", (16, 58, 29)), ("sampson", (18, 77, 40))]
)
def test_load_pajek_dataset_matches_expected_counts(name, expected_counts):
    network = signed.load(name)
    assert (network.n_nodes, network.n_edges, network.n_positive) == expected_counts


@pytest.fixture
def formats_directory(data_directory):
    if not (data_directory / "formats").is_dir():
        pytest.skip("needs published sample files, in formats/ under TRIAD_EXPLORER_DATA")
    return data_directory / "formats"


@pytest.mark.parametrize(
    ("name", "edge_count", "triangle_counts"),
    [
        ("out.convote", 520, [128, 7, 72, 0]),
        ("out.ucidata-gama", 58, [19, 2, 40, 7]),
        ("out.moreno_sampson_sampson", 110, [50, 83, 149, 39]),
        ("highland_tribes_edges.csv", 58, [19, 2, 40, 7]),
        ("Stranke94.net", 45, [15, 4, 91, 10]),
        ("international_relations_2000_2015.gml", 1316, [9205, 41, 38, 1]),
    ],
)
def test_read_published_file_matches_expected_counts(
    formats_directory, name, edge_count, triangle_counts
):
    network = signed.read(formats_directory / name)
    matrix = network.adjacency().toarray()
    p = (matrix > 0).astype(int)
    n = (matrix < 0).astype(int)
    # Each product's trace counts a triangle once for each of its closed walks with those signs.
    products = [(p @ p @ p, 6), (p @ p @ n, 2), (p @ n @ n, 2), (n @ n @ n, 6)]
    assert network.n_edges == edge_count
    actual_counts = [np.trace(product) / multiplicity for product, multiplicity in products]
    assert actual_counts == triangle_counts


@pytest.mark.parametrize(
    ("name", "message"), [("Sampson.paj", "2 networks"), ("GAMA.DAT", "UCINET's DL")]
)
def test_read_rejects_unsupported_published_file(formats_directory, name, message):
    with pytest.raises(ValueError, match=message):
        signed.read(formats_directory / name)
