"""The bqplot classes that panels use, as `LazyWidget`s: setting one up sends no message."""

import bqplot

from explorer.panels.framework.lazy_widgets import LazyWidget


class Axis(LazyWidget, bqplot.Axis):
    """A lazy `bqplot.Axis`."""


class Figure(LazyWidget, bqplot.Figure):
    """A lazy `bqplot.Figure`."""


class Label(LazyWidget, bqplot.Label):
    """A lazy `bqplot.Label`."""


class LinearScale(LazyWidget, bqplot.LinearScale):
    """A lazy `bqplot.LinearScale`."""


class Lines(LazyWidget, bqplot.Lines):
    """A lazy `bqplot.Lines`."""


class LogScale(LazyWidget, bqplot.LogScale):
    """A lazy `bqplot.LogScale`."""


class Scatter(LazyWidget, bqplot.Scatter):
    """A lazy `bqplot.Scatter`."""
