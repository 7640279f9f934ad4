"""The words that the form uses for the options of the readers, and for their values."""

from collections.abc import Mapping
from typing import Any

from explorer.panels.data.upload.options import UploadedFile

# The form sets no other option.
OPTION_TITLES = {
    "sheet": "Sheet",
    "header": "Header row",
    "source": "Source column",
    "target": "Target column",
    "sign": "Sign column",
    "weight": "Weight column",
    "time": "Time column",
    "signs": "Meanings of codes",
    "midpoint": "Neutral rating",
    "unsigned": "Signs",
    "threshold": "Smallest weight kept",
    "directed": "Direction",
    "conflicts": "A pair with both signs",
    "two_mode": "Sources and targets",
    "encoding": "Text encoding",
    "nodes": "Node attributes",
    "largest_component": "Components",
    "method": "Correlation",
    "columns": "Variables",
    "exclude": "Left out",
    "missing": "Codes for missing values",
    "variables_in_rows": "Layout",
    "decimal": "Decimal separator",
}
VALUE_TITLES: dict[str, dict[Any, str]] = {
    "header": {False: "No header"},
    "conflicts": {
        "drop": "Leave the pair out",
        "negative": "Make it negative",
        "sum": "Add up its weights",
        "latest": "Use its latest sign",
    },
    "unsigned": {True: "None: every tie is positive"},
    "directed": {True: "From source to target"},
    "two_mode": {True: "Two different sets of nodes", False: "One set of nodes"},
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp1252": "Western (Windows-1252)",
        "mac_roman": "Western (Mac Roman)",
        "cp1250": "Central European (Windows-1250)",
        "iso8859-2": "Central European (ISO 8859-2)",
        "cp1257": "Baltic (Windows-1257)",
        "cp1251": "Cyrillic (Windows-1251)",
        "cp1253": "Greek (Windows-1253)",
        "cp1254": "Turkish (Windows-1254)",
        "cp1255": "Hebrew (Windows-1255)",
        "cp1256": "Arabic (Windows-1256)",
        "gb18030": "Simplified Chinese (GB 18030)",
        "cp950": "Traditional Chinese (Big5)",
        "cp932": "Japanese (Shift JIS)",
        "cp949": "Korean (Windows-949)",
    },
    "largest_component": {True: "Only the largest"},
    "method": {"spearman": "Spearman (ranks)"},
    "variables_in_rows": {True: "Each row is a variable", False: "Each column is a variable"},
    "decimal": {".": "Point: 1,234 is over a thousand", ",": "Comma: 1,234 is under two"},
}
SIGN_TITLES = {1: "Positive", -1: "Negative", 0: "Drop"}


def format_value(option: str, value: Any) -> str:
    """Return the text that the form shows for a value of `option`."""
    if isinstance(value, UploadedFile):
        return value.name
    if option == "signs":
        return ", ".join(value)
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {format_value(option, each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "None"
    return VALUE_TITLES.get(option, {}).get(value, str(value))


def format_error(message: str, options: Mapping[str, Any]) -> str:
    """Replace a leading name of one of `options` with its title, and the name of any file."""
    option, _, remainder = message.partition(" ")
    if option not in options:
        return message
    value = options[option]
    file_suffix = f" ({value.name})" if isinstance(value, UploadedFile) else ""
    return f"{OPTION_TITLES[option]}{file_suffix} {remainder}"
