"""The definitions of the words for strokes. They label generated drawings, and make the geometric baseline.

A learned model never calls them. Each gives a logit: how far a measure is inside its tolerance. Paths are complex
points, in cells, with y downwards.
"""

from cmath import phase
from collections.abc import Sequence
from itertools import combinations
from math import degrees, log, log1p
from typing import Any, NamedTuple

import numpy as np
from pydantic import PositiveFloat

from zeroc.core.settings import Settings, Span
from zeroc.domains.strokes.tracing.skeleton import length_of
from zeroc.domains.strokes.tracing.traces import resampled
from zeroc.domains.strokes.words import WORDS

#: The logit of what cannot hold, and the bound of ``within``.
NO, _SURE = -12.0, 8.4
ATTRIBUTES = tuple(word for word in WORDS if word.arity == 1 and not word.proposes)
RELATIONS = tuple(word for word in WORDS if word.arity == 2)
_SYMMETRIC = np.array([word.symmetric for word in RELATIONS])
_Logits = dict[str, Any]
_WAYS = {"up": -1j, "down": 1j, "left": -1, "right": 1}
#: An end that is within this many widths of a joint is lost in the other stroke's ink.
_BURIED = 0.55
#: How many degrees further from right a corner may be, for a stroke that bows by its whole length.
_ASKEW = 190.0
#: Where a hand's corner may pass for right, it is also obtuse beyond this share of the tolerance.
_WIDE = 0.7
#: Below this many degrees, a corner allows less of a gap.
_NARROW = 45.0


class Tolerances(Settings):
    """How far a drawing may stray before a word stops holding."""

    #: The gap or overshoot at a joint is this share of the stroke, but within this range of cells.
    share: PositiveFloat = 0.21
    reach: Span = (1.7, 5.5)
    #: Degrees from parallel or from a right angle, and from level or upright.
    angle: PositiveFloat = 22.0
    tilt: PositiveFloat = 18.0
    #: The degrees within which ruled lines make a right corner, if less than ``angle``. It grows as they bow.
    corner: PositiveFloat | None = None
    #: The ratio of two lengths that are the same, less one.
    length: PositiveFloat = 0.22

    def for_hand(self, untidy: float) -> "Tolerances":
        """A steady hand means what it draws, so its joints are held to less."""
        scale = min(1.0, 0.6 + 0.8 * untidy)
        reach = self.reach[0], max(self.reach[0], scale * self.reach[1])
        return self.model_copy(update={"share": scale * self.share, "reach": reach})

    def for_pen(self, width: float) -> "Tolerances":
        """A broad pen hides a small gap or overshoot, however steady the hand and short the strokes."""
        least, most = (max(_BURIED * width, each) for each in self.reach)
        return self.model_copy(update={"reach": (least, most)})

    def reach_of(self, length: float) -> float:
        """Return how near an end a point of a stroke counts as that end."""
        return float(np.clip(self.share * length, *self.reach))


class Stroke(NamedTuple):
    """A primitive, and its centre line."""

    kind: str
    path: np.ndarray


Figure = list[Stroke]


def within(measure: float | np.ndarray, tolerance: float) -> np.ndarray:
    """Return 8.4 tanh(log(1.05 t / (m + 0.05 t))): nearly sure at half the tolerance, nearly impossible at twice."""
    return _SURE * np.tanh(np.log(1.05 * tolerance / (measure + 0.05 * tolerance)))


class StrokeMeasures:
    """What the definitions read of one stroke. Its ``points`` are 0.4 cells apart."""

    def __init__(self, stroke: Stroke, tolerances: Tolerances) -> None:
        self.kind, self.closed = stroke.kind, stroke.kind == "Circle"
        self.length = length_of(stroke.path)
        self.reach = tolerances.reach_of(self.length)
        self.points = points = resampled(stroke.path, max(8, int(2.5 * self.length)))
        self.ends, self.steps = points[[0, -1]], np.diff(points)
        along = np.linspace(0, self.length, len(points))
        self.to_end = np.minimum(along, along[::-1]) + 99 * self.closed
        self.low = complex(points.real.min(), points.imag.min())
        self.high = complex(points.real.max(), points.imag.max())
        #: The middle of its ink, and of its box; and how near the latter a point counts as a circle's centre.
        self.centre, self.hub = complex(points.mean()), (self.low + self.high) / 2
        self.hub_reach = tolerances.reach_of(self.length / 4)
        self.axis = complex(np.exp(0.5j * np.angle(((points - self.centre) ** 2).sum())))
        on_axis = ((points - self.centre) / self.axis).real
        #: How far it strays from side to side, as a share of its length.
        self.bow = float(np.ptp(((points - self.centre) / self.axis).imag)) / (self.length or 1)
        self.span = float(on_axis.min()), float(on_axis.max())

    def inward(self, place: int) -> complex:
        """Return the direction in which it leaves the end that is nearer to one of its points."""
        points = self.points if place < len(self.points) / 2 else self.points[::-1]
        return complex(points[-1 if self.kind == "Line" else min(12, len(points) // 3)] - points[0])


def attributes_of(own: StrokeMeasures, others: np.ndarray, tolerances: Tolerances) -> np.ndarray:
    """Return the logit of each of ``ATTRIBUTES``. ``others`` are the points of all other ink."""
    tilt = abs(degrees(phase(own.axis)))
    level, upright = within(tilt, tolerances.tilt), within(90 - tilt, tolerances.tilt)
    slanted = -max(level, upright)
    rises = own.axis.real * own.axis.imag < 0
    freest = np.abs(own.ends[:, None] - others).min(1, initial=1e6).max()
    found = {
        "horizontal": level,
        "vertical": upright,
        "slanted": slanted,
        "rising": slanted if rises else -_SURE,
        "falling": -_SURE if rises else slanted,
        "loose": -within(freest, 1.15 * own.reach),
    }
    opening = own.ends.mean() - own.centre
    for name, way in _WAYS.items():
        found[f"opens_{name}"] = (55 - abs(degrees(phase(opening / way)))) / 8
    return np.array([found[word.name] for word in ATTRIBUTES], np.float32).clip(NO, -NO)


def _crossings(a: StrokeMeasures, b: StrokeMeasures, apart: np.ndarray) -> list[list[int]]:
    """Return the places along each at which they pass through each other."""
    i, j = np.nonzero(apart[:-1, :-1] < 1.5)
    offset = (b.points[j] - a.points[i]).conj()
    with np.errstate(all="ignore"):
        area = (a.steps[i].conj() * b.steps[j]).imag
        t, u = (offset * b.steps[j]).imag / area, (offset * a.steps[i]).imag / area
    crossing = (t >= 0) & (t <= 1) & (u >= 0) & (u <= 1)
    return [[one, other] for one, other in zip(i[crossing].tolist(), j[crossing].tolist(), strict=True)]


def _joints(a: StrokeMeasures, b: StrokeMeasures, tolerances: Tolerances) -> tuple[_Logits, _Logits]:
    """Judge each place where an end comes nearest to the other stroke, and each crossing, from a and then from b."""
    apart = np.abs(a.points[:, None] - b.points)
    crossings = _crossings(a, b, apart)
    places = [[end, apart[end].argmin()] for end in (0, len(a.points) - 1)]
    places += [[apart[:, end].argmin(), end] for end in (0, len(b.points) - 1)]
    along = np.array(places + crossings).T
    gaps = apart[along[0], along[1]]
    gap = min(a.reach, b.reach, 0.8 * tolerances.reach[1] + 0.2 * tolerances.reach[0])
    near = within(gaps, gap)
    near[4:] = _SURE
    # An end that has passed through the other stroke is judged where it passed.
    for number, side in enumerate((0, 0, 1, 1)):
        if any(abs(crossing[side] - places[number][side]) < 5 * (a, b)[side].reach for crossing in crossings):
            near[number] = NO
    # What runs past a short stroke by much of that one's length is no overshoot.
    at_end = []
    for own, other, own_places in ((a, b, along[0]), (b, a, along[1])):
        overshoot = min(own.reach, max(tolerances.reach[0], 0.42 * other.length))
        at_end.append(within(own.to_end[own_places], overshoot))
    touching = within(apart.min(), gap)
    crosses = -np.maximum(*at_end)[4:].min(initial=-NO)

    def seen_from(side: int) -> _Logits:
        own = (a, b)[side]
        # Two ends that stop short of a corner are further apart than either is from it.
        short = within(gaps, gap * (1.3 if own.reach > tolerances.reach[0] else 1))
        meeting = np.minimum(np.where(near > NO, np.maximum(near, short), near), np.minimum(*at_end))
        best = meeting.argmax()
        corner = abs(degrees(phase(a.inward(along[0, best]) * b.inward(along[1, best]).conjugate())))
        if a.kind == b.kind == "Line" and best < 4 and corner < _NARROW:
            # Ends that lie side by side would meet only far ahead, so they must be nearer.
            narrow = max(tolerances.reach[0], 1.3 * gap * corner / _NARROW)
            meeting[best] = min(meeting[best], within(gaps[best], narrow))
        right = min(tolerances.angle, (tolerances.corner or 90) + _ASKEW * max(a.bow, b.bow))
        square = within(abs(90 - corner), right)
        wide = -within(abs(90 - corner), max(_WIDE * right, tolerances.corner or right))
        ending = np.minimum(near, at_end[side])
        first = along[side] < len(own.points) / 2
        return {
            "meets": meeting[best],
            "perp_edge": min(meeting[best], square),
            "acute": min(meeting[best], -square if corner < 90 else -_SURE),
            "obtuse": min(meeting[best], wide if corner > 90 else -_SURE),
            "ends_on": np.minimum(ending, -at_end[1 - side]).max(),
            "spans": min(ending[first].max(initial=NO), ending[~first].max(initial=NO)),
            "crosses": crosses,
            "touches": max(touching, meeting[best]),
        }

    return seen_from(0), seen_from(1)


def _directions(a: StrokeMeasures, b: StrokeMeasures, tolerances: Tolerances) -> _Logits:
    angle = degrees(abs(phase((a.axis / b.axis) ** 2))) / 2
    offset = a.centre - b.centre
    aside = max(abs((offset / b.axis).imag), abs((offset / a.axis).imag))
    parallel = min(within(angle, tolerances.angle), 6 * (aside - 1))
    seen = ((a.points - b.centre) / b.axis).real
    beside = min(seen.max(), b.span[1]) - max(seen.min(), b.span[0])
    return {
        "parallel": parallel,
        "faces": min(parallel, 16 * (beside / min(a.length, b.length) - 0.42)),
        "perpendicular": within(90 - angle, tolerances.angle),
    }


def _places(a: StrokeMeasures, b: StrokeMeasures, tolerances: Tolerances) -> _Logits:
    """Compare two strokes' lengths, boxes and centres."""
    ratio = log(a.length / b.length)
    alike = within(abs(ratio), log1p(tolerances.length))
    size = max(abs(a.high - a.low), abs(b.high - b.low))
    low, high = a.low - b.low, b.high - a.high
    margins = low.real, low.imag, high.real, high.imag
    before, after = b.low - a.high, a.low - b.high
    return {
        "same_length": alike,
        "longer": -alike if ratio > 0 else -_SURE,
        "centred_on": within(np.abs(b.points - a.hub).min(), a.hub_reach) if a.closed else NO,
        "from_centre": within(np.abs(a.ends - b.hub).min(), b.hub_reach) if b.closed and not a.closed else NO,
        "inside": 4 * (min(margins) - 0.7),
        "encloses": 4 * (-max(margins) - 0.7),
        "left_of": 4 * (before.real - 0.7),
        "above": 4 * (before.imag - 0.7),
        "non_overlap": 4 * (max(before.real, before.imag, after.real, after.imag) - 0.7),
        "higher": 22 * ((b.centre - a.centre).imag / size - 0.15),
        "further_left": 22 * ((b.centre - a.centre).real / size - 0.15),
    }


def relations_of(a: StrokeMeasures, b: StrokeMeasures, tolerances: Tolerances) -> np.ndarray:
    """Return (2, relations): the logit of each of ``RELATIONS`` from a to b, and from b to a."""
    joints = _joints(a, b, tolerances)
    either_ends = max(each["ends_on"] for each in joints)
    rows = []
    for own, pair in zip(joints, ((a, b), (b, a)), strict=True):
        found = own | _directions(*pair, tolerances) | _places(*pair, tolerances)
        found["perp_mid"] = min(either_ends, found["perpendicular"])
        rows.append([found[word.name] for word in RELATIONS])
    logits = np.array(rows, np.float32)
    return np.where(_SYMMETRIC, (logits[0] + logits[1]) / 2, logits).clip(NO, -NO)


def logits_of(
    strokes: Sequence[Stroke], tolerances: Tolerances, marks: Sequence[np.ndarray] = ()
) -> dict[str, np.ndarray]:
    """Return each word's (n,) or (n, n) logits, or NaN where it does not apply. ``marks`` are other ink."""
    measured = [StrokeMeasures(stroke, tolerances) for stroke in strokes]
    count = len(strokes)
    attributes = np.empty((len(ATTRIBUTES), count), np.float32)
    for number, own in enumerate(measured):
        others = np.concatenate([np.zeros(0), *marks, *(each.points for each in measured if each is not own)])
        attributes[:, number] = attributes_of(own, others, tolerances)
    relations = np.full((len(RELATIONS), count, count), NO, np.float32)
    for one, other in combinations(range(count), 2):
        relations[:, one, other], relations[:, other, one] = relations_of(measured[one], measured[other], tolerances)
    tables = {}
    for word, table in zip((*ATTRIBUTES, *RELATIONS), (*attributes, *relations), strict=True):
        barred = [not word.applies_to(stroke.kind) for stroke in strokes]
        table[barred] = table.T[barred] = np.nan
        tables[word.name] = table
    return tables
