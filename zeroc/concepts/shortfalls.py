"""Saying why a ``where`` line fails: "a is 1.6 times b, not over 2"."""

import math
from collections.abc import Mapping, Sequence

from zeroc.concepts.expressions import MIRRORED, Arithmetic, Comparison, Expression, Measurement, Numeral, constant

_WANTED = {
    "<": "not under {}",
    "<=": "not at most {}",
    "==": "not {}",
    "!=": "which must differ from {}",
    ">=": "not at least {}",
    ">": "not over {}",
}
_WITHOUT = {
    "angle": "a part has no direction",
    "distance": "a part has no members",
    "corners": "only one region or outline has them",
}


def shown(value: float, *others: float) -> str:
    """Round a number to two figures or a whole number, but not so far that it looks like another that it is not.

    >>> shown(1.63), shown(44.4), shown(1.996, 2), shown(2.0, 2)
    ('1.6', '44', '1.996', '2')
    """
    digits = max(0, 1 - math.floor(math.log10(abs(value)))) if value else 0
    near = [other for other in others if not math.isclose(value, other)]
    while digits < 9 and any(abs(value - other) < 10**-digits for other in near):
        digits += 1
    return str(Numeral(round(value, digits)))


def _multiple(side: Expression) -> tuple[float, Measurement] | None:
    """Read a side as a positive number times a measure of one part."""
    if isinstance(side, Measurement):
        return (1, side) if len(side.parts) == 1 else None
    if not isinstance(side, Arithmetic) or side.operator in "+-":
        return None
    orders = [(side.left, side.right), (side.right, side.left)]
    for measured, number in orders if side.operator == "*" else orders[:1]:
        inner, factor = _multiple(measured), constant(number)
        if inner and factor and factor > 0:
            return (inner[0] * factor if side.operator == "*" else inner[0] / factor), inner[1]
    return None


def _ratio(left: Expression, right: Expression) -> tuple[Measurement, Measurement, float] | None:
    """Read two sides as a bound on the ratio of one measure of two parts."""
    bound = constant(right)
    if bound is not None and isinstance(left, Arithmetic) and left.operator == "/":
        one, other = _multiple(left.left), _multiple(left.right)
    else:
        one, other = _multiple(left), _multiple(right)
    if not one or not other or one[1].measure != other[1].measure:
        return None
    return one[1], other[1], (1 if bound is None else bound) * other[0] / one[0]


def shortfall(line: Comparison, place: int, sides: Sequence[float], taken: Mapping[Measurement, float]) -> str:
    """Explain the failure of the operator at some place, given the value of each side and of each measure."""
    for measurement, value in taken.items():
        if math.isnan(value):
            return f"there is no {measurement}, as {_WITHOUT[measurement.measure]}"
    for side, value in zip(line.sides, sides, strict=True):
        if not math.isfinite(value):
            return f"{side} divides by zero"
    sign, own, other = line.operators[place], place, place + 1
    if constant(line.sides[own]) is not None:
        sign, own, other = MIRRORED[sign], other, own
    left, right = line.sides[own], line.sides[other]
    ratio = _ratio(left, right)
    if ratio and taken[ratio[1]]:
        above, below, bound = ratio
        times = shown(taken[above] / taken[below], bound)
        (first,), (second,) = above.parts, below.parts
        if above.measure != "length":
            first, second = f"the {above.measure} of {first}", f"that of {second}"
        return f"{first} is {times} times {second}, {_WANTED[sign].format(f'{bound:g}')}"
    wanted = (
        f"{right}, which is {shown(sides[other], sides[own])}" if constant(right) is None else f"{sides[other]:.12g}"
    )
    return f"{left} is {shown(sides[own], sides[other])}, {_WANTED[sign].format(wanted)}"
