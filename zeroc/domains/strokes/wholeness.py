"""Whole, on a page: attached ink that leads away from an instance does not count against it, and the rest does.

An instance's extent is the convex hull of its cells. Ink leads away from a closed outline as soon as it leaves that.
An open figure has no outside, so there the ink must go further than the figure is broad: the third bar of an E stays
beside the F, and a wire goes elsewhere. A lone stroke with a free end goes nowhere, unless it is a symbol's lead.
All of this is computed from the traces.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, islice, pairwise
from typing import Any, NamedTuple, cast

import networkx as nx
import numpy as np
import scipy

from zeroc.concepts.plan import Plan
from zeroc.core.field import Field
from zeroc.core.joints import at_one_place
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING
from zeroc.domains.strokes.leads import Lead, course_of, leads_of, size_of
from zeroc.match.cover import Covering
from zeroc.match.fillings import Filling, Match, cells_of
from zeroc.match.total import JOINT

#: In cells: the widest gap that a free end may leave at a joint; and how far from an extent ink still lies on its rim.
_GAP, _RIM = 4.5, 2.5
#: A figure is an outline if this share of its cells is on cycles.
_CLOSED = 0.85
#: In breadths of an extent: how far ink must go from an open figure; and how deep and long a stroke divides an outline.
_AWAY, _DEEP, _ACROSS = 1.4, 0.25, 0.7
#: Two parts are readings of the same ink if they share this much of the smaller; two instances, this much of both.
_SAME_PART, _SAME_INSTANCE = 0.6, 0.85
#: A line is cut into pieces with at most this many junctions within them.
_PASSED = 2
_CORNERS = ("meets", "perp_edge", "acute", "obtuse")
#: Instances with this share of their ink in common are one, if their extents differ by under this share of a breadth.
_COMMON, _SAME_EXTENT = 0.3, 0.2
#: A lead is shown for this many times the size of its body; and a symbol has no more strokes than this.
_SHOWN, _MOST_STROKES = 1.5, 32


class _Web(NamedTuple):
    """How the cells of a drawing hang together."""

    points: np.ndarray
    pitch: np.ndarray
    #: For each cell, those that it follows along the ink; and those too that it reaches across a small gap.
    drawn: list[set[int]]
    joined: list[set[int]]

    @classmethod
    def of(cls, field: Any) -> "_Web":
        points, pitch = field.cells.position[:, :2].astype(float), field.cells.pitch
        drawn: list[set[int]] = [set() for _ in points]
        for start, trace in zip(field.cells.starts.tolist(), field.traces, strict=False):
            for one, other in (pair for segment in trace.segments for pair in pairwise(segment) if pair[0] != pair[1]):
                drawn[start + one].add(start + other)
                drawn[start + other].add(start + one)
        joined, tree = [set(own) for own in drawn], scipy.spatial.KDTree(points)
        for end in (cell for cell, own in enumerate(drawn) if len(own) == 1):
            behind = {end}
            for _ in range(int(2 * _GAP)):
                behind = behind.union(*(drawn[cell] for cell in behind))
            near = set(tree.query_ball_point(points[end], _GAP * pitch[end])) - behind
            if ahead := sorted(cell for cell in near if field.cells.region[cell] == field.cells.region[end]):
                nearest = ahead[np.linalg.norm(points[ahead] - points[end], axis=1).argmin()]
                joined[end].add(nearest)
                joined[nearest].add(end)
        return cls(points, pitch, drawn, joined)


def _web_of(field: Field) -> _Web:
    return field.once(_Web, lambda: _Web.of(field))


def _connected(cells: set[int], links: list[set[int]]) -> Iterator[set[int]]:
    """Yield the connected pieces of some cells."""
    left = set(cells)
    while left:
        piece = [left.pop()]
        for cell in piece:
            piece += links[cell] & left
            left -= links[cell]
        yield set(piece)


def _core(cells: set[int], links: list[set[int]]) -> set[int]:
    """Return what is left of some cells when their loose ends are pruned: their cycles, and what joins those."""
    core, waiting = set(cells), list(cells)
    while waiting:
        cell = waiting.pop()
        if cell in core and len(onward := links[cell] & core) < 2:
            core.remove(cell)
            waiting += onward
    return core


def _goes_nowhere(piece: set[int], own: set[int], links: list[set[int]]) -> bool:
    """Tell whether some ink that leaves a figure comes to a free end, with no junction on its way."""
    seen, waiting, has_end = set(piece), list(piece), False
    while waiting:
        onward = links[waiting.pop()]
        if len(onward - own) > 2:
            return False
        has_end |= len(onward) == 1
        waiting += onward - own - seen
        seen |= onward
    return has_end


@lru_cache(maxsize=256)
def _sides(plan: Plan) -> list[tuple[int, int, int]]:
    """Return each slot on a cycle of four corners or more, between its neighbours there. Three may share a point."""
    corners = (link for link in plan.links if not link.negated and link.predicate.name in _CORNERS)
    cycles = nx.chordless_cycles(nx.Graph((link.first, link.second) for link in corners))
    polygons = (cycle for cycle in islice(cycles, _MOST_STROKES) if len(cycle) > 3)
    return [(cycle[place - 2], cycle[place - 1], slot) for cycle in polygons for place, slot in enumerate(cycle)]


class _Extent:
    """The convex hull of some points, and its least width."""

    def __init__(self, points: np.ndarray, margin: float) -> None:
        # The margin gives even a straight row of points an area.
        spread = (points[:, None] + margin * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])).reshape(-1, 2)
        hull = scipy.spatial.ConvexHull(spread)
        self._sides, corners = hull.equations, spread[hull.vertices]
        self.breadth = float(np.ptp(corners @ self._sides[:, :2].T, axis=0).min())
        self.low, self.high = corners.min(0), corners.max(0)

    def beyond(self, points: np.ndarray) -> np.ndarray:
        """Return how far outside the furthest side some points lie. It is negative within."""
        return (points @ self._sides[:, :2].T + self._sides[:, 2]).max(1)


class OnPage(Covering):
    """The rule for drawings, in which one object may hold many instances."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._judged: dict[tuple[frozenset[int], frozenset[int]], tuple[np.ndarray, bool]] = {}

    @property
    def bound(self) -> None:
        """Any amount of ink may lead away."""
        return None

    def offered(self, kind: str) -> list[int]:
        return list(map(int, self.scene.by_kind.get(kind, ())))

    @cached_property
    def _web(self) -> _Web:
        return _web_of(self.scene.having().field)

    @cached_property
    def _tree(self) -> "scipy.spatial.KDTree":
        return scipy.spatial.KDTree(self._web.points)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.bincount(self.scene.field.cells.region, self.scene.field.visible).clip(1)

    def _strokes(self, leaves: Sequence[int]) -> tuple[int, ...]:
        return tuple(leaf for leaf in leaves if MISSING != leaf < self.scene.proposed)

    def _own(self, leaves: Sequence[int], members: Sequence[int]) -> np.ndarray:
        """Return the cells of some parts, and those of their members that lie on the same objects."""
        region, own = self.scene.field.cells.region, cells_of(self.scene, self._strokes(leaves))
        if not members:
            return own
        further = cells_of(self.scene, self._strokes(members))
        return np.union1d(own, further[np.isin(region[further], region[own])])

    def _judge(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> tuple[np.ndarray, bool]:
        """Return the cells that count against a placement, and whether some of them rule it out, however few."""
        if (name := (frozenset(leaves), frozenset(members))) not in self._judged:
            own = set(self._own(leaves, members).tolist())
            links = self._web.joined
            outlines = [piece for piece in _connected(own, links) if len(_core(piece, links)) >= _CLOSED * len(piece)]
            within = [piece for outline in outlines for piece in self._within(outline, own)]
            if rest := own.difference(*outlines):
                beside = self._beside(rest, own, self._strokes(leaves + members), self._strokes(leaves))
                within += [(piece, False) for piece in beside]
            within += [(piece, True) for piece in self._loose_ends(self._strokes(leaves), own)]
            against = set().union(*(piece for piece, _ in within))
            self._judged[name] = np.array(sorted(against), int), any(divides for _, divides in within)
        return self._judged[name]

    def _loose_ends(self, strokes: tuple[int, ...], own: set[int]) -> Iterator[set[int]]:
        """Yield each end that was cut off a stroke and goes nowhere. Only the side of an outline may overshoot."""
        scene, links = self.scene, self._web.drawn
        for stroke in (each for each in strokes if scene.candidates[each].cut):
            piece, line = (set(scene.members[each].tolist()) for each in (stroke, scene.original[stroke]))
            ends = [end for end in _connected(line - piece, links) if all(links[cell] - own <= line for cell in end)]
            if ends and 2 * len(piece & _core(own, self._web.joined)) < len(piece):
                yield from ends

    def _around(self, cells: set[int], own: set[int], extent: _Extent, reach: float) -> dict[int, float]:
        """Return how far beyond an extent the other cells of its objects lie: all within ``reach``, and the next."""
        web, region = self._web, self.scene.field.cells.region
        radius = float(np.linalg.norm(extent.high - extent.low)) / 2 + reach
        near = np.array(self._tree.query_ball_point((extent.low + extent.high) / 2, radius), int)
        inner = set(near[np.isin(region[near], region[list(cells)])].tolist())
        others = sorted(inner.union(*(web.joined[cell] for cell in inner)) - own)
        beyond = zip(others, extent.beyond(web.points[others]).tolist(), strict=True)
        return {cell: far if cell in inner else np.inf for cell, far in beyond}

    def _within(self, outline: set[int], own: set[int]) -> Iterator[tuple[set[int], bool]]:
        """Yield what counts of each piece of ink that touches an outline, and whether it divides that."""
        web, numbers = self._web, list(outline)
        pitch = float(np.median(web.pitch[numbers]))
        extent = _Extent(web.points[numbers], pitch / 4)
        beyond = self._around(outline, own, extent, _RIM * pitch)
        for piece in _connected(set(beyond), web.drawn):
            if feet := [foot for cell in piece for foot in web.drawn[cell] & outline]:
                stays = max(beyond[cell] for cell in piece) <= _RIM * pitch
                is_deep = min(beyond[cell] for cell in piece) < -max(_DEEP * extent.breadth, _RIM * pitch)
                is_across = np.hypot(*np.ptp(web.points[feet], axis=0)) > _ACROSS * extent.breadth
                yield piece if stays else {cell for cell in piece if beyond[cell] < -pitch}, is_deep and is_across

    def _leads(self, strokes: tuple[int, ...]) -> list[Lead]:
        scene = self.scene
        if not 1 < len(strokes) <= _MOST_STROKES:
            return []
        return leads_of([course_of(scene, each) for each in strokes], [scene.kind(each) for each in strokes])

    def _tips(self, leads: list[Lead]) -> list[int]:
        """Return the cell at the outer end of each of some leads."""
        tips = (lead.start + lead.way for lead in leads)
        return [int(self._tree.query([tip.real, tip.imag])[1]) for tip in tips]

    def _beside(
        self, figure: set[int], own: set[int], strokes: tuple[int, ...], parts: tuple[int, ...]
    ) -> Iterator[set[int]]:
        """Yield what counts of each piece of ink near an open figure."""
        scene, web, numbers = self.scene, self._web, list(figure)
        if len(strokes) == 1:  # It has no extent to lead away from.
            yield set(scene.field.objects_of(np.array(numbers)).tolist()) - own
            return
        pitch = float(np.median(web.pitch[numbers]))
        extent = _Extent(web.points[list(own)], pitch / 4)
        reach = max(_AWAY * extent.breadth, _RIM * pitch)
        beyond = self._around(figure, own, extent, reach)
        tips = set(self._tips(self._leads(parts)))
        core = list(_core(figure, web.drawn))
        for piece in _connected(set(beyond), web.joined):
            feet = {foot for cell in piece for foot in web.drawn[cell] & own}
            is_far = max(beyond[cell] for cell in piece) > reach
            if feet & tips or (is_far and not _goes_nowhere(piece, own, web.joined)):
                yield {cell for cell in piece if beyond[cell] < -pitch}
            elif feet or not core or _Extent(web.points[core], pitch / 4).beyond(web.points[list(piece)]).max() > 0:
                yield piece

    def beyond(self, leaves: tuple[int, ...]) -> np.ndarray:
        """A lead that runs on into other ink is shown no longer than the shortest, nor much longer than the body."""
        scene, web, strokes = self.scene, self._web, self._strokes(leaves)
        if not (leads := self._leads(strokes)):
            return super().beyond(leaves)
        body = [each for number, each in enumerate(strokes) if all(number != lead.number for lead in leads)]
        size = size_of(np.concatenate([course_of(scene, each) for each in body]))
        most, found = min(_SHOWN * size, *(abs(lead.way) for lead in leads)), []
        for lead in leads if any(len(web.drawn[tip]) > 1 for tip in self._tips(leads)) else ():
            cells = scene.members[strokes[lead.number]]
            along = ((course_of(scene, strokes[lead.number]) - lead.start) / lead.way).real * abs(lead.way)
            found += cells[along > most + web.pitch[cells] / 2].tolist()
        return np.array(found, int)

    def left(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> np.ndarray:
        return self._judge(leaves, members)[0]

    def shares_left(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> dict[int, float] | None:
        field, (left, is_ruled_out) = self.scene.field, self._judge(leaves, members)
        left = left[field.visible[left]]
        size = field.visible[self._own(leaves, members)].sum() + len(left)
        if is_ruled_out or len(left) > self.scene.model.slack * size:
            return None
        regions, counts = np.unique(field.cells.region[left], return_counts=True)
        return dict(zip(regions.tolist(), (counts / self._sizes[regions]).tolist(), strict=True))

    def short(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> set[int]:
        return set() if self.shares_left(leaves, members) is not None else self.objects(leaves)

    def objects(self, leaves: Sequence[int]) -> set[int]:
        return set(self.scene.field.cells.region[cells_of(self.scene, self._strokes(leaves))].tolist())

    def _unexplained(self, match: Match) -> np.ndarray:
        """Return the share that a match leaves of each of its objects, wherever that ink leads."""
        field, own = self.scene.field, self._own(match.leaves, match.candidates[len(match.leaves) :])
        regions, places = np.unique(field.cells.region[own], return_inverse=True)
        return 1 - np.bincount(places, field.visible[own], len(regions)) / self._sizes[regions]

    def covers(self, match: Match, slacks: float = 1) -> bool:
        return bool(self._unexplained(match).max(initial=0) <= slacks * self.scene.model.slack + 1e-9)

    def identity(self, leaves: tuple[int, ...]) -> Hashable:
        return frozenset(self.scene.distinct(leaves))

    def preference(self, match: Match) -> tuple[float, ...]:
        """First comes what explains all of its objects. Otherwise a stroke that runs on ends at the first junction."""
        scene = self.scene
        if self.covers(match):
            return 0, 0
        strokes = (leaf if scene.candidates[leaf].cut else scene.original.get(leaf, leaf) for leaf in match.leaves)
        return 1, sum(len(scene.members[leaf]) for leaf in strokes)

    def admits(self, placement: Filling) -> bool:
        """No two parts are readings of the same ink, and a side of a polygon has a corner at each end."""
        return not self._repeats_ink(placement.leaves) and not self._is_pinched(placement)

    def _is_pinched(self, placement: Filling) -> bool:
        for slots in _sides(cast(Plan, placement.kind)):
            before, side, after = (placement.parts[slot].operand(self.scene) for slot in slots)
            if self.scene.kind(side) == "Line" and at_one_place(self.scene, side, [before, after])[0, 1]:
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
        points = [self._web.points[list(own)] for own in cells]
        extents = (_Extent(own, 1.0) for own in points)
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


def pieces_of_lines(field: Field, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Cut each line at the junctions that it runs through, as a table's rule is the side of one cell after another."""
    found = []
    lines = (each for each in candidates if each.primitive == "Line" and each.variant_of is None and not each.doubtful)
    known = {each.cells.tobytes() for each in candidates if each.primitive == "Line" and each.variant_of is not None}
    for line in (each for each in lines if each.logit >= 0 or each.sole):
        web = _web_of(field)
        centred = web.points[line.cells] - web.points[line.cells].mean(0)
        ordered = line.cells[np.argsort(centred @ np.linalg.svd(centred, full_matrices=False)[2][0], kind="stable")]
        branches = {0: 0}  # At each junction, the strokes that leave the line.
        for place in range(JOINT + 1, len(ordered) - JOINT - 1):
            if (more := len(web.drawn[ordered[place]]) - 2) > 0:
                junction = place if place > max(branches) + JOINT else max(branches)
                branches[junction] = branches.get(junction, 0) + more
        places = [*branches, len(ordered) - 1]
        for number, first in enumerate(places):
            for last in places[number + 1 : number + _PASSED + 2]:
                cells = np.sort(ordered[first : last + 1])
                if len(cells) < len(ordered) and cells.tobytes() not in known:
                    found.append(Candidate("Line", cells, line.logit, line.cells, parted=True, cut=True))
                if branches.get(last, 0) > 1:  # Ink on both sides would count against any figure that it bounded.
                    break
    return found
