"""The definitions of the words for strokes. They label generated drawings; a model never calls them.

Each gives a logit: how far a measure is inside its tolerance. Paths are complex points, in cells, with y downwards.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from pydantic import PositiveFloat

from zeroc.core.settings import Settings, Span
from zeroc.domains.strokes.skeleton import length_of
from zeroc.domains.strokes.traces import resampled
from zeroc.domains.strokes.words import WORDS

_NO = -12.0
_WAYS = {"up": -1j, "down": 1j, "left": -1, "right": 1}


class Tolerances(Settings):
    """How far a drawing may stray before a word stops holding."""

    #: The gap or overshoot at a joint is this share of the stroke, but within this range of cells.
    share: PositiveFloat = 0.21
    reach: Span = (1.7, 5.5)
    #: Degrees from parallel or from a right angle, and from level or upright.
    angle: PositiveFloat = 22.0
    tilt: PositiveFloat = 18.0
    #: The ratio of two lengths that are the same, less one.
    length: PositiveFloat = 0.22

    def for_hand(self, untidy: float) -> "Tolerances":
        """A steady hand means what it draws, so its joints are held to less."""
        scale = min(1.0, 0.6 + 0.8 * untidy)
        reach = self.reach[0], max(self.reach[0], scale * self.reach[1])
        return self.model_copy(update={"share": scale * self.share, "reach": reach})

    def reach_of(self, length: float) -> float:
        """Return how near an end a point of a stroke counts as that end."""
        return float(np.clip(self.share * length, *self.reach))


class Stroke(NamedTuple):
    """A primitive, and its centre line."""

    kind: str
    path: np.ndarray


Figure = list[Stroke]


def _within(measure: float | np.ndarray, tolerance: float) -> np.ndarray:
    """At half the tolerance a word is nearly sure, and at twice it nearly impossible."""
    return 6.0 * np.tanh(np.log(tolerance / (np.asarray(measure) + 0.05 * tolerance) * 1.05)) * 1.4


class _StrokeMeasures:
    def __init__(self, stroke: Stroke, tolerances: Tolerances) -> None:
        self.kind, self.length = stroke.kind, length_of(stroke.path)
        self.points = points = resampled(stroke.path, max(8, int(2.5 * self.length)))
        self.closed, self.reach = stroke.kind == "Circle", tolerances.reach_of(self.length)
        along = np.linspace(0, self.length, len(points))
        self.to_end = np.minimum(along, along[::-1]) + 99 * self.closed
        self.centre, self.low = points.mean(), complex(points.real.min(), points.imag.min())
        self.high = complex(points.real.max(), points.imag.max())
        self.axis = np.exp(0.5j * np.angle(((points - self.centre) ** 2).sum()))
        self.hub = (self.low + self.high) / 2

    def inward(self, end: int) -> complex:
        """The direction in which it leaves the first or the last of its points."""
        points = self.points[:: 1 if end == 0 else -1]
        return complex(points[-1 if self.kind == "Line" else min(12, len(points) // 3)] - points[0])


def _attributes(own: _StrokeMeasures, tolerances: Tolerances) -> dict[str, float]:
    tilt = abs(np.degrees(np.angle(own.axis)))
    level, upright = _within(tilt, tolerances.tilt), _within(90 - tilt, tolerances.tilt)
    slanted, up = -max(level, upright), (own.axis.real * own.axis.imag < 0)
    found: dict[str, float | np.ndarray] = {"horizontal": level, "vertical": upright, "slanted": slanted}
    found |= {"rising": slanted if up else -8.4, "falling": -8.4 if up else slanted}
    opening = own.points[[0, -1]].mean() - own.centre
    found |= {f"opens_{name}": (55 - abs(np.degrees(np.angle(opening / way)))) / 8 for name, way in _WAYS.items()}
    return {name: float(value) for name, value in found.items()}


def _crossings(a: _StrokeMeasures, b: _StrokeMeasures, apart: np.ndarray) -> np.ndarray:
    """Return (n, 2): the places along each at which they pass through each other."""
    i, j = np.nonzero(apart[:-1, :-1] < 1.5)
    p, r, q, s = a.points[i], np.diff(a.points)[i], b.points[j], np.diff(b.points)[j]
    with np.errstate(all="ignore"):
        t, u = (((q - p).conj() * each).imag / (r.conj() * s).imag for each in (s, r))
    return np.stack([i, j], 1)[(t >= 0) & (t <= 1) & (u >= 0) & (u <= 1)]


def _joints(a: _StrokeMeasures, b: _StrokeMeasures, apart: np.ndarray, tolerances: Tolerances) -> dict[str, float]:
    """Judge each place where an end comes nearest to the other stroke, and each crossing."""
    gap, crossings = (
        min(a.reach, b.reach, 0.8 * tolerances.reach[1] + 0.2 * tolerances.reach[0]),
        _crossings(a, b, apart),
    )
    places = [(end, apart[end].argmin()) for end in (0, -1)] + [(apart[:, end].argmin(), end) for end in (0, -1)]
    i, j = np.array([*places, *crossings]).T
    near = np.where(np.arange(len(i)) < 4, _within(apart[i, j], gap), 8.4)
    # What runs past a short stroke by much of that one's length is no overshoot.
    past = [min(own.reach, max(tolerances.reach[0], 0.42 * other.length)) for own, other in ((a, b), (b, a))]
    at_a, at_b = _within(a.to_end[i], past[0]), _within(b.to_end[j], past[1])
    # An end that has passed through the other stroke is judged where it passed.
    for n in range(4):
        own = np.abs(crossings[:, n // 2] - (i, j)[n // 2][n] % apart.shape[n // 2])
        near[n] = _NO if (own < 5 * (a, b)[n // 2].reach).any() else near[n]
    # Two ends that stop short of a corner are further apart than either is from it.
    short = np.where(
        near > _NO, np.maximum(near, _within(apart[i, j], gap * (1.3 if a.reach > tolerances.reach[0] else 1))), near
    )
    meeting, ending = np.minimum(short, np.minimum(at_a, at_b)), np.minimum(near, at_a)
    best, first = meeting.argmax(), i % len(a.points) < len(a.points) / 2
    ways = a.inward(0 if first[best] else -1), b.inward(0 if j[best] % len(b.points) < len(b.points) / 2 else -1)
    corner = abs(np.degrees(np.angle(ways[0] * np.conj(ways[1]))))
    square = float(_within(abs(90 - corner), tolerances.angle))
    return {
        "meets": meeting[best],
        "perp_edge": min(meeting[best], square),
        "acute": min(meeting[best], -square if corner < 90 else -8.4),
        "obtuse": min(meeting[best], -square if corner > 90 else -8.4),
        "ends_on": np.minimum(ending, -at_b).max(),
        "spans": min(ending[first].max(initial=_NO), ending[~first].max(initial=_NO)),
        "crosses": np.minimum(-at_a, -at_b)[4:].max(initial=_NO),
        "touches": max(float(_within(apart.min(), gap)), meeting[best]),
    }


def _relations(a: _StrokeMeasures, b: _StrokeMeasures, apart: np.ndarray, tolerances: Tolerances) -> dict[str, float]:
    angle = np.degrees(abs(np.angle((a.axis / b.axis) ** 2))) / 2
    seen, own = (a.points - b.centre) / b.axis, ((b.points - b.centre) / b.axis).real
    beside = min(seen.real.max(), own.max()) - max(seen.real.min(), own.min())
    aside = max(abs(seen.imag.mean()), abs(((b.centre - a.centre) / a.axis).imag))
    parallel = min(_within(angle, tolerances.angle), 6 * (aside - 1))
    ratio, same = np.log(a.length / b.length), np.log1p(tolerances.length)
    alike, size = _within(abs(ratio), same), max(abs(a.high - a.low), abs(b.high - b.low))
    gaps = [a.low - b.low, b.high - a.high, b.low - a.high, a.low - b.high]
    within, left, above = min(min(z.real, z.imag) for z in gaps[:2]), gaps[2].real, gaps[2].imag
    found = _joints(a, b, apart, tolerances) | {
        "parallel": parallel,
        "faces": min(parallel, 16 * (beside / min(a.length, b.length) - 0.42)),
        "perpendicular": _within(90 - angle, tolerances.angle),
        "same_length": alike,
        "longer": -alike if ratio > 0 else -8.4,
        "centred_on": _within(np.abs(b.points - a.hub).min(), tolerances.reach_of(a.length / 4)) if a.closed else _NO,
        "from_centre": _within(np.abs(a.points[[0, -1]] - b.hub).min(), tolerances.reach_of(b.length / 4))
        if b.closed and not a.closed
        else _NO,
        "inside": 4 * (within - 0.7),
        "left_of": 4 * (left - 0.7),
        "above": 4 * (above - 0.7),
        "non_overlap": 4 * (max(max(z.real, z.imag) for z in gaps[2:]) - 0.7),
        "higher": 22 * ((b.centre - a.centre).imag / size - 0.15),
        "further_left": 22 * ((b.centre - a.centre).real / size - 0.15),
    }
    return {name: float(value) for name, value in found.items()}


def logits_of(
    strokes: Sequence[Stroke], tolerances: Tolerances, marks: Sequence[np.ndarray] = ()
) -> dict[str, np.ndarray]:
    """Return each word's (n,) or (n, n) logits, or NaN where it does not apply. ``marks`` are other ink."""
    measured, count = [_StrokeMeasures(stroke, tolerances) for stroke in strokes], len(strokes)
    tables = {word.name: np.full((count,) * word.arity, _NO, np.float32) for word in WORDS if not word.proposes}
    for number, own in enumerate(measured):
        for name, value in _attributes(own, tolerances).items():
            tables[name][number] = value
        others = np.concatenate([[1e6], *marks, *(each.points for each in measured if each is not own)])
        tables["loose"][number] = -_within(np.abs(own.points[[0, -1], None] - others).min(1).max(), 1.15 * own.reach)
    for one, other in combinations(range(count), 2):
        apart = np.abs(measured[one].points[:, None] - measured[other].points)
        for a, b, gaps in ((one, other, apart), (other, one, apart.T)):
            for name, value in _relations(measured[a], measured[b], gaps, tolerances).items():
                tables[name][a, b] = value
    tables["encloses"] = tables["inside"].T.copy()
    tables["perp_mid"] = np.minimum(np.maximum(tables["ends_on"], tables["ends_on"].T), tables["perpendicular"])
    for word in (word for word in WORDS if not word.proposes):
        table, barred = tables[word.name], [not word.applies_to(stroke.kind) for stroke in strokes]
        table[...] = ((table + table.T) / 2 if word.symmetric else table).clip(_NO, -_NO)
        table[barred] = table.T[barred] = np.nan
    return tables
