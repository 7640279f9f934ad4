from explorer.presentation.patterns import find_separators, format_pattern_name, get_node_positions
from explorer.signed.counting.patterns import PATTERNS


def test_format_pattern_name_uses_minus_signs_and_is_reversible():
    assert format_pattern_name("triangle +--") == "triangle +−−"
    assert [PATTERNS.resolve_name(format_pattern_name(name)) for name in PATTERNS] == list(PATTERNS)


def test_get_node_positions_gives_distinct_points_in_unit_square():
    for pattern in PATTERNS.values():
        positions = get_node_positions(pattern)
        assert len(set(positions)) == pattern.n_nodes
        assert all(0 <= x <= 1 and 0 <= y <= 1 for x, y in positions)


def test_find_separators_divides_families_and_balance_classes():
    assert find_separators(PATTERNS.values()) == {
        2: "balance",
        4: "family",
        7: "balance",
        15: "family",
        20: "balance",
        29: "family",
        33: "balance",
    }


def test_find_separators_divides_families_of_equal_balance():
    assert find_separators([PATTERNS["triangle +++"], PATTERNS["square ++++"]]) == {1: "family"}
