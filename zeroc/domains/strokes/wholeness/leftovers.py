"""The ink that counts against a figure on a page: what is attached to it, and does not lead away.

A figure's extent is the convex hull of its cells. Ink leads away from a closed outline as soon as it leaves that.
An open figure has no outside, so there the ink must go further than the figure is broad: the third bar of an E stays
beside the F, and a wire goes elsewhere. A lone stroke with a free end goes nowhere, unless it is a symbol's lead.
All of this is computed from the traces.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.core.scene import Scene
from zeroc.domains.strokes.wholeness.adjacency import adjacency_of, connected, core_of, goes_nowhere
from zeroc.domains.strokes.wholeness.leads import Lead, course_of, leads_of, size_of

#: How far from an extent ink still lies on its rim, in cells.
_RIM = 2.5
#: A figure is an outline if this share of its cells is on cycles.
_CLOSED = 0.85
#: In breadths of an extent: how far ink must go from an open figure; and how deep and long a stroke divides an outline.
_AWAY, _DEEP, _ACROSS = 1.4, 0.25, 0.7
#: A lead is shown for this many times the size of its body; and a symbol has no more strokes than this.
_SHOWN, _MOST_STROKES = 1.5, 32
_CROSS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])


class Leftover(NamedTuple):
    """Some cells that count against a figure, and whether they rule it out, however few they are."""

    cells: set[int]
    rules_out: bool = False


class Extent:
    """The convex hull of some points, and its least width."""

    def __init__(self, points: np.ndarray, margin: float) -> None:
        # The margin gives even a straight row of points an area.
        spread = (points[:, None] + margin * _CROSS).reshape(-1, 2)
        hull = scipy.spatial.ConvexHull(spread)
        self._sides, corners = hull.equations, spread[hull.vertices]
        self.breadth = float(np.ptp(corners @ self._sides[:, :2].T, axis=0).min())
        self.low, self.high = corners.min(0), corners.max(0)

    def beyond(self, points: np.ndarray) -> np.ndarray:
        """Return how far outside the furthest side some points lie. It is negative within."""
        return (points @ self._sides[:, :2].T + self._sides[:, 2]).max(1)


class Leftovers:
    """Finds them in one scene. A figure is given as its strokes, which are candidates, and as its ``own`` cells."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.ink = scene, adjacency_of(scene.having().field)

    def of(self, parts: tuple[int, ...], members: tuple[int, ...], own: set[int]) -> Iterator[Leftover]:
        """Yield them piece by piece, some twice, so that a figure may be given up once they are too many."""
        links = self.ink.joined
        core = core_of(own, links)
        yield from self._loose_ends(parts, own, core)
        outlines = [piece for piece in connected(own, links, core) if len(core & piece) >= _CLOSED * len(piece)]
        for outline in outlines:
            yield from self._within(outline, own)
        if not (rest := own.difference(*outlines)):
            return
        if len(parts + members) == 1:  # It has no extent to lead away from.
            objects, step = self.scene.field.objects_of(np.array(list(rest))), 2 * len(own)
            yield from (Leftover(set(objects[at : at + step].tolist()) - own) for at in range(0, len(objects), step))
        else:
            yield from self._beside(rest, own, parts)

    def enclosed(self, cells: np.ndarray) -> np.ndarray:
        """Return the ink that is attached within the extent of some connected cells.

        It counts against any figure that has those cells, unless the figure has it too.
        """
        ink, own = self.ink, set(cells.tolist())
        if len(next(connected(own, ink.joined))) < len(own):
            return cells[:0]
        near = self.scene.field.objects_of(cells[:1])
        pitch = float(ink.pitch[near].max())
        extent = Extent(ink.points[cells], pitch / 1000)
        near = near[((extent.low <= ink.points[near]) & (ink.points[near] <= extent.high)).all(1)]
        beyond = extent.beyond(ink.points[near])
        attached = ink.attached(own)
        reached = set().union(*connected(set(near[beyond <= 0].tolist()) - own, ink.drawn, attached))
        return np.array(list(reached.intersection(near[beyond < -pitch].tolist())), int)

    def _loose_ends(self, strokes: tuple[int, ...], own: set[int], core: set[int]) -> Iterator[Leftover]:
        """Yield each end that was cut off a stroke and goes nowhere. Only the side of an outline may overshoot."""
        scene, links = self.scene, self.ink.drawn
        for stroke in (each for each in strokes if scene.candidates[each].cut):
            piece, line = (set(scene.members[each].tolist()) for each in (stroke, scene.original[stroke]))
            for end in connected(line - piece, links) if 2 * len(piece & core) < len(piece) else ():
                if all(links[cell] - own <= line for cell in end):
                    yield Leftover(end, rules_out=True)

    def _near(self, cells: list[int], extent: Extent, reach: float) -> np.ndarray:
        """Return the cells of some cells' objects that lie in a disc round an extent, with ``reach`` to spare."""
        region = self.scene.field.cells.region
        radius = float(np.linalg.norm(extent.high - extent.low)) / 2 + reach
        near = np.array(self.ink.tree.query_ball_point((extent.low + extent.high) / 2, radius), int)
        return near[(region[near, None] == list(set(region[cells].tolist()))).any(1)]

    def _around(self, cells: list[int], own: set[int], extent: Extent, reach: float) -> dict[int, float]:
        """Return how far beyond an extent the other cells of its objects lie: all within ``reach``, and the next."""
        near = self._near(cells, extent, reach)
        found = dict.fromkeys(self.ink.next_to(near).tolist(), np.inf)
        found.update(zip(near.tolist(), extent.beyond(self.ink.points[near]).tolist(), strict=True))
        for cell in own:
            found.pop(cell, None)
        return found

    def _within(self, outline: set[int], own: set[int]) -> Iterator[Leftover]:
        """Yield what counts of each piece of ink that touches an outline. One that divides that rules it out."""
        ink, numbers = self.ink, list(outline)
        if not (attached := ink.attached(numbers) - own):
            return
        pitch = float(np.median(ink.pitch[numbers]))
        extent = Extent(ink.points[numbers], pitch / 4)
        beyond = self._around(numbers, own, extent, _RIM * pitch)
        for piece in connected(beyond, ink.drawn, attached):
            depths = [beyond[cell] for cell in piece]
            counted = piece if max(depths) <= _RIM * pitch else {cell for cell in piece if beyond[cell] < -pitch}
            if min(depths) < -max(_DEEP * extent.breadth, _RIM * pitch):
                feet = [foot for cell in piece & attached for foot in ink.drawn[cell] & outline]
                yield Leftover(counted, np.hypot(*np.ptp(ink.points[feet], axis=0)) > _ACROSS * extent.breadth)
            else:
                yield Leftover(counted)

    def _beside(self, figure: set[int], own: set[int], parts: tuple[int, ...]) -> Iterator[Leftover]:
        """Yield what counts of each piece of ink near an open figure."""
        ink, numbers = self.ink, list(figure)
        pitch = float(np.median(ink.pitch[numbers]))
        extent = Extent(ink.points[list(own)], pitch / 4)
        if not (core := list(core_of(figure, ink.drawn))):  # Then all that lies within counts, wherever it leads.
            near = self._near(numbers, extent, 0)
            yield Leftover(set(near[extent.beyond(ink.points[near]) < -pitch].tolist()) - own)
        reach = max(_AWAY * extent.breadth, _RIM * pitch)
        beyond = self._around(numbers, own, extent, reach)
        tips: set[int] | None = None
        attached = ink.attached(own)
        for piece in connected(beyond, ink.joined):
            feet = {foot for cell in piece & attached for foot in ink.drawn[cell] & own}
            leads_away = max(beyond[cell] for cell in piece) > reach and not goes_nowhere(piece, own, ink.joined)
            if feet and not leads_away:
                tips = set(self._tips(self._leads(parts))) if tips is None else tips
                leads_away = bool(feet & tips)
            if leads_away:
                yield Leftover({cell for cell in piece if beyond[cell] < -pitch})
            elif feet or not core or Extent(ink.points[core], pitch / 4).beyond(ink.points[list(piece)]).max() > 0:
                yield Leftover(piece)

    def _leads(self, strokes: tuple[int, ...]) -> list[Lead]:
        scene = self.scene
        if not 1 < len(strokes) <= _MOST_STROKES:
            return []
        return leads_of([course_of(scene, each) for each in strokes], [scene.kind(each) for each in strokes])

    def _tips(self, leads: list[Lead]) -> list[int]:
        """Return the cell at the outer end of each of some leads."""
        tips = (lead.start + lead.way for lead in leads)
        return [int(self.ink.tree.query([tip.real, tip.imag])[1]) for tip in tips]

    def past_leads(self, strokes: tuple[int, ...]) -> np.ndarray:
        """Return the cells of leads that run on into other ink, past the shortest lead or well past the body's size."""
        scene, leads = self.scene, self._leads(strokes)
        if all(len(self.ink.drawn[tip]) <= 1 for tip in self._tips(leads)):
            return np.zeros(0, int)
        body = [each for number, each in enumerate(strokes) if all(number != lead.number for lead in leads)]
        size = size_of(np.concatenate([course_of(scene, each) for each in body]))
        most, found = min(_SHOWN * size, *(abs(lead.way) for lead in leads)), []
        for lead in leads:
            cells = scene.members[strokes[lead.number]]
            along = ((course_of(scene, strokes[lead.number]) - lead.start) / lead.way).real * abs(lead.way)
            found += cells[along > most + self.ink.pitch[cells] / 2].tolist()
        return np.array(found, int)
