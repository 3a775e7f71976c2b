"""How much of the objects that an instance lies on it leaves uncovered, and bounds on that."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from zeroc.inference.scene import MISSING, Scene

#: The energy of leaving a whole object uncovered, when ranking matches that are not present.
UNCOVERED = 40.0

#: The covered cells of each object that has been touched, as the bits of an integer.
Covered = dict[int, int]


class Cover:
    """Coverage by the ``usable`` candidates of a scene."""

    def __init__(self, scene: Scene, usable: Iterable[int]) -> None:
        self.sizes: list[int] = scene.frame.cells.sizes.tolist()
        self.region: list[int] = scene.region.tolist()
        self.slack = scene.slack
        self.bits: dict[int, int] = {}
        self._by_region: dict[int, list[int]] = {}
        self._gains: dict[tuple[int, int], list[int]] = {}
        for candidate in usable:
            region = self.region[candidate]
            marked = np.zeros(self.sizes[region], bool)
            marked[scene.members[candidate] - scene.frame.cells.starts[region]] = True
            self.bits[candidate] = int.from_bytes(np.packbits(marked).tobytes(), "little")
            self._by_region.setdefault(region, []).append(self.bits[candidate])

    def add(self, covered: Covered, candidates: Iterable[int]) -> Covered:
        """Return the coverage with further candidates."""
        covered = dict(covered)
        for candidate in candidates:
            if candidate != MISSING:
                covered[self.region[candidate]] = covered.get(self.region[candidate], 0) | self.bits[candidate]
        return covered

    def _reach(self, region: int, bits: int) -> list[int]:
        """Bound the cells of an object that can be covered with 0, 1, 2, ... more candidates."""
        if (region, bits) not in self._gains:
            gains = sorted(((other & ~bits).bit_count() for other in self._by_region[region]), reverse=True)
            self._gains[region, bits] = list(accumulate(gains, initial=bits.bit_count()))
        return self._gains[region, bits]

    def feasible(self, covered: Covered, spare: int) -> bool:
        """Tell whether ``spare`` more candidates might cover every touched object, but for the slack."""
        for region, bits in covered.items():
            reach = self._reach(region, bits) if spare else [bits.bit_count()]
            needed = bisect_left(reach, self.sizes[region] * (1 - self.slack))
            if needed == len(reach) or needed > spare:
                return False
            spare -= needed
        return True

    def uncovered(self, covered: Covered, spare: int = 0) -> float:
        """Sum the uncovered share of each touched object: a lower bound, if ``spare`` more candidates follow."""
        reached = {
            r: self._reach(r, bits)[: spare + 1][-1] if spare else bits.bit_count() for r, bits in covered.items()
        }
        return sum(max(0, 1 - cells / self.sizes[region]) for region, cells in reached.items())
