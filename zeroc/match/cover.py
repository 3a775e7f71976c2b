"""How much of the objects that an instance lies on it leaves uncovered, and bounds on that."""

import copy
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from weakref import WeakKeyDictionary

import numpy as np

from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING

#: The covered cells of each object that has been touched, as the bits of an integer.
Covered = dict[int, int]


class Cover:
    """Coverage by the ``usable`` candidates of a scene. A taught primitive may lie on several objects.

    ``label`` numbers each cell's object, where that is not the field's.
    """

    def __init__(self, scene: Scene, usable: Iterable[int], label: np.ndarray | None = None) -> None:
        label = scene.field.cells.region if label is None else label
        sizes, visible = np.bincount(label), scene.field.visible
        rank = np.empty(len(label), int)  # Each cell's place within its object.
        rank[np.argsort(label, kind="stable")] = np.arange(len(label)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        self.sizes: list[int] = np.bincount(label, visible).astype(int).clip(1).tolist()
        self.slack, self.bits = scene.model.slack, dict[int, Covered]()
        self._by_region: dict[int, list[tuple[int, int]]] = {}
        self._gains: dict[tuple[int, int], list[int]] = {}
        for candidate in usable:
            cells, own = scene.members[candidate], self.bits.setdefault(candidate, {})
            for region, place, bit in zip(
                label[cells].tolist(), rank[cells].tolist(), visible[cells].tolist(), strict=True
            ):
                own[region] = own.get(region, 0) | bit << place
            for region, bits in own.items():
                self._by_region.setdefault(region, []).append((bits, bits.bit_count()))
        self._apart = all(len(own) == 1 for own in self.bits.values())

    def add(self, covered: Covered, candidates: Iterable[int]) -> Covered:
        """Return the coverage with further candidates."""
        covered = dict(covered)
        for candidate in candidates:
            for region, bits in () if candidate == MISSING else self.bits[candidate].items():
                covered[region] = covered.get(region, 0) | bits
        return covered

    def helped(self, leaves: Iterable[int], members: tuple[int, ...]) -> Covered:
        """Return the coverage of the objects that ``leaves`` lie on. ``members`` add to it, and bring no object."""
        own = self.add({}, leaves)
        if not members:
            return own
        return {region: bits for region, bits in self.add(own, members).items() if region in own}

    def without(self, candidates: Iterable[int]) -> "Cover":
        """Return a cover that asks nothing of the objects which some candidates lie on."""
        spared = self.add({}, self.bits.keys() & candidates).keys()
        other = copy.copy(self)
        other.bits = {n: {r: bits for r, bits in own.items() if r not in spared} for n, own in self.bits.items()}
        return other

    def short(self, covered: Covered) -> set[int]:
        """Return the objects that are touched, and not covered."""
        return {region for region, bits in covered.items() if not self.feasible({region: bits}, 0)}

    def _reach(self, region: int, bits: int) -> list[int]:
        """Bound the cells of an object that can be covered with 0, 1, 2, ... more candidates."""
        if (region, bits) not in self._gains:
            gains = sorted([size - (other & bits).bit_count() for other, size in self._by_region[region]], reverse=True)
            self._gains[region, bits] = list(accumulate(gains, initial=bits.bit_count()))
        return self._gains[region, bits]

    def feasible(self, covered: Covered, spare: int) -> bool:
        """Tell whether ``spare`` more candidates might cover every touched object, but for the slack."""
        for region, bits in covered.items():
            reach = self._reach(region, bits) if spare else [bits.bit_count()]
            needed = bisect_left(reach, self.sizes[region] * (1 - self.slack))
            if needed == len(reach) or needed > spare:
                return False
            spare -= needed * self._apart
        return True

    def shares_left(self, covered: Covered) -> dict[int, float]:
        """Return the uncovered share of each touched object."""
        return {region: 1 - bits.bit_count() / self.sizes[region] for region, bits in covered.items()}


_BY_HOLDING = WeakKeyDictionary[Scene, Cover]()


def by_holding(scene: Scene) -> Cover:
    """Return the coverage by the candidates that hold, which every search of a scene shares."""
    if scene not in _BY_HOLDING:
        _BY_HOLDING[scene] = Cover(scene, np.flatnonzero(scene.own_energy <= HOLDS).tolist())
    return _BY_HOLDING[scene]
