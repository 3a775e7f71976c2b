"""Measured numbers with their tolerances, and the score of a comparison of two.

Only Python's operators are used, so a value may be a float, an array or a tensor. Importing this needs no NumPy.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

#: Each measure, and the number of parts that it takes.
MEASURES = {"length": 1, "width": 1, "height": 1, "area": 1, "corners": 1, "angle": 2, "distance": 2, "count": 1}
#: The logit of a lead of one tolerance.
_SHARP = 6.0
#: Sides that differ by this share are a tie, so that 0.1 * 30 is 3.
_ROUNDING = 1e-9
#: The tolerance of a distance is this many cells at least.
_TOUCHING = 1.5


def greater(one: Any, other: Any) -> Any:
    """Return the greater of two values, entry by entry."""
    return (one + other + abs(one - other)) / 2


@dataclass(frozen=True)
class Estimate:
    """A value, and how far another may lie from it and be equal.

    The tolerance of a result is the most that any one operand's could move it. So ``a == 2 * b``, ``a / b == 2`` and
    ``a - 2 * b == 0`` allow much the same.
    """

    value: Any
    tolerance: Any = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value + other.value, greater(self.tolerance, other.tolerance))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, greater(self.tolerance, other.tolerance))

    def _crossed(self, other: "Estimate") -> Any:
        return greater(self.tolerance * abs(other.value), other.tolerance * abs(self.value))

    def __mul__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value * other.value, self._crossed(other))

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value / other.value, self._crossed(other) / abs(other.value) / abs(other.value))

    def logit(self, operator: str, other: "Estimate") -> Any:
        """Score a comparison by its margin, in tolerances. With none it is 60 or more, or -60 or less.

        It is NaN where a side is not finite.
        """
        lead = other - self if operator in ("<", "<=") else self - other
        rounding = _ROUNDING * (abs(self.value) + abs(other.value) + 1)
        if operator in ("==", "!="):
            margin = lead.tolerance + rounding - abs(lead.value)
            margin = margin if operator == "==" else -margin
        else:
            margin = lead.value + (rounding if operator in ("<=", ">=") else -rounding)
        return _SHARP * margin / (lead.tolerance + rounding / 10)


class Precision(NamedTuple):
    """What ``==`` allows: a share of the greater of two lengths, and some degrees. With neither, it is exact."""

    share: float = 0.0
    degrees: float = 0.0

    def of(self, measure: str, value: Any, pitch: Any) -> Estimate:
        """Give a measure its tolerance. ``pitch`` is the side of a cell where it was taken."""
        if measure in ("count", "corners") or not self.share:
            return Estimate(value)
        if measure == "angle":
            return Estimate(value, self.degrees)
        if measure == "distance":
            return Estimate(value, greater(self.share * value, _TOUCHING * pitch))
        return Estimate(value, value * (1 - (1 - self.share) ** 2 if measure == "area" else self.share))


#: That of things that are seen in a picture, unless their domain has its own.
IN_PICTURES = Precision(share=0.05, degrees=5.0)
