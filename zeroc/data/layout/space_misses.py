"""How far bars and plates in space are from showing each word, as ``misses`` says of strokes in the plane.

The first axis points down, and the second to the right. A part is about 1 long.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zeroc.data.directions import dot, norm, unit
from zeroc.data.layout.misses import MARGIN, MISSES, over
from zeroc.domains.space.definitions import WAYS

#: What is left of a part, about its centre, without the stretches near its ends or its rim.
_MIDDLE = 0.45


class Member(NamedTuple):
    """A primitive in space: the (n, 3) points of a bar's centre line, or the four corners of a plate in turn."""

    kind: str
    points: np.ndarray


Frame = list[Member]


def _on_pieces(points: np.ndarray, starts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Return the nearest place on any of (tries, pieces) straight pieces to each of (tries, n) points."""
    starts, steps = starts[:, None], steps[:, None]
    shares = dot(points[:, :, None] - starts, steps) / (dot(steps, steps) + 1e-12)
    places = starts + shares.clip(0, 1)[..., None] * steps
    if places.shape[2] == 1:
        return places[:, :, 0]
    return np.take_along_axis(places, norm(places - points[:, :, None]).argmin(2)[..., None, None], 2)[:, :, 0]


class Posed:
    """A member in each of many tries: (tries, n, 3) points."""

    def __init__(self, kind: str, points: np.ndarray) -> None:
        self.kind, self.points, self.is_plate = kind, points, kind == "Plate"
        path = points[:, [0, 1, 2, 3, 0]] if self.is_plate else points
        self.starts, self.steps = path[:, :-1], np.diff(path, axis=1)
        self.centre = (self.starts + self.steps / 2).mean(1)
        self.length = norm(self.steps).max(1) if self.is_plate else norm(self.steps).sum(1)

    @cached_property
    def box(self) -> np.ndarray:
        """(tries, 2, 3) its least and greatest places."""
        return np.stack([self.points.min(1), self.points.max(1)], 1)

    @cached_property
    def direction(self) -> np.ndarray:
        """The axis of a line, or else the normal."""
        return unit(self.steps[:, 0] if self.kind == "Line" else np.cross(self.steps[:, 0], self.steps[:, 1]))

    @cached_property
    def tips(self) -> np.ndarray:
        """(tries, tips, points, 3) the ends of a bar, or two points on each edge of a plate."""
        if self.is_plate:
            return self.starts[:, :, None] + np.array([0.1, 0.9])[:, None] * self.steps[:, :, None]
        return self.points[:, [0, -1], None]

    @cached_property
    def middle(self) -> "Posed":
        """It without the stretches near its ends or its rim."""
        if self.kind in ("Line", "Plate"):
            return Posed(self.kind, self.centre[:, None] + _MIDDLE * (self.points - self.centre[:, None]))
        return Posed(self.kind, self.points[:, 3:-3]) if self.kind == "Arc" else self

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Return its nearest place to each of (tries, n, 3) points."""
        if not self.is_plate:
            return _on_pieces(points, self.starts, self.steps)
        corner = self.points[:, :1]
        return sum(_on_pieces(points, corner, side) for side in (self.steps[:, :1], self.steps[:, 1:2])) - corner

    def gap(self, points: np.ndarray) -> np.ndarray:
        """Return the distance to it from each of (tries, n, 3) points."""
        return norm(self.nearest(points) - points)

    def rim_gap(self, points: np.ndarray) -> np.ndarray:
        """Return the distance to its ends, or to its rim."""
        if self.is_plate:
            return norm(_on_pieces(points, self.starts, self.steps) - points)
        return norm(points[:, :, None] - self.points[:, None, [0, -1]]).min(2)

    def from_tips(self, gap: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return (tries, tips): how far each tip is from something."""
        return gap(self.tips.reshape(len(self.tips), -1, 3)).reshape(self.tips.shape[:3]).mean(2)

    def inward(self, other: "Posed") -> np.ndarray:
        """Return the direction in which it leaves the tip that is nearest to another part's."""
        ways = self.centre[:, None] - self.tips.mean(2) if self.is_plate else self.steps[:, [0, -1]] * [[1], [-1]]
        return unit(ways[np.arange(len(ways)), self.from_tips(other.rim_gap).argmin(1)])

    def aside(self, point: np.ndarray) -> np.ndarray:
        """Return how far (tries, 3) points are from its line or its plane."""
        offset = point - self.centre
        return np.abs(dot(offset, self.direction)) if self.is_plate else norm(np.cross(offset, self.direction))


class Assembly(Posed):
    """Several members, as one part."""

    def __init__(self, members: Sequence[Posed]) -> None:
        super().__init__("", np.concatenate([each.points for each in members], 1))
        self.members = members
        self.centre = np.mean([each.centre for each in members], 0)
        self.length = np.sum([each.length for each in members], 0)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        places = np.stack([each.nearest(points) for each in self.members])
        return np.take_along_axis(places, norm(places - points).argmin(0)[None, ..., None], 0)[0]


def assembled(members: Sequence[Posed]) -> Posed:
    """Take some members as one part."""
    return members[0] if len(members) == 1 else Assembly(members)


def apart(a: Posed, b: Posed) -> np.ndarray:
    """Return about the least distance between two parts, by stepping from each to its nearest place on the other."""
    places = np.concatenate([a.points[:, :: 1 + a.points.shape[1] // 6], a.nearest(b.centre[:, None])], 1)
    for _ in range(2):
        places = a.nearest(b.nearest(places))
    return b.gap(places).min(1)


def _tilt(direction: np.ndarray, other: np.ndarray, mixed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the sine and the cosine between two lines or planes. If they are ``mixed``, one direction is a normal."""
    sine, cosine = norm(np.cross(direction, other)), np.abs(dot(direction, other))
    return (cosine, sine) if mixed else (sine, cosine)


def slant(a: Posed, b: Posed) -> tuple[np.ndarray, np.ndarray]:
    """Return the sine and the cosine of the angle between two lines or plates."""
    return _tilt(a.direction, b.direction, a.is_plate != b.is_plate)


def _upright(a: Posed) -> tuple[np.ndarray, np.ndarray]:
    return _tilt(a.direction, np.eye(3)[0], a.is_plate)


def meeting(a: Posed, b: Posed) -> np.ndarray:
    """Return the gap between the nearest ends or rims of two parts."""
    return np.minimum(a.from_tips(b.rim_gap).min(1), b.from_tips(a.rim_gap).min(1))


def _corner(a: Posed, b: Posed, least: float, most: float) -> np.ndarray:
    cosine = dot(a.inward(b), b.inward(a))
    return np.hypot(1.5 * meeting(a, b), cosine - cosine.clip(least, most))


def _perp_edge(a: Posed, b: Posed) -> np.ndarray:
    return _corner(a, b, 0, 0) if "Arc" in (a.kind, b.kind) else np.hypot(1.5 * meeting(a, b), slant(a, b)[1])


def _ends_on(a: Posed, b: Posed) -> np.ndarray:
    return 1.5 * a.from_tips(b.middle.gap).min(1)


def _touches(a: Posed, b: Posed) -> np.ndarray:
    """A tip of one lies on the other; or if neither has any, they come together."""
    gaps = [own.from_tips(other.gap).min(1) for own, other in ((a, b), (b, a)) if own.kind not in ("Circle", "")]
    return np.min(gaps, 0) if gaps else apart(a, b)


def _parallel(a: Posed, b: Posed) -> np.ndarray:
    aside = a.aside(b.centre) if a.is_plate else b.aside(a.centre)
    return np.hypot(0.8 * slant(a, b)[0], over(0.35 - aside))


def _faces(a: Posed, b: Posed) -> np.ndarray:
    a, b = (b, a) if a.is_plate else (a, b)
    along = np.sqrt(over(dot(a.centre - b.centre, a.centre - b.centre) - b.aside(a.centre) ** 2))
    return np.hypot(_parallel(a, b), 0.7 * over(along - 0.1))


def _inside(a: Posed, b: Posed) -> np.ndarray:
    own, room = norm(a.points - a.centre[:, None]).max(1), norm(b.points - b.centre[:, None]).mean(1)
    return np.hypot(norm(a.centre - b.centre), over(own - 0.45 * room))


def _ahead(a: Posed, b: Posed, axis: int) -> np.ndarray:
    return over(0.35 - (b.centre - a.centre)[:, axis])


def _before(a: Posed, b: Posed, axis: int) -> np.ndarray:
    return np.hypot(over(a.box[:, 1, axis] - b.box[:, 0, axis]), _ahead(a, b, axis))


def _opens(way: tuple[int, int, int]) -> Callable[[Posed], np.ndarray]:
    return lambda a: over(norm(unit(a.points[:, [0, -1]].mean(1) - a.centre) - way) - 0.25) / 2


_MISSES: dict[str, Callable[..., np.ndarray]] = {
    "horizontal": lambda a: _upright(a)[1],
    "vertical": lambda a: _upright(a)[0],
    "slanted": lambda a: over(0.45 - np.prod(_upright(a), 0)),
    "rising": lambda a: over(0.45 + a.direction[:, 0] * a.direction[:, 1]),
    "falling": lambda a: over(0.45 - a.direction[:, 0] * a.direction[:, 1]),
    **{f"opens_{name}": _opens(way) for name, way in WAYS.items()},
    "meets": lambda a, b: _corner(a, b, -0.75, 0.85),
    "perp_edge": _perp_edge,
    "acute": lambda a, b: _corner(a, b, 0.5, 0.85),
    "obtuse": lambda a, b: _corner(a, b, -0.8, -0.5),
    "ends_on": _ends_on,
    "perp_mid": lambda a, b: np.hypot(np.minimum(_ends_on(a, b), _ends_on(b, a)), 0.8 * slant(a, b)[1]),
    "spans": lambda a, b: 1.5 * norm(a.from_tips(b.gap)),
    "crosses": lambda a, b: 1.5 * apart(a.middle, b.middle),
    "touches": _touches,
    "parallel": _parallel,
    "faces": _faces,
    "perpendicular": lambda a, b: 0.8 * slant(a, b)[1],
    **{name: MISSES[name] for name in ("same_length", "longer", "centred_on")},
    "from_centre": lambda a, b: 1.5 * a.rim_gap(b.centre[:, None])[:, 0],
    "inside": _inside,
    "encloses": lambda a, b: _inside(b, a),
    "above": lambda a, b: _before(a, b, 0),
    "left_of": lambda a, b: _before(a, b, 1),
    "non_overlap": lambda a, b: over(0.3 - apart(a, b)),
    "higher": lambda a, b: _ahead(a, b, 0),
    "further_left": lambda a, b: _ahead(a, b, 1),
}


def miss(name: str, negated: bool, operands: Sequence[Posed], every: Sequence[Posed]) -> np.ndarray:
    """Return how far some parts are from plainly showing a word, or its negation, in a figure of ``every`` part."""
    own = operands[0]
    if name == "loose":
        gaps = np.min([9 + 0 * own.tips[..., 0, 0], *(own.from_tips(each.gap) for each in every if each is not own)], 0)
        return norm(gaps) if negated else over(0.4 - gaps.max(1))
    if name == "grounded":
        found = np.max([each.box[:, 1, 0] for each in every], 0) - own.box[:, 1, 0]
    else:
        found = 1.3 * apart(*operands) if negated and name == "touches" else _MISSES[name](*operands)
    return over(MARGIN - found) if negated else found
