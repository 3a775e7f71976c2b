"""What makes an instance whole: how much of the objects that it lies on it leaves uncovered, and bounds on that."""

import copy
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import cast
from weakref import WeakKeyDictionary, proxy

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.match.fillings import Filling, Match, cells_of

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
        rank[label.argsort(kind="stable")] = np.arange(len(label)) - (sizes.cumsum() - sizes).repeat(sizes)
        self.sizes: list[int] = np.maximum(np.bincount(label[visible], minlength=len(sizes)), 1).tolist()
        self.slack, self.bits = scene.model.slack, {candidate: Covered() for candidate in usable}
        self._by_region: dict[int, list[tuple[int, int]]] = {}
        self._gains: dict[tuple[int, int], list[int]] = {}
        members = [scene.members[candidate] for candidate in self.bits]
        cells = np.concatenate([rank[:0], *members])
        entries = zip(label[cells].tolist(), rank[cells].tolist(), visible[cells].tolist(), strict=True)
        for own, size in zip(self.bits.values(), map(len, members), strict=True):
            for region, place, bit in islice(entries, size):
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


class Covering:
    """The rule of what is whole, on one scene: an instance covers each object that it lies on.

    A domain may hand over another. Its methods take the ``leaves`` of a placement, and the ``members`` of its counted
    parts, which add to what it covers and bring no object.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    @cached_property
    def _cover(self) -> Cover:
        return Cover(self.scene, np.flatnonzero(self.scene.own_energy <= HOLDS).tolist())

    @property
    def bound(self) -> Cover | None:
        """The coverage by which a search may drop placements before they are complete."""
        return self._cover

    def offered(self, kind: str) -> list[int]:
        """Return the candidates of a primitive that may be parts. One that is ``cut`` would leave its stroke's rest."""
        scene = self.scene
        return [number for number in map(int, scene.by_kind.get(kind, ())) if not scene.candidates[number].cut]

    def left(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> np.ndarray:
        """Return the cells that count against a placement, whether or not its parts hold."""
        scene = self.scene
        proposed = tuple(leaf for leaf in leaves if leaf < scene.proposed)  # The others are whole objects.
        objects = scene.field.objects_of(cells_of(scene, proposed))
        covered = np.zeros(len(scene.field.cells), bool)
        covered[cells_of(scene, leaves + members)] = True
        return objects[~covered[objects]]

    def beyond(self, leaves: tuple[int, ...]) -> np.ndarray:
        """Return the cells of a whole instance's parts that belong to their surroundings, and are not in its mask."""
        return np.zeros(0, int)

    def shares_left(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> dict[int, float] | None:
        """Return the share of each object that counts against a placement; or None, if it is not whole."""
        covered = self._cover.helped(leaves, members)
        return self._cover.shares_left(covered) if self._cover.feasible(covered, 0) else None

    def short(self, leaves: tuple[int, ...], members: tuple[int, ...]) -> set[int]:
        """Return the objects on which a placement is not whole."""
        return self._cover.short(self._cover.helped(leaves, members))

    def objects(self, leaves: Sequence[int]) -> set[int]:
        """Return the objects that some parts lie on."""
        return set(self._cover.add({}, self._cover.bits.keys() & leaves))

    def covers(self, match: Match, slacks: float = 1) -> bool:
        """Tell whether a whole instance explains all of its objects, but for so many times the model's slack."""
        return True

    def may_admit(self, plan: Plan, operands: np.ndarray) -> np.ndarray:
        """Mark the (placements, slots) operands that ``admits`` need be asked about. It refuses the rest."""
        return np.ones(len(operands), bool)

    def may_be_whole(self, plan: Plan, operands: np.ndarray) -> np.ndarray:
        """Mark the (placements, slots) operands that ``shares_left`` need be asked about. The rest are not whole."""
        return np.ones(len(operands), bool)

    def admits(self, placement: Filling) -> bool:
        """Tell whether a placement whose terms hold is a figure at all, whole or not."""
        return True

    def identity(self, leaves: tuple[int, ...]) -> Hashable:
        """Return what makes two placements one instance: the proposed parts' objects, and the computed parts."""
        computed = frozenset(leaf for leaf in leaves if leaf >= self.scene.proposed)
        return frozenset(self._cover.add({}, set(leaves) - computed)), computed

    def preference(self, match: Match) -> tuple[float, ...]:
        """Return what ranks the placements of one instance, before their totals do."""
        return ()

    def once_each(self, ranked: list[Match]) -> list[Match]:
        """Of whole placements with different identities, the best first, drop those that repeat an earlier one."""
        return ranked


def rule_of(scene: Scene, kind: type[Covering] | None = None) -> Covering:
    """Return the rule that every search of a scene shares: its domain's, unless another ``kind`` is named."""
    kind = kind or scene.model.domain.wholeness() or Covering
    rules = _RULES.setdefault(scene, {})
    if kind not in rules:
        rules[kind] = kind(cast(Scene, proxy(scene)))  # So that a dropped scene is freed at once.
    return rules[kind]


_RULES = WeakKeyDictionary[Scene, dict[type[Covering], Covering]]()
