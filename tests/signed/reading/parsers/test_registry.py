from explorer.signed.reading.format_detection import Format
from explorer.signed.reading.parsers.registry import PARSERS


def test_registry_has_parser_for_each_format():
    assert set(PARSERS) == set(Format)
