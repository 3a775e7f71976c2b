"""The definitions of the words for shapes in space. They label generated examples, and a model never calls them.

Each gives a logit, as those for strokes do. Lengths are in cells, and the first axis points down.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import scipy

from zeroc.core.examples import TruePart
from zeroc.domains.space.words import WORDS
from zeroc.domains.strokes.definitions import NO, within

ATTRIBUTES = tuple(word for word in WORDS if word.arity == 1 and not word.proposes)
RELATIONS = tuple(word for word in WORDS if word.arity == 2)
#: Degrees from level, upright, parallel or square; and the ratio of two lengths that are the same.
_ANGLE, _RATIO = 18.0, 1.2
#: The gap between surfaces that touch; and the height above the floor of a part that is grounded.
_GAP, _FOOT = 1.3, 1.1
#: A joint is at an end or a rim within this share of the part's length, but within this range.
_SHARE, _REACH = 0.17, (1.5, 2.6)
WAYS = {"up": (-1, 0, 0), "down": (1, 0, 0), "left": (0, -1, 0), "right": (0, 1, 0)}
_Logits = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Spine:
    """A primitive, as (k, 3) points on its centre line, in order, or on its middle plane."""

    kind: str
    points: np.ndarray
    #: (k,) how far each is from an end, or from the rim.
    to_end: np.ndarray
    #: Half its thickness.
    radius: float
    length: float

    def moved(self, turn: np.ndarray, shift: Any = 0.0, scale: float = 1.0) -> "Spine":
        """Turn it, scale it and shift it."""
        points = scale * self.points @ turn.T + shift
        return Spine(self.kind, points, scale * self.to_end, scale * self.radius, scale * self.length)

    @cached_property
    def tree(self) -> "scipy.spatial.KDTree":
        """Its points, for finding the nearest."""
        return scipy.spatial.KDTree(self.points)

    @cached_property
    def centre(self) -> np.ndarray:
        """The middle of its points."""
        return self.points.mean(0)

    @cached_property
    def spread(self) -> np.ndarray:
        """The covariance of its points."""
        return np.cov(self.points.T)

    @cached_property
    def direction(self) -> np.ndarray:
        """The normal of a plate, or else its long axis."""
        return np.linalg.eigh(self.spread)[1][:, 0 if self.kind == "Plate" else 2]

    @cached_property
    def box(self) -> np.ndarray:
        """(2, 3) its least and greatest places."""
        return np.array([self.points.min(0) - self.radius, self.points.max(0) + self.radius])

    @property
    def ends(self) -> list[int]:
        """The numbers of its end points, if it has any."""
        return [0, len(self.points) - 1] if self.kind in ("Line", "Arc") else []

    @property
    def reach(self) -> float:
        """How near an end a point counts as that end."""
        return min(max(_SHARE * self.length, _REACH[0]), _REACH[1])

    def inward(self, joint: np.ndarray) -> np.ndarray:
        """Return the direction in which it leaves a joint at an end."""
        if self.kind != "Arc":
            return self.centre - joint
        nearer = np.linalg.norm(self.points[self.ends] - joint, axis=1).argmin()
        points = self.points[::-1] if nearer else self.points
        return points[len(points) // 5] - points[0]

    def aside(self, point: np.ndarray) -> float:
        """Return how far a point is from its line or its plane."""
        offset = point - self.centre
        return abs(offset @ self.direction) if self.kind == "Plate" else _size(np.cross(offset, self.direction))

    def outness(self, points: np.ndarray) -> float:
        """Return how far out the furthest of some points lies: 0 at its centre, and about 1 on its convex hull."""
        offsets = points - self.centre
        ways = np.linalg.solve(self.spread + 2 * np.eye(3), offsets.T)
        return float(((offsets.T * ways).sum(0) / (((self.points - self.centre) @ ways).max(0) + 1e-6)).max())


@dataclass(frozen=True)
class SpacePart(TruePart):
    """A true part, with its spine: in cells, and with the first axis down."""

    spine: Spine = field(kw_only=True)


def _size(vector: np.ndarray) -> float:
    return float(np.sqrt(vector @ vector))


def _degrees(one: np.ndarray, other: Any) -> float:
    return float(np.degrees(np.arccos(np.clip(one @ other / (_size(one) * _size(np.array(other)) + 1e-9), -1, 1))))


def slant(a: Spine, b: Spine) -> float:
    """Return the angle between two lines or planes, from 0 to 90."""
    between = 90 - abs(90 - _degrees(a.direction, b.direction))
    return between if (a.kind == "Plate") == (b.kind == "Plate") else 90 - between


def _attributes(own: Spine, others: Sequence[Spine], lift: float) -> _Logits:
    tilt = abs(90 - _degrees(own.direction, WAYS["down"]))
    tilt = 90 - tilt if own.kind == "Plate" else tilt
    level, upright = within(tilt, _ANGLE), within(90 - tilt, _ANGLE)
    slanted, falls = -max(level, upright), 40 * own.direction[0] * own.direction[1]
    ends = own.points[[0, -1]]
    gaps = [other.tree.query(ends)[0] - other.radius - own.radius for other in others]
    freest = np.min([[99, 99], *gaps], 0).max()
    found = {
        "horizontal": level,
        "vertical": upright,
        "slanted": slanted,
        "rising": min(slanted, -falls - 2),
        "falling": min(slanted, falls - 2),
        "loose": -within(max(freest + 0.8, 0), own.reach),
        "grounded": within(lift, _FOOT),
    }
    opening = ends.mean(0) - own.centre
    return found | {f"opens_{name}": (55 - _degrees(opening, way)) / 8 for name, way in WAYS.items()}


def _joints(a: Spine, b: Spine) -> list[_Logits]:
    """Judge where they come nearest, and where each end comes nearest to the other; from a, and then from b."""
    distance, nearest = b.tree.query(a.points)
    closest = np.flatnonzero(distance < distance.min() + 0.4)
    middle = closest[np.argsort(a.to_end[closest] + b.to_end[nearest[closest]])[len(closest) // 2]]
    places = [(own, nearest[own]) for own in (middle, *a.ends)]
    places += [(a.tree.query(b.points[own])[1], own) for own in b.ends]
    on_a, on_b = np.array(places).T
    gaps = np.linalg.norm(a.points[on_a] - b.points[on_b], axis=1) - a.radius - b.radius
    near = within(gaps.clip(0), _GAP)
    at_end = within(a.to_end[on_a], a.reach + b.radius), within(b.to_end[on_b], b.reach + a.radius)
    meeting = np.minimum(near, np.minimum(*at_end))
    best = meeting.argmax()
    joint = (a.points[on_a[best]] + b.points[on_b[best]]) / 2
    corner = _degrees(a.inward(joint), b.inward(joint))
    square = within(abs(90 - (corner if "Arc" in (a.kind, b.kind) else slant(a, b))), _ANGLE)
    both = {
        "meets": meeting[best],
        "perp_edge": min(meeting[best], square),
        "acute": min(meeting[best], -square, (90 - corner) / 2),
        "obtuse": min(meeting[best], -square, (corner - 90) / 2),
        "crosses": min(near[0], -at_end[0][0], -at_end[1][0]),
        "touches": near.max(),
    }
    found = []
    for side, (own, places_on) in enumerate(((a, on_a), (b, on_b))):
        ending = np.minimum(near, at_end[side])
        first = places_on < len(own.points) / 2
        spans = min(ending[first].max(initial=NO), ending[~first].max(initial=NO)) if own.ends else NO
        found.append(both | {"ends_on": np.minimum(ending, -at_end[1 - side]).max(), "spans": spans})
    return found


def _beside(a: Spine, b: Spine) -> float:
    """Return the share of the first that lies straight across from the second."""
    return float((b.to_end[b.tree.query(a.points[::3])[1]] > 0.3).mean())


def _directions(a: Spine, b: Spine) -> _Logits:
    plates = [own.aside(other.centre) for own, other in ((a, b), (b, a)) if own.kind == "Plate"]
    aside = max(plates or [a.aside(b.centre), b.aside(a.centre)])
    parallel = min(float(within(slant(a, b), _ANGLE)), 6 * (aside - 1.2))
    faces = min(parallel, 16 * (max(_beside(a, b), _beside(b, a)) - 0.4)) if parallel > -6 else parallel
    return {"parallel": parallel, "faces": faces, "perpendicular": within(90 - slant(a, b), _ANGLE)}


def _places(a: Spine, b: Spine) -> _Logits:
    """Compare two parts' lengths, boxes and centres. A part may be above another that it is joined to."""
    ratio = np.log(a.length / b.length)
    alike = within(abs(ratio), np.log(_RATIO))
    before = b.box[0] - a.box[1] + 1 + 2 * max(a.radius, b.radius)
    ahead = b.centre - a.centre
    offset = ahead / max(_size(a.box[1] - a.box[0]), _size(b.box[1] - b.box[0]))
    round_a, round_b = a.kind == "Circle", b.kind == "Circle"
    return {
        "same_length": alike,
        "longer": min(-alike, 60 * ratio),
        "centred_on": within(b.tree.query(a.centre)[0], _REACH[0]) if round_a else NO,
        "from_centre": within(min(map(_size, a.points[a.ends] - b.centre)), _REACH[0]) if round_b and a.ends else NO,
        "inside": 20 * (0.85 - b.outness(a.points[:: 1 + len(a.points) // 12])),
        "above": min(3 * before[0], 3 * (ahead[0] - 1)),
        "left_of": min(3 * before[1], 3 * (ahead[1] - 1)),
        "higher": 22 * (offset[0] - 0.15),
        "further_left": 22 * (offset[1] - 0.15),
    }


def _relations(a: Spine, b: Spine) -> np.ndarray:
    """Return (relations, 2): each logit from a to b, and from b to a."""
    joints, places, both = _joints(a, b), (_places(a, b), _places(b, a)), _directions(a, b)
    both["perp_mid"] = min(max(each["ends_on"] for each in joints), both["perpendicular"])
    both["non_overlap"] = -max(joints[0]["touches"], places[0]["inside"], places[1]["inside"])
    sides = [joints[side] | places[side] | both | {"encloses": places[1 - side]["inside"]} for side in (0, 1)]
    return np.array([[side[word.name] for side in sides] for word in RELATIONS])


def logits_of(spines: Sequence[Spine], marks: Sequence[Spine], lifts: Sequence[float]) -> dict[str, np.ndarray]:
    """Return each word's (n,) or (n, n) logits, or NaN where it does not apply.

    ``marks`` are other matter, and ``lifts`` are how far each part's lowest point is above the floor.
    """
    said = []
    for own, lift in zip(spines, lifts, strict=True):
        said.append(_attributes(own, [each for each in (*spines, *marks) if each is not own], lift))
    attributes = np.array([[own[word.name] for own in said] for word in ATTRIBUTES], np.float32)
    # Two readings of one part are no pair, and nothing is said of them but that.
    relations = np.full((len(RELATIONS), len(spines), len(spines)), NO, np.float32)
    for one, other in combinations(range(len(spines)), 2):
        relations[:, [one, other], [other, one]] = _relations(spines[one], spines[other])
    tables = {}
    for word, table in zip((*ATTRIBUTES, *RELATIONS), (*attributes, *relations), strict=True):
        barred = [not word.applies_to(own.kind) for own in spines]
        table[barred] = table.T[barred] = np.nan
        tables[word.name] = table.clip(NO, -NO)
    return tables
