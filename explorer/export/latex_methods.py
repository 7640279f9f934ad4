"""A methods paragraph as LaTeX source."""

import re
from collections.abc import Mapping

from explorer.export.latex_text import CHARACTER_COMMAND, CHARACTER_COMMAND_LINES, escape_text
from explorer.presentation.methods import Methods
from explorer.presentation.references import find_references

_SYMBOLS = {
    "θ̄": r"$\bar\theta$",
    "θ_ij": r"$\theta_{ij}$",
    "α": r"$\alpha$",
    "σ": r"$\sigma$",
}


def format_latex_methods(methods: Methods) -> str:
    r"""Convert a methods paragraph to LaTeX that needs no package, and cites its BibTeX.

    Parameters
    ----------
    methods : tuple of str
        The result of `describe_methods`.

    Returns
    -------
    str
        The paragraph, after any definitions that its characters need.

    Examples
    --------
    >>> from explorer import export, signed
    >>> methods = export.describe_methods(signed.toy())
    >>> r"\cite{hao2024proper}" in export.format_latex_methods(methods)
    True
    """
    citations = {
        reference.label: rf"{escape_text(reference.label)}~\cite{{{reference.key}}}"
        for reference in find_references(methods.paragraph)
    }
    source = escape_symbols(methods.paragraph, citations)
    definitions = CHARACTER_COMMAND_LINES if CHARACTER_COMMAND in source else ()
    return "\n".join([*definitions, source])


def escape_symbols(text: str, substitutions: Mapping[str, str] | None = None) -> str:
    """Escape `text`, with the model's symbols in math mode, and the source of `substitutions`."""
    # Spaces are parts of their own, as `escape_text` strips them.
    sources = {**_SYMBOLS, **(substitutions or {}), " ": " "}
    parts = re.split(f"({'|'.join(map(re.escape, sources))})", text)
    return "".join(sources.get(part) or escape_text(part) for part in parts)
