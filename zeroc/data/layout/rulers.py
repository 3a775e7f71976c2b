"""Measuring placed parts, in many tries at once, to see how far they are from meeting a ``where`` line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, pairwise

import numpy as np

from zeroc.concepts.expressions import Measurement
from zeroc.concepts.plan import WhereTerm
from zeroc.core.errors import UsageError
from zeroc.core.estimates import IN_PICTURES, Estimate, Precision
from zeroc.core.forms import Filament
from zeroc.data.layout.misses import Placed, apart, corner_of, loose, over, together

#: The width of a pen, where a stroke is about 1 long.
_PEN = 0.04
#: The logits of an equality that is exact, of a comparison that is met, and of one that a shaky hand will still meet.
_EQUAL, _MET, _ROOMY = 6, 2, 30
#: The logits in a miss of 1.
_UNIT = 60
#: The power of the scale that each measure has, if not 1.
_POWERS = {"angle": 0, "count": 0, "area": 2}


def _direction(part: Placed) -> np.ndarray:
    points = np.concatenate([part.starts, part.stops], 1)
    return np.sqrt(np.square(points - part.centre[:, None]).mean(1))


def _angle(a: Placed, b: Placed) -> np.ndarray:
    between = np.arccos(np.abs(np.cos(np.angle(_direction(a)) - np.angle(_direction(b)))))
    if not {a.kind, b.kind} <= {"Line", "Arc"}:
        return np.degrees(between)
    gap, cosine = corner_of(a, b)
    meets = gap <= Filament.SHARE * np.minimum(a.length, b.length)
    return np.degrees(np.where(meets, np.arccos(cosine.clip(-1, 1)), between))


@dataclass(frozen=True)
class Ruler:
    """Takes measures in the plane, with ``scale`` pixels to a unit."""

    scale: float = 1
    precision: Precision = IN_PICTURES
    #: What a line's own thickness adds to a length.
    thickness: float = 0

    def area(self, strokes: Sequence[Placed]) -> np.ndarray:
        """Return what an outline encloses, taking all of it to be seen from its centre; or else the ink."""
        whole = together(strokes)
        points = np.concatenate([whole.starts, whole.stops], 1) - whole.centre[:, None]
        around = np.take_along_axis(points, np.angle(points).argsort(1), 1)
        enclosed = np.abs((around.conj() * np.roll(around, 1, 1)).imag.sum(1)) / 2
        gaps = [loose(each, [own for own in strokes if own is not each], True) for each in strokes]
        is_closed = np.max(gaps, 0) < Filament.SHARE * np.min([each.length for each in strokes], 0)
        return np.where(is_closed | any(each.kind == "Circle" for each in strokes), enclosed, _PEN * whole.length)

    def _measure(self, measure: str, named: Sequence[Sequence[Placed]]) -> np.ndarray | float:
        parts = list(map(together, named))
        match measure:
            case "length":
                return parts[0].length + self.thickness * len(named[0])
            case "width" | "height":
                return np.ptp(parts[0].box[:, :, int(measure == "height")], axis=1) + self.thickness
            case "area":
                return self.area(named[0])
        return _angle(*parts) if measure == "angle" else apart(*parts)

    def sides(self, term: WhereTerm, parts: Mapping[int, Placed]) -> list[Estimate]:
        """Work out each side of a line. ``parts`` has its primitive parts, by their numbers."""

        def take(wanted: Measurement) -> Estimate:
            if wanted.measure == "count":
                return Estimate(float(len(term.named[wanted.parts[0]])))
            if wanted.measure == "corners":
                raise UsageError(f"cannot draw to {wanted}: only a region or an outline has corners")
            named = [[parts[leaf] for leaf in chain(*term.named[name])] for name in wanted.parts]
            of_nothing = 0.0 if len(named) == 1 else np.nan
            value = self._measure(wanted.measure, named) if all(named) else of_nothing
            value = value * self.scale ** _POWERS.get(wanted.measure, 1)
            return self.precision.of(wanted.measure, np.asarray(value), _PEN * self.scale)

        with np.errstate(all="ignore"):
            return term.line.estimates(take)

    def _judged(
        self, terms: Sequence[WhereTerm], parts: Mapping[int, Placed]
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Yield each operator whose parts are placed, with its logit and the difference of its sides."""
        nothing = np.zeros(len(next(iter(parts.values())).length))
        for term in terms:
            if not all(leaf in parts for leaf in chain(*term.operands)):
                continue
            for sign, (one, other) in zip(term.line.operators, pairwise(self.sides(term, parts)), strict=True):
                with np.errstate(all="ignore"):
                    logit, gap = one.logit(sign, other) + nothing, one.value - other.value + nothing
                yield sign, np.nan_to_num(logit, nan=-_UNIT).clip(-10 * _UNIT, _UNIT), np.nan_to_num(gap, nan=1.0)

    def misses(self, terms: Sequence[WhereTerm], parts: Mapping[int, Placed], tidy: float) -> Iterator[np.ndarray]:
        """Yield the miss of each comparison. ``tidy`` weighs meeting it with room to spare."""
        for sign, logit, gap in self._judged(terms, parts):
            if sign == "==":  # With its sign the miss is smooth, so descent can bring it to 0.
                yield np.copysign(_EQUAL - logit, gap) / _UNIT
                continue
            yield over(_MET - logit) / _UNIT
            if tidy:
                yield tidy * over(_ROOMY - logit) / _UNIT

    def shortfall(self, terms: Sequence[WhereTerm], parts: Mapping[int, Placed]) -> np.ndarray:
        """Return 0 for each try that meets every line, and otherwise more, the further it is from that."""
        return np.sum([(logit < 0) * (1 + np.abs(gap)) for _, logit, gap in self._judged(terms, parts)], 0)


class CellRuler(Ruler):
    """Counts cells, exactly."""

    def __init__(self) -> None:
        super().__init__(1, Precision(), 1)

    def area(self, strokes: Sequence[Placed]) -> np.ndarray:
        shared = sum(apart(one, other) < 0.5 for one, other in combinations(strokes, 2))
        return together(strokes).length + len(strokes) - shared


def fixes_size(terms: Sequence[WhereTerm]) -> bool:
    """Tell whether enlarging a figure could spoil some line, such as ``length(a) > 40``."""

    def logits(term: WhereTerm, scale: float) -> list[float]:
        values = dict(zip(term.line.measurements, np.random.default_rng(0).uniform(1, 9, 999), strict=False))

        def take(wanted: Measurement) -> Estimate:
            return IN_PICTURES.of(wanted.measure, values[wanted] * scale ** _POWERS.get(wanted.measure, 1), 0)

        with np.errstate(all="ignore"):
            return term.line.logits(term.line.estimates(take))

    return not all(np.allclose(logits(term, 1), logits(term, 7), 1e-3, equal_nan=True) for term in terms)
