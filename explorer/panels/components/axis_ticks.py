"""Ticks for a horizontal axis of counts, whose labels must fit the narrowest card."""

from explorer.panels.framework import plotting

COUNT_FORMAT = ",d"
_MIN_AXIS_WIDTH_PIXELS = 200
_RIGHT_MARGIN_PIXELS = 24
_CHARACTER_WIDTH_PIXELS = 7.5
_LABEL_GAP_PIXELS = 6
_MAX_INTERVALS = 6
_MAX_FALLBACK_INTERVALS = 20


def compute_count_ticks(low: float, high: float) -> list[float]:
    """Return round integers in [low, high] whose labels neither overlap nor leave the figure.

    Examples
    --------
    >>> compute_count_ticks(0, 5)
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]
    >>> compute_count_ticks(0, 5_000_000)
    [0.0, 2000000.0, 4000000.0]
    """
    pixels_per_unit = _MIN_AXIS_WIDTH_PIXELS / (high - low)
    label_width = _CHARACTER_WIDTH_PIXELS * len(f"{high:,.0f}")
    max_tick = high - max(0, label_width / 2 - _RIGHT_MARGIN_PIXELS) / pixels_per_unit
    min_spacing = (label_width + _LABEL_GAP_PIXELS) / pixels_per_unit

    def list_ticks(interval_count: int) -> list[float]:
        candidates = plotting.compute_ticks(low, high, interval_count, integer=True)
        return [tick for tick in candidates if tick <= max_tick]

    def has_room(ticks: list[float]) -> bool:
        return len(ticks) > 1 and ticks[1] - ticks[0] >= min_spacing

    for interval_count in range(_MAX_INTERVALS, 0, -1):
        if has_room(ticks := list_ticks(interval_count)):
            return ticks
    # Long labels fit no round step, so keep the outermost ticks of the coarsest grid that has room.
    for interval_count in range(1, _MAX_FALLBACK_INTERVALS + 1):
        ticks = list_ticks(interval_count)
        if has_room(outer_ticks := ticks[:1] + ticks[-1:]):
            return outer_ticks
    return ticks[:1]
