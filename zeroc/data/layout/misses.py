"""How far placed parts are from showing each word: 0 if they show it plainly, and ``MARGIN`` if they plainly do not.

They guide the search for a layout, and every one takes many tries at once. A stroke is about 1 long.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

MARGIN = 0.45
_TIP = 0.05


def over(value: np.ndarray) -> np.ndarray:
    """Keep what is above 0."""
    return np.maximum(value, 0)


class Placed:
    """A stroke or a group of strokes, in each of many tries: (tries, pieces) straight pieces, as complex points."""

    def __init__(self, kind: str, starts: np.ndarray, stops: np.ndarray) -> None:
        self.kind, self.starts, self.stops = kind, starts, stops
        self.steps = stops - starts
        self.ends = np.stack([starts[:, 0], stops[:, -1]], 1)
        self.length = np.abs(self.steps).sum(1)
        self.points = np.concatenate([starts, stops[:, -1:]], 1)
        self.centre = (starts + stops).mean(1) / 2
        self.axis = self.steps[:, 0] / np.abs(self.steps[:, 0])

    @cached_property
    def box(self) -> np.ndarray:
        """(tries, 2, 2) the least and the greatest x and y."""
        points = np.concatenate([self.starts, self.stops], 1)
        both = np.stack([points.real, points.imag], 2)
        return np.stack([both.min(1), both.max(1)], 1)

    @cached_property
    def middle(self) -> "Placed":
        """It without the stretches near its ends."""
        if self.kind == "Line":
            return Placed("", self.starts + 0.23 * self.steps, self.stops - 0.23 * self.steps)
        return Placed("", self.starts[:, 3:-3], self.stops[:, 3:-3]) if self.kind == "Arc" else self

    @cached_property
    def trimmed(self) -> "Placed":
        """It without the tips by which it joins others."""
        starts, stops, ways = self.starts.copy(), self.stops.copy(), self.steps / np.abs(self.steps)
        if self.kind != "Circle":
            starts[:, 0] += _TIP * ways[:, 0]
            stops[:, -1] -= _TIP * ways[:, -1]
        return Placed("", starts, stops)

    def gap(self, points: np.ndarray) -> np.ndarray:
        """Return the distance to it from each of (tries, n) points."""
        seen = (points[:, :, None] - self.starts[:, None]) / self.steps[:, None]
        return (np.abs(seen - seen.real.clip(0, 1)) * np.abs(self.steps[:, None])).min(2)


def together(strokes: Sequence[Placed]) -> Placed:
    """Take some parts as one."""
    if len(strokes) == 1:
        return strokes[0]
    return Placed("", np.hstack([each.starts for each in strokes]), np.hstack([each.stops for each in strokes]))


def apart(a: Placed, b: Placed) -> np.ndarray:
    """Return the least distance between two parts."""
    one, other = ((each[:, :, None] - b.starts[:, None]) / b.steps[:, None] for each in (a.starts, a.stops))
    at = one.real + (other.real - one.real) * one.imag / (one.imag - other.imag + 1e-12)
    crossing = ((one.imag * other.imag < 0) & (at >= 0) & (at <= 1)).any((1, 2))
    return np.minimum(b.gap(a.points).min(1), a.gap(b.points).min(1)) * ~crossing


def hidden(a: Placed, b: Placed) -> np.ndarray:
    """Return how far either stroke lies along the other."""
    along = np.linspace(0, 1, 5)

    def mean_gap(own: Placed, other: Placed) -> np.ndarray:
        samples = own.starts + along * own.steps if own.kind == "Line" else own.points[:, ::2]
        return other.gap(samples).mean(1)

    return over(0.17 - np.minimum(mean_gap(a, b), mean_gap(b, a)))


def corner_of(a: Placed, b: Placed) -> tuple[np.ndarray, np.ndarray]:
    """Return the gap between the nearest ends of two strokes, and the cosine of their angle there."""
    gaps = np.abs(a.ends[:, :, None] - b.ends[:, None]).reshape(-1, 4)
    inward = [np.stack([own.steps[:, 0], -own.steps[:, -1]], 1) for own in (a, b)]
    turns = (inward[0][:, :, None] / inward[1][:, None]).reshape(-1, 4)
    return gaps.min(1), np.take_along_axis(turns.real / np.abs(turns), gaps.argmin(1)[:, None], 1)[:, 0]


def _corner(a: Placed, b: Placed, least: float, most: float) -> np.ndarray:
    """Two ends meet, and the cosine of their angle is within a range."""
    gap, cosine = corner_of(a, b)
    return np.hypot(1.5 * gap, cosine - cosine.clip(least, most))


def any_corner(a: Placed, b: Placed) -> np.ndarray:
    """Return how far two strokes are from meeting at all, however sharply or bluntly."""
    return _corner(a, b, -0.96, 0.97)


def _ends_on(a: Placed, b: Placed) -> np.ndarray:
    return 1.5 * b.middle.gap(a.ends).min(1)


def _touches(a: Placed, b: Placed) -> np.ndarray:
    """An end of one lies on the other, or two circles are tangent."""
    if a.kind == b.kind == "Circle":
        return np.abs(np.abs(a.centre - b.centre) - sum(np.abs(own.ends[:, 0] - own.centre) for own in (a, b)))
    gaps = [other.gap(own.ends).min(1) for own, other in ((a, b), (b, a)) if own.kind in ("Line", "Arc")]
    return np.min(gaps, 0) if gaps else apart(a, b)


def _beside(a: Placed, b: Placed) -> np.ndarray:
    """Return the share of the shorter line that lies alongside the other."""
    offset = np.abs(((a.centre - b.centre) / b.axis).real)
    return ((a.length + b.length) / 2 - offset) / np.minimum(a.length, b.length)


def _parallel(a: Placed, b: Placed) -> np.ndarray:
    """Lines that lie side by side need more room than those which nearly carry each other on, as in a star."""
    room = 0.15 + 0.2 * (1 + 4 * _beside(a, b)).clip(0, 1)
    return np.hypot(0.8 * (a.axis / b.axis).imag, over(room - np.abs(((a.centre - b.centre) / b.axis).imag)))


def _faces(a: Placed, b: Placed) -> np.ndarray:
    return np.hypot(_parallel(a, b), 0.7 * over(0.85 - _beside(a, b)))


def _collinear(a: Placed, b: Placed) -> np.ndarray:
    """Each lies on the other's line, with a gap between them."""
    aside = np.linalg.norm(((a.ends - b.centre[:, None]) / b.axis[:, None]).imag, axis=1)
    return np.hypot(1.5 * aside, over(_beside(a, b) + 0.55))


def _perpendicular(a: Placed, b: Placed) -> np.ndarray:
    return 0.8 * np.abs((a.axis / b.axis).real)


def _slanted(a: Placed, way: int = 0) -> np.ndarray:
    twice = (a.axis**2).imag
    return over(0.9 - (way * twice if way else np.abs(twice))) / 1.8


def _opens(way: complex) -> Callable[[Placed], np.ndarray]:
    return lambda a: over(np.abs(np.angle((a.ends.mean(1) - a.centre) / way)) - 0.25) / 2


def _inside(a: Placed, b: Placed) -> np.ndarray:
    return np.linalg.norm(over(0.3 + (b.box - a.box) * [[1], [-1]]), axis=(1, 2))


def _before(a: Placed, b: Placed, axis: int) -> np.ndarray:
    return over(0.3 - b.box[:, 0, axis] + a.box[:, 1, axis])


def loose(a: Placed, others: Sequence[Placed], negated: bool) -> np.ndarray:
    """Return how far a stroke is from having a free end, or from having none."""
    gaps = np.min([np.full(a.ends.shape, 9.0), *(other.gap(a.ends) for other in others)], 0)
    return np.linalg.norm(gaps, axis=1) if negated else over(0.4 - gaps.max(1))


MISSES: dict[str, Callable[..., np.ndarray]] = {
    "horizontal": lambda a: np.abs(a.axis.imag),
    "vertical": lambda a: np.abs(a.axis.real),
    "slanted": _slanted,
    "rising": lambda a: _slanted(a, -1),
    "falling": lambda a: _slanted(a, 1),
    **{f"opens_{name}": _opens(way) for name, way in {"up": -1j, "down": 1j, "left": -1, "right": 1}.items()},
    "meets": lambda a, b: _corner(a, b, -0.75, 0.85),
    "perp_edge": lambda a, b: _corner(a, b, 0, 0),
    "acute": lambda a, b: _corner(a, b, 0.6, 0.85),
    "obtuse": lambda a, b: _corner(a, b, -0.8, -0.55),
    "ends_on": _ends_on,
    "perp_mid": lambda a, b: np.hypot(np.minimum(_ends_on(a, b), _ends_on(b, a)), _perpendicular(a, b)),
    "spans": lambda a, b: 1.5 * np.linalg.norm(b.gap(a.ends), axis=1),
    "crosses": lambda a, b: 1.5 * apart(a.middle, b.middle),
    "touches": _touches,
    "parallel": _parallel,
    "faces": _faces,
    "collinear": _collinear,
    "perpendicular": _perpendicular,
    "same_length": lambda a, b: 1.2 * np.abs(np.log(a.length / b.length)),
    "longer": lambda a, b: over(0.45 - np.log(a.length / b.length)),
    "centred_on": lambda a, b: 1.5 * b.gap(a.centre[:, None])[:, 0],
    "from_centre": lambda a, b: 1.5 * np.abs(a.ends - b.centre[:, None]).min(1),
    "inside": _inside,
    "encloses": lambda a, b: _inside(b, a),
    "left_of": lambda a, b: _before(a, b, 0),
    "above": lambda a, b: _before(a, b, 1),
    "non_overlap": lambda a, b: np.min([_before(*pair, axis) for pair in ((a, b), (b, a)) for axis in (0, 1)], 0),
    "higher": lambda a, b: over(0.3 - (b.centre - a.centre).imag),
    "further_left": lambda a, b: over(0.3 - (b.centre - a.centre).real),
}


def miss(name: str, negated: bool, operands: Sequence[Placed]) -> np.ndarray:
    """Return how far some parts are from plainly showing a word, or its negation."""
    if not negated:
        return MISSES[name](*operands)
    return over(MARGIN - (1.3 * apart(*operands) if name == "touches" else MISSES[name](*operands)))
