"""How the cells of a drawing hang together, and the walks over that."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np
import scipy

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.domains.strokes.field import TracedField

#: The widest gap that a free end may leave at a joint, in cells.
_GAP = 4.5
#: For each cell, those that it is linked to.
Links = list[set[int]]


class Adjacency:
    """``drawn`` links the cells that follow one another along the ink. ``joined`` also links across small gaps."""

    def __init__(self, field: TracedField) -> None:
        self.points, self.pitch = field.cells.position[:, :2].astype(float), field.cells.pitch
        self._region = field.cells.region
        self.drawn: Links = [set() for _ in range(len(self.points))]
        for start, trace in zip(field.cells.starts.tolist(), field.traces, strict=False):
            for one, other in (pair for segment in trace.segments for pair in pairwise(segment) if pair[0] != pair[1]):
                self.drawn[start + one].add(start + other)
                self.drawn[start + other].add(start + one)

    @cached_property
    def tree(self) -> "scipy.spatial.KDTree":
        """Finds cells by their places."""
        return scipy.spatial.KDTree(self.points)

    @cached_property
    def joined(self) -> Links:
        """Each free end reaches the nearest cell of its figure that does not lie just behind it."""
        joined, points = [set(own) for own in self.drawn], self.points
        ends = [cell for cell, own in enumerate(self.drawn) if len(own) == 1]
        for end, near in zip(ends, self.tree.query_ball_point(points[ends], _GAP * self.pitch[ends]), strict=True):
            behind, last = {end}, {end}
            for _ in range(int(2 * _GAP)):
                last = self.attached(last) - behind
                behind |= last
            if ahead := sorted(cell for cell in set(near) - behind if self._region[cell] == self._region[end]):
                nearest = ahead[np.linalg.norm(points[ahead] - points[end], axis=1).argmin()]
                joined[end].add(nearest)
                joined[nearest].add(end)
        return joined

    @cached_property
    def _packed(self) -> Sets:
        owner = np.repeat(np.arange(len(self.joined)), list(map(len, self.joined)))
        return Sets(owner, np.array([cell for own in self.joined for cell in sorted(own)], int), len(self.joined))

    def attached(self, cells: Iterable[int]) -> set[int]:
        """Return all that follows some cells along the ink."""
        return set().union(*(self.drawn[cell] for cell in cells))

    def next_to(self, cells: np.ndarray) -> np.ndarray:
        """Return all that is joined to some cells, with repeats."""
        return self._packed.take(cells).cell


def adjacency_of(field: Field) -> Adjacency:
    """Return that of a traced field, which is worked out once."""
    return field.once(Adjacency, lambda: Adjacency(cast(TracedField, field)))


def connected(cells: Iterable[int], links: Links, seeds: Iterable[int] | None = None) -> Iterator[set[int]]:
    """Yield the connected pieces of some cells; or just those that hold one of some ``seeds``."""
    left = set(cells)
    for seed in list(left) if seeds is None else seeds:
        if seed not in left:
            continue
        left.remove(seed)
        piece = [seed]
        for cell in piece:
            for other in links[cell]:
                if other in left:
                    left.remove(other)
                    piece.append(other)
        yield set(piece)


def core_of(cells: set[int], links: Links) -> set[int]:
    """Return what is left of some cells when their loose ends are pruned: their cycles, and what joins those."""
    core, waiting = set(cells), list(cells)
    while waiting:
        cell = waiting.pop()
        if cell in core and len(onward := links[cell] & core) < 2:
            core.remove(cell)
            waiting += onward
    return core


def goes_nowhere(piece: set[int], own: set[int], links: Links) -> bool:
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
