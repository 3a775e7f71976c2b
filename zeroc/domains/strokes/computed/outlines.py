"""A drawing's outlines: the closed shapes that were drawn, as against the faces that its ink happens to leave.

Lines may cut one shape into several faces. So each face, and each solid union of faces, is a reading. Of readings that
take the same walls for their rims, the best drawn is kept.
"""

import math
from collections.abc import Iterator

import networkx as nx
import numpy as np
from scipy import ndimage

from zeroc.domains.strokes.computed.faces import OUTSIDE, hull_area, joint_extremes
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.computed.regions import Area, Regions, in_order, read_regions
from zeroc.domains.strokes.field import InkField, recalled

#: Faces may be one shape if they fill this share of their hull. A search goes on while they fill the lesser share,
_SOLID, _HOPEFUL = 0.9, 0.6
#: for this many steps, among the neighbours that are at most this many times as large.
_STEPS, _LARGER = 6, 4.0
#: The most error of a shape that is made of several faces, and the most corners that it has.
_ROUGHEST, _MOST_CORNERS = 0.07, 4
#: Two shapes are rival readings if this share of the rim of one is the other's too.
_RIVAL = 0.35
#: The worth of being e times as large, as a polygon's cost.
_SIZE = 0.3
#: An outline that runs within this many pens of another is the same, drawn twice.
_DOUBLED = 4.0
#: A shape whose side is under this many letters is a sign: it has marks in it, and no shapes.
_SIGN = 4.5
#: Faces that hold others, and differ this many times in size, are no table's cells but compartments of one shape.
_UNEVEN = 6.0
#: A side runs on past a corner if it does so for this share of the shortest side, but within this range of pens.
_RUNS_ON, _RUN = 0.4, (5.0, 18.0)


def _sides(area: Area) -> np.ndarray:
    """Return (corners, 2): the two sides that arrive at each corner."""
    corners = area.patch.polygon.corners
    return corners[:, None] - np.column_stack([np.roll(corners, 1), np.roll(corners, -1)])


def _cost(area: Area) -> float:
    """A triangle is the cheapest polygon, but is no better drawn for that."""
    polygon = area.patch.polygon
    return polygon.cost - min(polygon.price, 0) - _SIZE * math.log(area.size)


def _are_rivals(one: Area, other: Area) -> bool:
    shared = sum(length for wall, length in one.rim.items() if wall in other.rim)
    return shared > _RIVAL * min(sum(one.rim.values()), sum(other.rim.values()))


class Outlines:
    """Chooses the outlines among some regions and their unions."""

    def __init__(self, regions: Regions) -> None:
        self.regions, self.faces = regions, regions.faces
        self._necks = np.array([head.neck for head in regions.heads], complex)

    def _grown(self, seed: int, seen: set[frozenset[int]]) -> Iterator[frozenset[int]]:
        """Add to a face the neighbour that keeps it most solid, again and again. Yield each solid union."""
        faces, found = self.faces, self.regions.found
        members, beside, added, extremes = frozenset[int](), set[int](), [seed], faces.extremes[seed]
        for _ in range(_STEPS + 1):
            while added:  # The faces within its hull take no step.
                members = members.union(added, *(found[each].faces for each in added if each in found))
                beside = beside.union(*(faces.walls[each] for each in added)) - members - {OUTSIDE}
                size = faces.area[list(members)].sum()
                others = np.array(sorted(each for each in beside if faces.area[each] < _LARGER * size), int)
                joint = joint_extremes(extremes, faces.extremes[others])
                hull, hulls = hull_area(extremes), hull_area(joint)
                added = others[hulls - hull < faces.area[others] / 4].tolist()
            if members in seen:
                return
            seen.add(members)
            if size > max(_SOLID * hull, self.regions.least):
                yield members
            solidity = (size + faces.area[others]) / hulls.clip(1)
            if solidity.max(initial=0) < _HOPEFUL:
                return
            added, extremes = [int(others[solidity.argmax()])], joint[solidity.argmax()]

    def _is_sign(self, area: Area) -> bool:
        return area.size < (_SIGN * self.regions.letter) ** 2

    def _borrowed(self, area: Area) -> int:
        """Count the corners of a four-cornered area that are only places where other strokes pass."""
        corners, sides, pen = area.patch.polygon.corners, _sides(area), self.faces.pen
        if len(corners) != 4:
            return 0
        reach = np.clip(_RUNS_ON * np.abs(sides).min(), *np.multiply(_RUN, pen))
        onward = np.linspace(0.3, 1, 8)[:, None] * (reach + 1j * np.linspace(-1, 1, 15) * (pen + 0.15 * reach))
        points = corners[:, None, None, None] + np.exp(1j * np.angle(sides))[..., None, None] * onward
        inked = ndimage.map_coordinates(self.regions.ink.view(np.uint8), [points.imag, points.real], order=0)
        return int(inked.any(3).all(2).any(1).sum())

    def _is_accident(self, area: Area) -> bool:
        """Tell whether an area is what other things leave: arrows run along it, or it borrows its corners."""
        heads = (np.abs(self._necks[:, None] - area.patch.rim).min(1) < 2).sum()
        return bool(heads > 1) or self._borrowed(area) > 2

    def _cells(self) -> set[int]:
        """Return the cells of tables: four-cornered faces that share whole sides, of which one has its own corner."""
        found, table = self.regions.found, nx.Graph()
        quads = {face: area for face, area in found.items() if len(area.patch.polygon.corners) == 4}
        for face, area in quads.items():
            for other in self.faces.walls[face].keys() & quads.keys() - self.faces.gaps[face].keys():
                apart = np.abs(area.patch.polygon.corners[:, None] - quads[other].patch.polygon.corners).min(1)
                if (apart < 3 + 2 * self.faces.pen).sum() == 2:
                    table.add_edge(face, other)
        cells = set[int]()
        for group in nx.connected_components(table):
            areas = [found[face] for face in group]
            sizes = [area.size for area in areas]
            is_divided = max(sizes) > _UNEVEN * min(sizes) and any(len(area.faces) > 1 for area in areas)
            is_sign = sum(sizes) < (_SIGN * self.regions.letter) ** 2 / 2
            if not is_divided and not is_sign and any(self._borrowed(area) < 4 for area in areas):
                cells |= group
        return cells

    def _readings(self) -> list[Area]:
        """Return each face, and each union of faces that is smooth or has few corners. A table has only its cells."""
        regions, cells, seen = self.regions, self._cells(), set[frozenset[int]]()
        singles = {area.faces: area for area in regions.found.values()}
        found = {a.faces: a for face, a in regions.found.items() if face in cells or not self._is_accident(a)}
        seeds = [face for face in self.faces.enclosed if self.faces.area[face] > regions.least / 12]
        for seed in (face for face in seeds if face not in cells):
            for members in self._grown(seed, seen):
                if members in singles or len(members & cells) > 1:
                    continue
                union = regions.area_of(members)
                polygon = union.patch.polygon
                if len(polygon.corners) <= _MOST_CORNERS and polygon.error < _ROUGHEST and not self._is_accident(union):
                    found.setdefault(union.faces, union)
        return list(found.values())

    def _is_written_in(self, inner: Area, outer: Area) -> bool:
        """Tell whether a shape is only a mark in a sign, or a second pass round another."""
        if not inner.faces < outer.faces:
            return False
        gap = 2 * (outer.size - inner.size) / (sum(inner.rim.values()) + sum(outer.rim.values()))
        return (gap < _DOUBLED * self.faces.pen and 2 * inner.size > outer.size) or self._is_sign(outer)

    def chosen(self) -> list[Patch]:
        """Return the best reading of each shape, in reading order."""
        kept, around = list[Area](), dict[int, list[Area]]()
        for area in sorted(self._readings(), key=_cost):
            if not any(_are_rivals(area, other) for face, _ in area.rim for other in around.get(face, ())):
                kept.append(area)
                for face in area.faces:
                    around.setdefault(face, []).append(area)
        return in_order(a for a in kept if not any(self._is_written_in(a, outer) for outer in around[min(a.faces)]))


@recalled
def outlines_of(drawing: InkField) -> list[Patch]:
    """Find a drawing's outlines."""
    return Outlines(read_regions(drawing)).chosen() if drawing.drawn else []
