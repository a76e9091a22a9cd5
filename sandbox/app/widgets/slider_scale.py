"""The mapping between a slider's position and its value."""

import math
from typing import NamedTuple


class SliderScale(NamedTuple):
    """The values at the two ends of a slider. The scale is logarithmic if they are positive, and far apart."""

    low: float
    high: float

    @property
    def is_logarithmic(self) -> bool:
        return self.low > 0 and self.high >= 50 * self.low

    def fraction_of(self, value: float) -> float:
        """Return the slider's position for a value, from 0 at the left end to 1 at the right."""
        low, high = self
        if self.is_logarithmic:
            return math.log(max(value, low) / low) / math.log(high / low)
        return (value - low) / (high - low)

    def value_at(self, fraction: float, is_whole: bool = False) -> float:
        """Return the value at a slider position, rounded to about three digits, as a mouse cannot aim more finely."""
        low, high = self
        value = low * (high / low) ** fraction if self.is_logarithmic else low + (high - low) * fraction
        digits = 2 - math.floor(math.log10(value if self.is_logarithmic else (high - low) / 2))
        rounded = round(value, min(digits, 0) if is_whole else digits)
        return high if fraction == 1 else low if fraction == 0 else min(max(rounded, low), high)
