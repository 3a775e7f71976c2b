"""Leads: the lines by which a symbol is wired into a page. They are known by where they lie, which is computed."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from zeroc.core.scene import Scene
from zeroc.domains.strokes.tracing.skeleton import spans_of

#: How far from the rest of its figure a lead may start, and how far within it, as shares of the rest's breadth; and
#: the least that this breadth is taken to be, as a share of the lead.
_NEAR, _BURIED, _THIN = 0.7, 0.25, 0.3
#: Leads are this long at least, as a share of the body's size: a pair that face away from each other, and any other.
_PAIRED, _ALONE = 0.25, 0.7
#: The cosine from which two leads are in one row.
_IN_A_ROW = 0.97


class Lead(NamedTuple):
    """A line that points away from all the rest of a figure."""

    #: Its place among the figure's strokes.
    number: int
    #: Its inner end, and the way from there to the other, as complex numbers.
    start: complex
    way: complex


def course_of(scene: Scene, stroke: int) -> np.ndarray:
    """Return a stroke's cells as complex points."""
    return scene.field.cells.position[scene.members[stroke], :2] @ np.array([1, 1j])


def size_of(points: np.ndarray) -> float:
    """Return the greatest distance between some complex points."""
    return float(spans_of(points).max())


def _leads_along(number: int, strokes: Sequence[np.ndarray]) -> list[Lead]:
    """Return the ends of a line that stand out from the rest: one if it starts there, and two if it passes through."""
    own, rest = strokes[number], np.concatenate([*strokes[:number], *strokes[number + 1 :]])
    one = own[np.abs(own - own.mean()).argmax()]
    inner, outer = sorted((one, own[np.abs(own - one).argmax()]), key=lambda end: np.abs(rest - end).min())
    if not (length := abs(outer - inner)):
        return []
    way = (outer - inner) / length
    seen = (rest - inner) / way
    low, high, breadth = float(seen.real.min()), float(seen.real.max()), float(np.ptp(seen.imag))
    reach = min(max(breadth, _THIN * length), length)
    if high < _BURIED * reach and np.abs(seen).min() < _NEAR * reach:
        return [Lead(number, complex(inner), complex(outer - inner))]
    is_through = seen.imag.min() < -_BURIED * breadth and seen.imag.max() > _BURIED * breadth
    if is_through and min(low, length - high) > _PAIRED * (high - low):
        return [Lead(number, inner + low * way, -low * way), Lead(number, inner + high * way, (length - high) * way)]
    return []


def _in_a_row(one: Lead, other: Lead) -> bool:
    ways = (-one.way, other.way, other.start + other.way - one.start - one.way)
    return all(np.cos(np.angle(a / b)) > _IN_A_ROW for a, b in combinations(ways, 2))


def leads_of(strokes: Sequence[np.ndarray], kinds: Sequence[str]) -> list[Lead]:
    """Return the leads of a figure whose strokes are given as complex points; or none, if it is no symbol.

    A symbol has a body of several strokes or a circle, with two leads in a row or else a long one.
    """
    lines = (number for number, kind in enumerate(kinds) if kind == "Line" and len(kinds) > 1)
    found = [_leads_along(number, strokes) for number in lines]
    # A bar across a wire stands out at both ends too.
    leads = [own[0] for own in found if len(own) == 1] or [lead for own in found for lead in own]
    body = [number for number in range(len(kinds)) if all(number != lead.number for lead in leads)]
    if not body or (len(body) < 2 and kinds[body[0]] != "Circle"):
        return []
    size = size_of(np.concatenate([strokes[number] for number in body]))
    long = [lead for lead in leads if abs(lead.way) > _PAIRED * size]
    is_wired = any(_in_a_row(*pair) for pair in combinations(long, 2))
    return long if is_wired or any(abs(lead.way) > _ALONE * size for lead in long) else []
