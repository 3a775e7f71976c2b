"""A drawing's regions: the faces of its ink that are large enough, each with all that lies in it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from zeroc.domains.strokes.computed.faces import MARGIN, Mosaic
from zeroc.domains.strokes.computed.heads import Arrowhead, arrowheads_of
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.field import InkField, recalled

#: The side of the smallest square that is a region: in pixels, and in pens. Unpainted, also in the heights of letters.
_PIXELS, _PENS, _LETTERS = 5.0, 3.0, 0.7
#: The most pixels across a sample of a region's ground.
_SAMPLE = 24


class Area(NamedTuple):
    """Some faces, taken together."""

    patch: Patch
    #: Every face in it; and the walls round it, as the length between each face within and each without.
    faces: frozenset[int]
    rim: dict[tuple[int, int], int]
    size: float


class Regions:
    """Reads the faces of some ink. ``painted`` marks its fills, and ``letter`` is the height of any text, or 0."""

    def __init__(self, ink: np.ndarray, painted: np.ndarray, letter: float, heads: Sequence[Arrowhead]) -> None:
        self.ink, self.letter, self.heads, self._painted = ink, letter, heads, painted
        self.faces = faces = Mosaic(ink)
        smallest = max(_PIXELS, _PENS * faces.pen) ** 2
        #: The least size of an unpainted one.
        self.least = max(smallest, (_LETTERS * letter) ** 2)
        pointed = np.zeros(ink.shape, bool)
        for head in heads:
            pointed[head.place] |= head.mask
        #: The regions, by their faces.
        self.found: dict[int, Area] = {}
        for face in (each for each in faces.enclosed if faces.area[each] > smallest):
            area = self.area_of([face])
            is_head = pointed[area.patch.place][area.patch.mask].mean() > 0.5
            if (area.patch.filled or area.size > self.least) and not is_head:
                self.found[face] = area

    def area_of(self, members: Iterable[int]) -> Area:
        """Take some faces together. It is painted if most of their own ground is."""
        faces, own = self.faces, list(members)
        origin, mask, bare, every = faces.covered(own)
        step = max(1, min(mask.shape) // _SAMPLE)
        ground = step * np.argwhere(bare[::step, ::step])
        ground = (ground if len(ground) else np.argwhere(bare)) + origin - MARGIN
        ground = ground.clip(0, np.subtract(self.ink.shape, 1))
        is_filled = bool(self._painted[tuple(ground.T)].mean() > 0.5)
        patch = Patch.within(self.ink.shape, np.subtract(origin, MARGIN), mask, faces.pen, ground, is_filled)
        rim = {(face, other): n for face in own for other, n in faces.walls[face].items() if other not in every}
        return Area(patch, every, rim, float(faces.area[list(every)].sum()))


def in_order(areas: Iterable[Area]) -> list[Patch]:
    """Return the patches of some areas in reading order."""
    return sorted((each.patch for each in areas), key=lambda patch: (*patch.origin, -patch.mask.size))


@recalled
def read_regions(drawing: InkField) -> Regions:
    """Read a drawing that has some ink."""
    return Regions(drawing.owner >= 0, drawing.fills > 0, drawing.markup.height, arrowheads_of(drawing))


@recalled
def regions_of(drawing: InkField) -> list[Patch]:
    """Find a drawing's regions."""
    return in_order(read_regions(drawing).found.values()) if drawing.drawn else []
