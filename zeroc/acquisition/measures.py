"""The ``where`` lines that a description may have. In them, a unit's name is its number."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from zeroc.acquisition.alignment import Alignment
from zeroc.acquisition.describer import Describer
from zeroc.acquisition.description import Description
from zeroc.acquisition.runs import Strand, runs_in, steps_of
from zeroc.concepts.expressions import Arithmetic, Comparison, Measurement, Numeral
from zeroc.core.gauge import gauge_of

#: How far a bound lies from the middle of what was seen, at least, in the model's tolerances; and from its edge.
_ROOM, _MARGIN = 2, 1
#: The degrees by which a corner of any outline differs from that of the regular one with as many sides.
_SPREAD = 30
#: The words for a pair of bounds. Each corner that has them costs one more.
_BOUNDS = 2
#: The turns of an outline sum to 360 degrees, to within this.
_CLOSES = 30
#: Bounds on angles are multiples of this.
_ROUND = 5


def _taken(reading: Describer, measure: str, *numbers: int) -> float:
    gauge = gauge_of(reading.scene)
    return float(gauge.take(measure, *(gauge.subject(reading.units[number].leaves) for number in numbers)).value)


def _limits(angles: np.ndarray, tolerance: float) -> tuple[float, float]:
    """Return round bounds that leave some angles room."""
    middle, reach = (angles.min() + angles.max()) / 2, max(_ROOM * tolerance, np.ptp(angles) / 2 + _MARGIN * tolerance)
    step = _ROUND if tolerance >= _ROUND else 1
    return step * round((middle - reach) / step), step * round((middle + reach) / step)


def _angle_within(pair: tuple[int, int], limits: tuple[float, float]) -> Comparison:
    angle, (low, high) = Measurement("angle", tuple(map(str, pair))), limits
    if low <= 0:
        return Comparison((angle, Numeral(high)), ("<",))
    if high >= 180:
        return Comparison((angle, Numeral(low)), (">",))
    return Comparison((Numeral(low), angle, Numeral(high)), ("<", "<"))


def _inner_angles(run: Strand, reading: Describer) -> np.ndarray:
    """Return the angle within an outline at each corner, to 360."""
    angles = np.array([_taken(reading, "angle", *step) for step in run.steps])
    turns = np.where(run.lefts(reading), 1, -1) * (180 - angles)
    return 180 - turns * (1 if turns.sum() > 0 else -1)


def _in_step(angles: np.ndarray, lent: np.ndarray) -> np.ndarray:
    """Go round an outline from the corner, and in the direction, in which it is most like another."""
    ways = [np.roll(own, shift) for own in (angles, angles[::-1]) for shift in range(len(angles))]
    return min(ways, key=lambda way: np.abs(way - lent).sum())


def _alike(angles: np.ndarray, gap: float) -> list[np.ndarray]:
    """Group corners, by their places, wherever no gap parts their angles."""
    order = np.argsort(angles)
    return np.split(order, np.flatnonzero(np.diff(angles[order]) > gap) + 1)


def _saving(seen: np.ndarray, limits: tuple[float, float], sides: int) -> float:
    """Return the words that are saved by bounding some (examples, corners) angles.

    Each is worth its surprise, less that of the way that it turns, which a bound does not say. One pays for the value,
    and each further example for the corner and the direction that bring it into step.
    """
    usual = NormalDist(180 - 360 / sides, _SPREAD)
    chance = max(usual.cdf(limits[1]) - usual.cdf(limits[0]), 1e-9)
    examples, corners = seen.shape
    surprise = (seen.size - 1) * -math.log(2 * chance)
    return surprise - (examples - 1) * math.log(2 * sides) - corners - _BOUNDS


def with_corners(alignment: Alignment) -> Description:
    """Bound the corners that recur in each outline of straight strokes, where that saves words.

    If all its corners are bounded, nothing else is said of how an outline's strokes lie.
    """
    description = alignment.description
    tolerance = description.scene.model.domain.precision.degrees
    for run in (run for run in runs_in(description) if run.closed and tolerance):
        gauge = gauge_of(description.scene)
        forms = (gauge.form(description.units[number].leaves[0]) for number in run.members)
        if any(getattr(form, "shape", "") != "straight" for form in forms):
            continue
        readings = [each for each in alignment.readings if all(each.units[number].found for number in run.members)]
        lent, *others = (_inner_angles(run, reading) for reading in readings)
        angles = np.array([lent, *(_in_step(each, lent) for each in others)])
        if not abs((180 - lent).sum() - 360) < _CLOSES:
            continue  # Strokes from one point also meet in turn.
        if np.isnan(angles).any() or (np.abs(angles % 180 - 90) <= _ROOM * tolerance).all():
            continue  # A word says that much of right angles.
        lines: dict[int, Comparison] = {}
        for places in _alike(angles.mean(0), _ROOM * tolerance):
            low, high = _limits(angles[:, places], tolerance)
            if _saving(angles[:, places], (low, high), len(lent)) > 0:
                limits = (360 - high, 360 - low) if low + high > 360 else (low, high)
                lines |= {place: _angle_within(run.steps[place], limits) for place in places.tolist()}
        description = replace(description, where=(*description.where, *(lines[place] for place in sorted(lines))))
        if len(lines) == len(lent):
            kept = steps_of(description, run)[-1:]
            within = {fact for fact in description.facts if kept and len(fact.parts & set(run.members)) == 2}
            description = description.stating(f for f in description.facts if f not in within or f.word in kept)
    return description


def further_lines(description: Description, readings: Sequence[Describer]) -> Iterator[Comparison]:
    """Yield what every reading shows of a figure's joined strokes: their angle, and how much longer one is."""
    precision = description.scene.model.domain.precision
    strokes = [number for number in description.figure if number not in description.counted]
    for one, other in dict.fromkeys(tuple(sorted(joint.parts)) for joint in description.joints):
        if one not in strokes or other not in strokes:
            continue
        angles = np.array([_taken(reading, "angle", one, other) for reading in readings])
        if precision.degrees and not np.isnan(angles).any():
            yield _angle_within((one, other), _limits(angles, precision.degrees / 2))
        for pair in (one, other), (other, one):
            ratios = [_taken(each, "length", pair[0]) / max(_taken(each, "length", pair[1]), 1) for each in readings]
            times = math.floor(2 * min(ratios) * (1 - precision.share / 2)) / 2
            longer, shorter = (Measurement("length", (str(number),)) for number in pair)
            if times > 1:
                yield Comparison((longer, Arithmetic("*", Numeral(times), shorter)), (">=",))
