"""The colors and font sizes that panels and figures share.

The hues stay distinct under the common kinds of color blindness, and are mid-toned so that they
read on light and dark pages alike.
"""

import math

POSITIVE = "#2b7bba"
NEGATIVE = "#d6452f"
FACTIONS = ("#f0c233", "#a3a9b1")
THEORY = "#8a63c9"
RISING = "#e08a00"
FALLING = "#009e86"
MUTED = "#868e98"
FOREGROUND = "#1f2630"
SERIES = ("#e08a00", "#56b4e9", "#009e86", "#cc79a7", "#8a63c9", "#868e98")

# In pixels on a page; a printed figure uses the same proportions.
SMALL_FONT_SIZE = 12
BODY_FONT_SIZE = 14
TITLE_FONT_SIZE = 20
MAX_INNER_LABEL_LENGTH = 2  # characters that fit inside a drawn node

_SATURATION_Z = 30


def compute_z_shade(z: float) -> float:
    """Map a z-score to [-1, 1], from red to blue. NaN maps to 0.

    The scale is logarithmic, as z runs from under 2 to the thousands.
    """
    if math.isnan(z):
        return 0.0
    return math.copysign(min(1, math.log1p(abs(z)) / math.log1p(_SATURATION_Z)), z)
