"""HTML and SVG from the Jinja templates in `explorer/templates/`, with autoescaping."""

__lazy_modules__ = ["jinja2"]

import functools
from typing import Any

import jinja2
from markupsafe import Markup


def render_template(template_name: str, /, **variables: Any) -> Markup:
    """Render a template. Every variable is escaped, unless it is already `Markup`.

    Parameters
    ----------
    template_name : str
        The path of the template, relative to `explorer/templates/`.
    **variables
        The template's variables. One that it uses and that is missing is an error.

    Returns
    -------
    markupsafe.Markup
        A string that another template inserts without escaping it again.

    Examples
    --------
    >>> print(render_template("framework/card_heading.html.j2", title="a < b"))
    <h3>a &lt; b</h3>
    """
    return Markup(_get_environment().get_template(template_name).render(variables))


@functools.cache
def _get_environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("explorer"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,  # avoids a stat call for each render
    )
