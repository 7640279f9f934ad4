import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from explorer import signed

TOY = signed.toy()


@pytest.mark.parametrize(
    ("negative", "message"),
    [
        (TOY.sign, "pass signs < 0"),
        (np.full(23, 0.5), "got 0.5"),
        (np.full(23, np.nan), "got nan"),
        (["-"] * 23, "got '-'"),
        ([True], "length 23"),
        (np.zeros((23, 1), bool), "length 23"),
    ],
)
def test_with_signs_rejects_invalid_mask(negative, message):
    with pytest.raises(ValueError, match=message):
        TOY.with_signs(negative)


@pytest.mark.parametrize("dtype", [bool, int, float, np.uint64])
def test_with_signs_accepts_booleans_or_zeros_and_ones(dtype):
    assert TOY.with_signs((~TOY.negative).astype(dtype)).sign.tolist() == (-TOY.sign).tolist()


def test_with_signs_rejects_signs_of_all_positive_network():
    positive = TOY.with_signs(np.zeros(23, bool))
    with pytest.raises(ValueError, match="a mask or positive signs"):
        positive.with_signs(positive.sign)
    assert positive.with_signs([True] * 23).n_negative == 23


def test_subnetwork_accepts_mask_and_rejects_indices():
    assert TOY.subnetwork([1] * 5 + [0] * 7).labels.tolist() == [0, 1, 2, 3, 4]
    for indices in [0, 1, 4], np.arange(12):
        with pytest.raises(ValueError, match="node_mask must"):
            TOY.subnetwork(indices)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"negative": TOY.sign}, "negative must be a bool array"),
        ({"negative": TOY.negative[1:]}, "length 23"),
        ({"labels": TOY.labels[:5]}, "target < 5"),
        ({"source": TOY.target}, "source < target"),
        ({"source": TOY.source[::-1], "target": TOY.target[::-1]}, "sorted"),
    ],
)
def test_constructor_rejects_inconsistent_arrays(fields, message):
    with pytest.raises(ValueError, match=message):
        replace(TOY, **fields)


def test_with_edges_rejects_repeated_pair():
    with pytest.raises(ValueError, match="repeated pair"):
        TOY.with_edges(np.array([0, 1]), np.array([1, 0]), np.array([True, False]))


def test_flip_records_successive_flips():
    assert TOY.flip(1).flip().flip(2).attrs == TOY.flip(1, 2).attrs
    assert TOY.flip(1, 2).attrs["flipped_edges"] == "1 2"


def test_attrs_record_edits_in_order():
    net = signed.randomize(TOY.flip(1), "stp", seed=3).flip(2).flip(2)
    net = net.with_signs(net.negative).with_signs(~net.negative).subnetwork(TOY.labels > 0)
    assert signed.randomize(net, "rewire", seed=4).attrs == {
        "dataset": "toy",
        "flipped_edges": "1",
        "randomized_by": "stp",
        "randomized_seed": 3,
        "edits": "flip(2); flip(2); with_signs; subnetwork; randomize(rewire, seed=4)",
    }


def test_repr_html_escapes_name_and_shows_cleaning_report():
    net = replace(signed.from_edges([("a", "b", 1), ("b", "b", 1)]), name="<i>A & B</i>")
    paragraph = BeautifulSoup(net._repr_html_(), "html.parser").p
    assert list(paragraph.strings) == [str(net), "Self-loops dropped: 1."]
    assert "mathjax_ignore" in paragraph["class"]


@pytest.mark.slow
def test_importing_signed_network_does_not_load_numba():
    code = "import sys; from explorer.signed import SignedNetwork; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
