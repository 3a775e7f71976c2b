"""The faces into which the centre lines of ink cut a page, once a hand's small gaps are closed."""

import heapq
from collections import Counter
from collections.abc import Collection
from functools import cached_property

import numpy as np
from scipy import ndimage
from skimage.draw import line
from skimage.morphology import skeletonize

from zeroc.domains.strokes.inking.windows import dilated
from zeroc.domains.strokes.pages.marks import WAYS

#: The number of the face round everything. Walls are 0.
OUTSIDE = 1
#: The blank margin that is put round the ink.
MARGIN = 2
#: The gaps of a face are together at most this share of its bore, 4 area / perimeter: the diameter, if it is a disc.
_GAPS = 0.4
#: No gap is wider than this many pens, or than this share of the drawing, whichever is more.
_REACH = 12.0, 0.05
#: The turns, from straight ahead, at which a free end looks for a wall.
_FAN = np.exp(1j * np.radians(np.arange(-90, 91, 15)))
_AROUND = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)])


def _around(layer: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Return the (n, 9) values about some pixels."""
    return layer[pixels[:, :1] + _AROUND[:, 0], pixels[:, 1:] + _AROUND[:, 1]]


def _free_ends(thin: np.ndarray, pen: float) -> tuple[np.ndarray, np.ndarray]:
    """Return where centre lines end, and their headings there, as complex numbers."""
    pixels = np.argwhere(thin)
    ends = behind = pixels[_around(thin, pixels).sum(1) == 2]
    for _ in range(max(5, round(2 * pen))):
        steps = behind[:, None] + _AROUND
        behind = steps[np.arange(len(ends)), (((steps - ends[:, None]) ** 2).sum(2) * _around(thin, behind)).argmax(1)]
    return ends @ np.array([1j, 1]), np.exp(1j * np.angle((ends - behind) @ np.array([1j, 1])))


def _bridges(thin: np.ndarray, pen: float, reach: float) -> np.ndarray:
    """Draw a line from each free end to the nearest wall before it, and one to the nearest end that faces it."""
    ends, headings = _free_ends(thin, pen)
    solid = thin | np.roll(thin, 1, 0)  # No ray slips between two diagonal pixels.
    steps, pairs = np.arange(2, reach), list[tuple[complex, complex]]()
    for end, heading in zip(ends.tolist(), headings.tolist(), strict=True):
        rays = np.rint(end + heading * _FAN[:, None] * steps)
        rows, columns = (
            np.clip(own.astype(int), 0, side - 1) for own, side in zip((rays.imag, rays.real), thin.shape, strict=True)
        )
        is_wall = solid[rows, columns] & (np.abs(rays - end - 0.5j) > 1.6)
        cost = np.where(is_wall, steps * (2 - _FAN.real[:, None]), np.inf)
        if np.isfinite(cost.min()):
            ray, step = np.unravel_index(cost.argmin(), cost.shape)
            row, column = rows[ray, step], columns[ray, step]
            pairs.append((end, complex(column, row - (not thin[row, column]))))
        chords = ends - end
        ahead = np.minimum((chords * np.conj(heading)).real, -(chords * headings.conj()).real) > -0.3 * np.abs(chords)
        apart = np.where(ahead & (chords != 0), np.abs(chords), np.inf)
        if apart.min() < min(reach, 2 * cost.min()):
            pairs.append((end, ends[apart.argmin()]))
    drawn = np.zeros_like(thin)
    for start, stop in pairs:
        drawn[line(int(start.imag), int(start.real), int(stop.imag), int(stop.real))] = True
    return drawn & ~thin


def hull_area(extremes: np.ndarray) -> np.ndarray:
    """Measure convex hulls, each given by its furthest point in every one of some directions."""
    return (extremes.conj() * np.roll(extremes, -1, -1)).imag.sum(-1) / 2


def joint_extremes(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the hull of two hulls, which broadcast."""
    return np.where(((one - other) * WAYS.conj()).real >= 0, one, other)


class Mosaic:
    """Every gap is first bridged. Then each face whose bridges are too long for it is opened again.

    A face is made of the ``labels`` whose ``face`` it is. Its pixels have a ``MARGIN`` more than the ink's.
    """

    def __init__(self, ink: np.ndarray) -> None:
        self.ink = np.pad(ink, MARGIN)
        thin = skeletonize(self.ink)
        pixels = np.argwhere(thin)
        self.pen = float(np.median(self._widths(pixels)))
        bridges = _bridges(thin, self.pen, max(_REACH[0] * self.pen, _REACH[1] * np.ptp(pixels, axis=0).max()))
        self.labels, count = ndimage.label(~(thin | bridges))
        self._boxes = np.array(
            [[0] * 4] + [[r.start, c.start, r.stop, c.stop] for r, c in ndimage.find_objects(self.labels)]
        )
        self.area = np.bincount(self.labels.ravel()).astype(float)
        #: (faces, directions) the furthest point of each face's walls in each direction.
        self.extremes = np.zeros((count + 1, len(WAYS)), complex)
        walls = np.argwhere(thin | bridges)
        self._measure_walls(walls)
        #: For each face, the length of the wall that it shares with each other; and how much of that is bridge.
        self.walls, self.gaps = self._contacts(walls), self._contacts(np.argwhere(bridges))
        self._pieces = {face: [face] for face in range(OUTSIDE, count + 1)}
        self._open()

    @property
    def enclosed(self) -> list[int]:
        """The numbers of the faces, but for the outside."""
        return [face for face in self._pieces if face != OUTSIDE]

    def _widths(self, pixels: np.ndarray) -> np.ndarray:
        """Measure the ink across a sample of centre pixels: its shortest run in any of four directions."""
        sample, steps = pixels[:: max(1, len(pixels) // 200)], np.arange(1, 40)
        rays = sample[:, None, None] + np.delete(_AROUND, 4, 0)[:, None] * steps[:, None]
        inked = self.ink[tuple(np.moveaxis(rays.clip(0, np.array(self.ink.shape) - 1), -1, 0))]
        runs = inked.cumprod(2).sum(2)
        return ((runs[:, :4] + runs[:, :3:-1] + 1) * np.hypot(*_AROUND[:4].T)).min(1)

    def _measure_walls(self, walls: np.ndarray) -> None:
        """Give each face its share of the walls' area, and the hull of its walls."""
        beside = np.sort(_around(self.labels, walls.clip(1, np.array(self.labels.shape) - 2)), 1)
        distinct = np.diff(beside, prepend=0) > 0
        wall, face = np.nonzero(distinct)[0], beside[distinct]
        self.area += np.bincount(face, 1 / distinct.sum(1)[wall], len(self.area))
        order = np.argsort(face, kind="stable")
        faces, starts = np.unique(face[order], return_index=True)
        for number, points in zip(faces, np.split((walls @ np.array([1j, 1]))[wall[order]], starts[1:]), strict=True):
            self.extremes[number] = points[(points[:, None] * WAYS.conj()).real.argmax(0)]

    def _contacts(self, walls: np.ndarray) -> list[Counter[int]]:
        beside = _around(self.labels, walls.clip(1, np.array(self.labels.shape) - 2))
        high = beside.max(1)
        low = np.where(beside > 0, beside, high[:, None]).min(1)
        found = [Counter[int]() for _ in self.area]
        pairs, lengths = np.unique((low.astype(np.int64) * len(found) + high)[low < high], return_counts=True)
        for pair, length in zip(pairs.tolist(), lengths.tolist(), strict=True):
            one, other = divmod(pair, len(found))
            found[one][other] = found[other][one] = length
        return found

    def _open(self) -> None:
        """Join each face that leaks, the smallest first, to the one with which it shares the longest gap."""
        waiting = [(self.area[face], face) for face in self.enclosed]
        heapq.heapify(waiting)
        while waiting:
            area, face = heapq.heappop(waiting)
            if face == OUTSIDE or face not in self._pieces or area != self.area[face] or not self.gaps[face]:
                continue
            perimeter = np.abs(self.extremes[face] - np.roll(self.extremes[face], 1)).sum()
            if self.gaps[face].total() * perimeter > _GAPS * 4 * area:
                other = self.gaps[face].most_common(1)[0][0]
                self._join(face, other)
                heapq.heappush(waiting, (self.area[other], other))

    def _join(self, face: int, other: int) -> None:
        self._pieces[other] += self._pieces.pop(face)
        self.area[other] += self.area[face]
        self.extremes[other] = joint_extremes(self.extremes[other], self.extremes[face])
        for contacts in (self.walls, self.gaps):
            for neighbour, length in contacts[face].items():
                del contacts[neighbour][face]
                if neighbour != other:
                    contacts[other][neighbour] += length
                    contacts[neighbour][other] += length

    @cached_property
    def _face(self) -> np.ndarray:
        """The face of each label."""
        found = np.zeros(len(self.area), np.int32)
        for face, pieces in self._pieces.items():
            found[pieces] = face
        return found

    def covered(self, faces: Collection[int]) -> tuple[tuple[int, int], np.ndarray, np.ndarray, frozenset[int]]:
        """Crop some faces. Return the origin; their mask with walls and contents, and without; and every face in it."""
        pieces = [piece for face in faces for piece in self._pieces[face]]
        top, left = (self._boxes[pieces, :2].min(0) - 2).clip(0).tolist()
        bottom, right = self._boxes[pieces, 2:].max(0) + 2
        labels, wanted = self.labels[top:bottom, left:right], np.zeros(len(self.area), bool)
        wanted[pieces] = True
        grown = dilated(wanted[labels], 1)
        mask = ndimage.label(np.pad(~grown, 1, constant_values=True))[0][1:-1, 1:-1] != 1
        inner = np.flatnonzero(np.bincount(labels[mask & ~grown], minlength=1)[1:]) + 1
        return (top, left), mask, wanted[labels], frozenset([*faces, *self._face[inner].tolist()])
