"""Triad Explorer: balance in signed networks, and the heterogeneous Strauss model.

The science is in `explorer.signed` and `explorer.strauss`; `dashboard()` shows both.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from explorer.core.version import __version__

if TYPE_CHECKING:
    from explorer.panels import Dashboard

__all__ = ["__version__", "dashboard"]


def dashboard(state: str = "") -> Dashboard:
    """Create the dashboard, which shows every panel in one widget.

    Parameters
    ----------
    state : str
        A share link, or the `state` of another dashboard.

    Returns
    -------
    Dashboard
        The widget. `dashboard()["balance"]` is one of its panels.

    Examples
    --------
    >>> app = dashboard("tab=growth&growth.step=3")
    >>> app["growth"].settings["step"]
    3
    >>> app.close()
    """
    from explorer.panels import Dashboard  # the widget libraries are slow to import

    return Dashboard(state)
