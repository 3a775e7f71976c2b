"""Whole, on a page, where one object may hold many instances: which placements are figures, and which are the same."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, islice
from typing import cast

import networkx as nx
import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.concepts.symmetry import figures
from zeroc.core.cells import Sets
from zeroc.core.joints import at_one_place
from zeroc.core.predicate import Word
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING
from zeroc.domains.strokes.wholeness.leftovers import Extent, Leftover, Leftovers
from zeroc.match.cover import Covering
from zeroc.match.fillings import Filling, Match, cells_of
from zeroc.match.total import JOINT

#: Two parts are readings of the same ink if they share this much of the smaller; two instances, this much of both.
_SAME_PART, _SAME_INSTANCE = 0.6, 0.85
#: Instances with this share of their ink in common are one, if their extents differ by under this share of a breadth.
_COMMON, _SAME_EXTENT = 0.3, 0.2
#: The most cycles of corners of one plan that are looked at.
_CYCLES = 32
#: From this many placements that share some parts, it pays to judge those parts once.
_SHARED = 8
_CORNERS, _TIED = ("meets", "perp_edge", "acute", "obtuse"), Word("loose", negated=True)


@lru_cache(maxsize=256)
def _cycles(plan: Plan) -> list[list[int]]:
    """Return the cycles of slots that meet at corners."""
    corners = (link for link in plan.links if not link.negated and link.predicate.name in _CORNERS)
    return list(islice(nx.chordless_cycles(nx.Graph((link.first, link.second) for link in corners)), _CYCLES))


@lru_cache(maxsize=256)
def _is_triangle(plan: Plan) -> bool:
    """Tell three lines that meet in turn from three rays: one has no loose end, and no other part to end on."""
    is_three = [len(cycle) for cycle in _cycles(plan)] == [3] and len(plan.slots) == 3 and not plan.counted
    are_lines = all(not isinstance(kind, Plan) and kind.name == "Line" for slot in plan.slots for kind in slot.kinds)
    return is_three and are_lines and any(_TIED in slot.attributes for slot in plan.slots)


def _subfigures(plan: Plan) -> list[list[int]]:
    """List each pair of slots that a joint ties, and then all the slots but each."""
    slots = range(len(plan.slots))
    pairs = [tuple(sorted((link.first, link.second))) for link in plan.links if link.joins]
    return [list(own) for own in dict.fromkeys([*pairs, *combinations(slots, len(slots) - 1)]) if len(own) > 1]


def _ends(scene: Scene, sets: Sets) -> np.ndarray:
    """Return (2, operands) complex points: each one's cell furthest from its middle, and that furthest from this."""
    points = scene.field.cells.position[sets.cell, :2] @ np.array([1j, 1])
    found = [np.add.reduceat(points, sets.starts) / sets.sizes]
    for _ in range(2):
        order = np.lexsort((-np.abs(points - found[-1][sets.owner]), sets.owner))
        found.append(points[order[sets.starts]])
    return np.array(found[1:], np.complex64)


class OnPage(Covering):
    """The rule for drawings. ``Leftovers`` says which of the ink that is attached to an instance counts against it."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        #: For the leaves and the members of each placement so far: the cells that count against it, if it is whole.
        self._judged: dict[tuple[frozenset[int], frozenset[int]], set[int] | None] = {}

    @property
    def bound(self) -> None:
        """Any amount of ink may lead away."""
        return None

    def offered(self, kind: str) -> list[int]:
        return list(map(int, self.scene.by_kind.get(kind, ())))

    @cached_property
    def _leftovers(self) -> Leftovers:
        return Leftovers(self.scene)

    @cached_property
    def _sizes(self) -> list[float]:
        return np.bincount(self.scene.field.cells.region, self.scene.field.visible).clip(1).tolist()

    @cached_property
    def _unseen(self) -> set[int]:
        return set(np.flatnonzero(~self.scene.field.visible).tolist())

    def _strokes(self, leaves: Sequence[int]) -> tuple[int, ...]:
        return tuple(leaf for leaf in leaves if MISSING != leaf < self.scene.proposed)

    def _own(self, leaves: Sequence[int], members: Sequence[int]) -> np.ndarray:
        """Return the cells of some parts, and those of their members that lie on the same objects."""
        region, own = self.scene.field.cells.region, cells_of(self.scene, self._strokes(leaves))
        if not members:
            return own
        further = cells_of(self.scene, self._strokes(members))
        return np.union1d(own, further[np.isin(region[further], region[own])])

    def _left(self, leaves: tuple[int, ...], members: tuple[int, ...], own: np.ndarray) -> Iterator[Leftover]:
        return self._leftovers.of(self._strokes(leaves), self._strokes(members), set(own.tolist()))

    def beyond(self, leaves: tuple[int, ...]) -> np.ndarray:
        return self._leftovers.past_leads(self._strokes(leaves))

    def left(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> np.ndarray:
        if (cells := self._judged.get((frozenset(leaves), frozenset(members)))) is None:
            cells = set().union(*(piece.cells for piece in self._left(leaves, members, self._own(leaves, members))))
        return np.array(sorted(cells), int)

    def shares_left(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> dict[int, float] | None:
        if (name := (frozenset(leaves), frozenset(members))) not in self._judged:
            self._judged[name] = self._left_if_whole(leaves, members)
        if (cells := self._judged[name]) is None:
            return None
        counts = Counter(self.scene.field.cells.region[sorted(cells - self._unseen)].tolist())
        return {region: count / self._sizes[region] for region, count in counts.items()}

    def _left_if_whole(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> set[int] | None:
        own, left = self._own(leaves, members), set[int]()
        size = np.count_nonzero(self.scene.field.visible[own])
        for cells, rules_out in self._left(leaves, members, own):
            left |= cells
            seen = len(left) - len(left & self._unseen)
            if rules_out or seen > self.scene.model.slack * (size + seen):
                return None
        return left

    def short(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> set[int]:
        return set() if self.shares_left(leaves, members) is not None else self.objects(leaves)

    def objects(self, leaves: Sequence[int]) -> set[int]:
        return set(self.scene.field.cells.region[cells_of(self.scene, self._strokes(leaves))].tolist())

    def covers(self, match: Match, slacks: float = 1) -> bool:
        """Here all the ink of its objects counts, wherever that leads."""
        field, own = self.scene.field, self._own(match.leaves, match.candidates[len(match.leaves) :])
        regions = field.cells.region[own]
        covered = Counter(regions[field.visible[own]].tolist())
        most = slacks * self.scene.model.slack + 1e-9
        return all(1 - covered[region] / self._sizes[region] <= most for region in set(regions.tolist()))

    def identity(self, leaves: tuple[int, ...]) -> Hashable:
        return frozenset(self.scene.distinct(leaves))

    def preference(self, match: Match) -> tuple[float, ...]:
        """First comes what explains all of its objects. Otherwise a stroke that runs on ends at the first junction."""
        scene = self.scene
        if self.covers(match):
            return 0, 0
        strokes = (leaf if scene.candidates[leaf].cut else scene.original.get(leaf, leaf) for leaf in match.leaves)
        return 1, sum(len(scene.members[leaf]) for leaf in strokes)

    def may_admit(self, plan: Plan, operands: np.ndarray) -> np.ndarray:
        """A triangle's sides have their corners at different ends. That of a short one may be unclear."""
        if not _is_triangle(plan):
            return super().may_admit(plan, operands)
        ends, sides = self.scene.measured(_ends), operands.T
        at_next, at_last = [], []  # Whether a side's first end is the nearer to the next side, and to the last.
        for side, following in zip(sides, sides[[1, 2, 0]], strict=True):
            (a, b), (c, d) = ([np.abs(own[side] - other[following]) for other in ends] for own in ends)
            at_next.append(np.minimum(a, b) <= np.minimum(c, d))
            at_last.append(np.minimum(a, c) <= np.minimum(b, d))
        return np.sum([at_next[side] != at_last[side - 1] for side in range(3)], 0) >= 2

    def may_be_whole(self, plan: Plan, operands: np.ndarray) -> np.ndarray:
        """Parts that many placements of a figure share may enclose more ink than its other parts could explain."""
        scene, keep = self.scene, super().may_be_whole(plan, operands)
        if plan.counts or len(set(figures(plan))) > 1 or len(operands) < _SHARED:
            return keep
        sizes, slack = np.array(list(map(len, scene.members)))[operands], scene.model.slack
        for slots in _subfigures(plan):
            rows = np.flatnonzero(keep)
            shared, group, counts = np.unique(operands[rows][:, slots], axis=0, return_inverse=True, return_counts=True)
            enclosed = np.zeros(len(shared))
            for number in np.flatnonzero(counts >= _SHARED).tolist():
                cells = self._leftovers.enclosed(cells_of(scene, tuple(shared[number].tolist())))
                enclosed[number] = np.count_nonzero(scene.field.visible[cells])
            left = enclosed[group.ravel()] - np.delete(sizes[rows], slots, 1).sum(1)
            keep[rows] = left <= slack * (sizes[rows].sum(1) + left)
        return keep

    def admits(self, placement: Filling) -> bool:
        """No two parts are readings of the same ink, and a side of a polygon has a corner at each end."""
        return not self._repeats_ink(placement.leaves) and not self._is_pinched(placement)

    def _is_pinched(self, placement: Filling) -> bool:
        scene, plan = self.scene, cast(Plan, placement.kind)
        if _is_triangle(plan):
            return not self.may_admit(plan, np.array([placement.leaves]))[0]
        for cycle in (each for each in _cycles(plan) if len(each) > 3):
            sides = [placement.parts[slot].operand(scene) for slot in cycle]
            for place, after in enumerate(sides):
                before, side = sides[place - 2], sides[place - 1]
                if scene.kind(side) == "Line" and at_one_place(scene, side, [before, after])[0, 1]:
                    return True
        return False

    def _repeats_ink(self, leaves: tuple[int, ...]) -> bool:
        masks = [set(self.scene.members[leaf].tolist()) for leaf in self._strokes(leaves)]
        pairs = combinations(masks, 2)
        return any(len(one & other) > max(JOINT, _SAME_PART * min(len(one), len(other))) for one, other in pairs)

    def _is_reading_of(self, one: Match, other: Match) -> bool:
        """Tell whether two matches have the same ink: the same objects, cells or extent, or some of each part."""
        scene, strokes = self.scene, [self._strokes(match.leaves) for match in (one, other)]
        if set(one.leaves) - set(strokes[0]) != set(other.leaves) - set(strokes[1]):
            return False
        if self.covers(other) and self.objects(one.leaves) == self.objects(other.leaves):
            return True
        cells = [set(cells_of(scene, own).tolist()) for own in strokes]
        if len(cells[0] & cells[1]) >= _SAME_INSTANCE * len(cells[0] | cells[1]):
            return True
        for own, theirs in zip(strokes, cells[::-1], strict=True):
            masks = (scene.members[leaf].tolist() for leaf in own)
            # Two circles that touch run together for longer than a joint.
            least = _COMMON * len(scene.members[own[0]]) if len(own) == 1 else 0
            if all(len(theirs.intersection(mask)) > max(least, min(JOINT, len(mask) / 2)) for mask in masks):
                return True
        if len(cells[0] & cells[1]) < _COMMON * len(cells[0] | cells[1]):
            return False
        # A line that is drawn twice, side by side, makes no second figure.
        points = [self._leftovers.ink.points[list(own)] for own in cells]
        extents = (Extent(own, 1.0) for own in points)
        pairs = zip(extents, points[::-1], strict=True)
        return all(extent.beyond(theirs).max() < _SAME_EXTENT * extent.breadth for extent, theirs in pairs)

    def once_each(self, ranked: list[Match]) -> list[Match]:
        kept: list[Match] = []
        at_cell: dict[int, list[int]] = {}
        for match in ranked:
            cells = cells_of(self.scene, self._strokes(match.leaves)).tolist()
            rivals = {number for cell in cells for number in at_cell.get(cell, ())}
            if not any(self._is_reading_of(match, kept[number]) for number in rivals):
                for cell in cells:
                    at_cell.setdefault(cell, []).append(len(kept))
                kept.append(match)
        return kept
