import numpy as np

from explorer import signed
from explorer.figures import null_models
from explorer.presentation.faction_layout import FactionLayout


def list_drawn_edges(axes):
    """Return (source, target, is_negative, is_thick) for each line, with nodes as indices."""
    *edge_collections, nodes = axes.collections
    positions = nodes.get_offsets().tolist()
    edges = []
    for collection in edge_collections:
        is_negative = collection.get_linestyle()[0][1] is not None
        lines = zip(collection.get_segments(), collection.get_linewidth(), strict=True)
        for segment, width in lines:
            source, target = map(positions.index, segment.tolist())
            edges.append((source, target, is_negative, width > 1))
    return sorted(edges)


def list_edges(net):
    return sorted(zip(net.source, net.target, net.negative, strict=True))


def test_null_models_draws_samples_with_changed_edges_thick():
    toy = signed.toy()
    samples = {null: signed.randomize(toy, null, seed=1) for null in ("rewire", "sign-shuffle")}
    figure = null_models(toy, samples)
    assert figure.attrs["randomized_by"] == "rewire sign-shuffle"
    titles = [axes.get_title().splitlines()[0] for axes in figure.axes]
    assert titles == ["Original", "Rewire", "Sign shuffle"]
    for axes, net in zip(figure.axes, [toy, *samples.values()], strict=True):
        np.testing.assert_array_equal(axes.collections[-1].get_offsets(), signed.layout(toy))
        expected = [(*edge, edge not in list_edges(toy)) for edge in list_edges(net)]
        assert list_drawn_edges(axes) == expected


def test_null_models_uses_given_layout_and_custom_names():
    toy = signed.toy()
    layout = FactionLayout(np.zeros(12, int), np.random.default_rng(0).random((12, 2)))
    figure = null_models(toy, {name: toy.flip(0) for name in "abc"}, layout=layout)
    assert [axes.get_title() for axes in figure.axes] == ["Original", "a", "b", "c"]
    assert figure.axes[0].get_gridspec().get_geometry() == (2, 3)
    np.testing.assert_array_equal(figure.axes[-1].collections[-1].get_offsets(), layout.positions)
