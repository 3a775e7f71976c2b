"""Placing bars and plates in space. All descend together, from the skeleton of their corners if they have one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.spatial.transform import Rotation

from zeroc.concepts.plan import Plan
from zeroc.data.directions import dot, norm, unit
from zeroc.data.layout import space_misses
from zeroc.data.layout.choices import courses_in, holds
from zeroc.data.layout.descent import descended
from zeroc.data.layout.misses import over
from zeroc.data.layout.plane_draft import ROUGH, stroke_path
from zeroc.data.layout.rulers import Ruler
from zeroc.data.layout.solver import CROSSING, Draft
from zeroc.data.layout.space_misses import Frame, Member, Posed, apart, assembled, miss
from zeroc.data.layout.starts import corner_graph
from zeroc.domains.space.cells import CELLS_ACROSS
from zeroc.domains.space.definitions import Spine, logits_of
from zeroc.domains.space.words import WORDS

_TRIES, _STEPS = 10, 14
#: The points of a finished curve.
_SMOOTH = 33
#: Half the thickness at which a figure is judged, and the distance between the points that judge it, in cells.
_RADIUS, _FINE = 0.5, 0.4
#: The most that a word of several strokes may miss by.
_SHOWN = 0.22


def _posed(kind: str, numbers: np.ndarray, count: int) -> Posed:
    """``numbers`` is (tries, 8): its centre, its turn as a vector, the log of its size, and its bend or its breadth."""
    if kind == "Plate":
        breadth = 0.8 + 0.2 * np.tanh(numbers[:, 7:])
        flat = np.array([-1, 1, 1, -1]) / 2 + 1j * breadth * np.array([-1, -1, 1, 1]) / 2
    else:
        flat = stroke_path(kind, numbers[:, 7], count)
    axes = Rotation.from_rotvec(numbers[:, 3:6]).as_matrix() * np.exp(numbers[:, 6, None, None].clip(-3, 3))
    offsets = flat.real[..., None] * axes[:, None, :, 0] + flat.imag[..., None] * axes[:, None, :, 1]
    return Posed(kind, numbers[:, None, :3] + offsets)


def _marks(part: Posed) -> np.ndarray:
    """Return three points that stand for a part, where parts are only to keep their distance."""
    if part.kind in ("Line", "Plate"):
        return np.stack([part.points[:, 0], part.centre, part.points[:, 1 + part.is_plate]], 1)
    return part.points[:, np.arange(3) * part.points.shape[1] // 3]


def _spine(member: Member, scale: float) -> Spine:
    """Spell a member out in cells, for the definitions."""
    points = scale * member.points
    if member.kind == "Plate":
        sides = points[[1, 3]] - points[0]
        lengths = norm(sides)
        steps = (np.linspace(0, 1, int(side / _FINE) + 2) for side in lengths)
        shares = np.stack(np.meshgrid(*steps), -1).reshape(-1, 2)
        to_rim = (np.minimum(shares, 1 - shares) * lengths).min(1)
        return Spine(member.kind, points[0] + shares @ sides, to_rim, _RADIUS, lengths.max())
    walked = np.append(0, np.cumsum(norm(np.diff(points, axis=0))))
    along = np.linspace(0, walked[-1], int(walked[-1] / _FINE) + 8)
    dense = np.column_stack([np.interp(along, walked, each) for each in points.T])
    to_end = np.minimum(along, along[::-1]) + 99 * (member.kind == "Circle")
    return Spine(member.kind, dense, to_end, _RADIUS, walked[-1])


def across(frame: Frame) -> float:
    """Return the distance between the two points of a figure that are furthest apart."""
    points = np.concatenate([each.points for each in frame])
    return float(norm(points[:, None] - points).max())


def needs_depth(plan: Plan) -> bool:
    """Tell whether a concept is of a solid: it has a word for one, or bars that meet in threes as a polyhedron's do."""
    kinds = [kind for slot in plan.every_slot for kind in slot.kinds]
    has_word = "grounded" in plan.scored or any(kind.name == "Plate" for kind in kinds)
    inner = (kind for kind in kinds if isinstance(kind, Plan))
    return has_word or bool(nx.k_core(corner_graph(plan), 4)) or any(map(needs_depth, inner))


class _SpaceRuler(Ruler):
    def _measure(self, measure: str, named: Sequence[Sequence[Posed]]) -> np.ndarray | float:  # type: ignore[override]
        a, b = assembled(named[0]), assembled(named[-1])
        sides = np.ptp(a.box, axis=1)
        match measure:
            case "length":
                return a.length
            case "width" | "height":
                return sides[:, 0] if measure == "height" else sides[:, 1:].max(1)
            case "area":
                return np.sum([norm(np.cross(each.starts, each.steps).sum(1)) / 2 for each in named[0]], 0)
            case "distance":
                return apart(a, b)
        corner = np.arccos(dot(a.inward(b), b.inward(a)).clip(-1, 1))
        return np.degrees(np.where(space_misses.meeting(a, b) < 0.2, corner, np.arctan2(*space_misses.slant(a, b))))


class SpaceDraft(Draft[Frame]):
    """Its figures are bars and plates, whose first axis points down."""

    words, maker, material = WORDS, "a generator of meshes", "bars and plates"
    places_groups = False

    def __init__(self, rng: np.random.Generator, plan: Plan, groups: dict[int, Frame], spent: float) -> None:
        super().__init__(rng, plan, groups, spent)
        self.kinds = [slot.kind.name for slot in plan.slots]
        #: What each part's size is drawn towards, so that figures differ.
        self.sizes = rng.normal(0, 0.12, len(self.kinds))
        #: A solid holds together, so the parts that the plan joins to nothing are drawn to the first.
        self.strays = [slot for slot in range(1, len(self.kinds)) if not any(slot in pair for pair in self.joined)]
        near = self.joined | {frozenset((0, slot)) for slot in self.strays}
        self.unjoined = [pair for pair in combinations(range(len(self.kinds)), 2) if set(pair) not in near]
        #: A figure that has an up is drawn square to the axes, if it may be.
        self.squared = any("turn" not in word.survives for word in WORDS if word.name in plan.scored)

    @staticmethod
    def efforts(whole: Plan) -> Sequence[int]:
        return [2] * 4

    def add(self, slot: int) -> bool:
        return True

    def _starts(self) -> np.ndarray:
        """Lines that only meet at corners are the edges of a graph, which springs lay out. Others start anywhere."""
        shape = (_TRIES, len(self.kinds))
        square = self.rng.choice(Rotation.create_group("O").as_rotvec(), shape)
        tries = self.rng.normal(0, [0.4] * 3 + [0.05] * 3 + [0.1, 0.6], (*shape, 8))
        tries[..., 3:6] += square
        corners = corner_graph(self.plan)
        if self.spent or set(self.kinds) != {"Line"} or len(corners) < len(self.kinds):
            return tries
        with suppress(nx.NetworkXError):
            skeleton = nx.inverse_line_graph(corners)
            start = {vertex: self.rng.normal(size=3) for vertex in skeleton}
            places = nx.kamada_kawai_layout(skeleton, pos=start, dim=3)
            ends = np.array([[places[each] for each in skeleton if slot in each] for slot in range(len(self.kinds))])
            ends /= norm(ends[:, 1] - ends[:, 0]).mean()
            steps = ends[:, 1] - ends[:, 0]
            turns = [Rotation.align_vectors(step, [1, 0, 0])[0].as_rotvec() for step in steps]
            return np.column_stack([ends.mean(1), turns, np.log(norm(steps)), 0 * self.sizes])[None]
        return tries

    def _parts(self, tries: np.ndarray, smooth: bool = False) -> list[Posed]:
        counts = (_SMOOTH if smooth and kind != "Line" else ROUGH.get(kind, 4) for kind in self.kinds)
        return list(map(_posed, self.kinds, tries.swapaxes(0, 1), counts))

    def _misses(self, tidy: float, tries: np.ndarray) -> Iterator[np.ndarray]:
        """Yield each miss. ``tidy`` weighs what is only preferred."""
        parts = self._parts(tries)
        for slot, part in enumerate(parts):
            size = tries[:, slot, 6]
            yield over(np.abs(size) - 0.7)
            yield tidy * np.hypot(0.4 * (size - self.sizes[slot]), 0.02 * norm(part.centre))
            yield from (miss(*word, [part], parts) for word in self.plan.slots[slot].attributes)
            if tidy and self.squared and part.kind in ("Line", "Plate"):
                edges = unit(part.steps[:, :2])
                yield from tidy * 0.3 * (edges * np.roll(edges, 1, 2)).reshape(len(tries), -1).T
        for first, word, second, negated in self.plan.links:
            a, b = parts[first], parts[second]
            yield miss(word.name, negated, [a, b], parts)
            if frozenset((first, second)) in self.joined:
                # Neither lies along the other.
                yield over(0.2 - np.minimum(*(own.gap(other.points).max(1) for own, other in ((a, b), (b, a)))))
                if tidy and word.name in ("ends_on", "crosses", "touches") and {a.kind, b.kind} <= {"Line", "Plate"}:
                    yield tidy * 0.25 * space_misses.slant(a, b)[1]
        for stray in (parts[slot] for slot in self.strays if tidy):
            yield 3 * tidy * miss("touches", False, [stray, parts[0]], parts)
            yield tidy * over(0.3 - parts[0].gap(stray.centre[:, None])[:, 0])
        for _, whole, operands in self.flat.wholes:
            yield miss(*whole, [assembled([parts[leaf] for leaf in own]) for own in operands], parts)
        yield from _SpaceRuler().misses(self.flat.comparisons, dict(enumerate(parts)), tidy)  # type: ignore[arg-type]
        if self.unjoined:
            marks, (one, other) = np.stack(list(map(_marks, parts))), np.transpose(self.unjoined)
            gaps = norm(marks[one][:, :, :, None] - marks[other][:, :, None]).min((2, 3))
            yield from tidy * 0.3 * over(0.8 - gaps)

    def figures(self) -> Iterator[tuple[int, Frame]]:
        """Let the best tries give up what is only preferred, and yield those that then miss nothing."""
        tries = descended(partial(self._misses, 1), self._starts(), _STEPS)[0][:2]
        tries = descended(partial(self._misses, 0.2), tries, _STEPS // 2)[0]
        tries, costs = descended(partial(self._misses, 0), tries, _STEPS // 2)
        for numbers in tries[costs < 2e-3]:
            parts = self._parts(numbers[None], smooth=True)
            contacts = 0
            for a, b in ((parts[one], parts[other]) for one, other in self.unjoined):
                contacts += CROSSING if apart(a.middle, b.middle)[0] < 0.05 else int(apart(a, b)[0] < 0.15)
            yield contacts, [Member(each.kind, each.points[0]) for each in parts]

    @staticmethod
    def shows(plan: Plan, figure: Frame) -> bool:
        """Words are judged by their definitions, or between groups by their misses. In space a path has no left."""
        spines = [_spine(each, CELLS_ACROSS / across(figure)) for each in figure]
        lows = np.array([each.box[1, 0] for each in spines])
        tables = logits_of(spines, (), (lows.max() - lows).tolist())
        parts = [Posed(each.kind, each.points[None]) for each in figure]

        def test(name: str, operands: Sequence[range]) -> bool:
            if all(len(each) == 1 for each in operands):
                return bool(tables[name][tuple(each.start for each in operands)] > 0)
            groups = [assembled([parts[leaf] for leaf in each]) for each in operands]
            return bool(miss(name, False, groups, parts)[0] < _SHOWN)

        falls_short = np.any(_SpaceRuler().shortfall(plan.where_terms, dict(enumerate(parts))))  # type: ignore[arg-type]
        return not falls_short and not any(each.series.turns for each in courses_in(plan)) and holds(plan, WORDS, test)
