"""CSV conventions shared by the writer and the reader."""

# This prefix marks the constant columns that record how a table was computed.
METADATA_PREFIX = "meta_"
VERSION_KEY = "triad_explorer"  # the metadata entry that holds the package version
VERSION_COLUMN = METADATA_PREFIX + VERSION_KEY  # identifies a file as this package's export

# The apostrophe is included so that escaping is reversible.
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def escape_formula(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet could evaluate `text` as a formula."""
    return "'" + text if text.lstrip(" ").startswith(_FORMULA_PREFIXES) else text


def unescape_formula(text: str) -> str:
    """Invert `escape_formula`."""
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text
