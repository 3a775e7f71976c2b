"""Choosing the parts that explain a demonstration: low energy, little unexplained, and few of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from zeroc.acquisition.describer import describer_of
from zeroc.acquisition.facts import Unit
from zeroc.concepts.plan import MAX_PARTS, Plan
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS
from zeroc.match.cover import Cover, Covering
from zeroc.match.matcher import Matcher
from zeroc.match.results import cells_of

#: The price of leaving a whole object unexplained, the least price of a part, and the logit of one that is sure.
_UNEXPLAINED = 40.0
_PART = 0.02
_SURE = 5.0
#: The explanations that are kept, and the steps of a search for them.
_KEPT = 3
_STEPS = 20_000
#: Beside objects, parts describe an object only if they cover this much of it. Short of all, the object stays too.
_ENOUGH = 2 / 3
#: Beside objects, the most objects that are described by one part each. More are briefer as objects, which are counted.
_LONE = 3

#: A cost, and some candidates.
_Choice = tuple[float, tuple[int, ...]]


class Explanation(NamedTuple):
    """Parts, and the cost of explaining a scene with them."""

    cost: float
    units: tuple[Unit, ...]


@dataclass(frozen=True, eq=False)
class Demonstration:
    """A scene, the best ways to explain it, and the parts of the best."""

    scene: Scene
    explanations: list[Explanation]
    units: tuple[Unit, ...]

    @classmethod
    def of(cls, scene: Scene, library: dict[str, Plan]) -> "Demonstration":
        """Choose the proposed parts that explain a scene, as library concepts where that is shorter."""
        explanations = explain(scene)
        units = explanations[0].units
        if library and 0 < len(units) <= MAX_PARTS:
            units = with_reuse(scene, units, library)
        return cls(scene, explanations, units)

    @property
    def size(self) -> int:
        """Its number of primitive parts."""
        return sum(len(unit.leaves) for unit in self.units)

    @property
    def is_explained(self) -> bool:
        """Whether its parts cover every object, and are few enough for one concept."""
        return 0 < self.size <= MAX_PARTS and covered_shares(self.scene, self.units).min() == 1

    def within(self, most: int) -> "Demonstration":
        """Keep the parts of the objects that they explain, the simplest objects first, up to ``most`` parts."""
        covered = covered_shares(self.scene, self.units)
        region = self.scene.region
        sizes = Counter(int(region[leaf]) for unit in self.units for leaf in unit.leaves)
        explained = sorted((each for each in sizes if covered[each] >= _ENOUGH), key=sizes.__getitem__)
        joined = [each for each in explained if sizes[each] > 1]
        if len(explained) - len(joined) > _LONE:
            explained = joined
        totals = np.cumsum([sizes[each] for each in explained])
        kept = set(explained[: np.searchsorted(totals, most, "right")])
        units = (unit for unit in self.units if kept.issuperset(region[list(unit.leaves)]))
        return replace(self, units=tuple(units))


def covered_shares(scene: Scene, units: Sequence[Unit]) -> np.ndarray:
    """Return the (objects,) share of each object that some units cover."""
    cells = scene.field.cells
    covered = cells_of(scene, tuple(leaf for unit in units for leaf in unit.leaves))
    return np.bincount(cells.region[covered], minlength=len(cells.sizes)) / cells.sizes


def explain(scene: Scene) -> list[Explanation]:
    """Return the best explanations, best first. Objects are explained apart, unless a candidate spans them."""
    if scene.field.segmented:
        best = _cheapest_covers(scene)
    else:  # Each part is an object of its own, so there is nothing to choose.
        accepted = np.flatnonzero(scene.own_energy <= HOLDS)
        best = [(scene.own_energy[accepted].sum(), tuple(accepted.tolist()))]
    return [Explanation(float(cost), tuple(Unit(scene.kind(n), (n,)) for n in chosen)) for cost, chosen in best]


def _cheapest_covers(scene: Scene) -> list[_Choice]:
    label = scene.field.cells.region.copy()
    for candidate in scene.candidates:
        spanned = label[candidate.cells]
        if np.ptp(spanned):
            label[np.isin(label, spanned)] = spanned.min()
    cover = Cover(scene, (number for number, each in enumerate(scene.candidates) if not each.cut), label)
    best: list[_Choice] = [(0.0, ())]
    for region in sorted({region for own in cover.bits.values() for region in own}):
        options = _explain_object(scene, cover, region)
        best = sorted((cost + more, chosen + added) for more, added in options for cost, chosen in best)[:_KEPT]
    return best


def _prices(scene: Scene, candidates: Sequence[int], shares: Sequence[float]) -> list[float]:
    """Price each candidate: its energy, the least that it must explain, and its doubt for the share that it covers."""
    describer = describer_of(scene)
    least = _PART + _UNEXPLAINED * scene.model.slack * describer.least_gain
    prices = []
    for candidate, share in zip(candidates, shares, strict=True):
        unsure = max(0, _SURE - scene.standing[candidate]) if describer.doubt else 0
        prices.append(float(scene.own_energy[candidate]) + least + describer.doubt * share * unsure)
    return prices


def _explain_object(scene: Scene, cover: Cover, region: int) -> list[_Choice]:
    """Find the cheapest sets of one object's candidates, by branch and bound on "in or out"."""
    candidates = sorted((n for n, own in cover.bits.items() if region in own), key=lambda n: scene.own_energy[n])
    size = cover.sizes[region]
    per_cell = _UNEXPLAINED / size
    bits = [cover.bits[n][region] for n in candidates]
    price = _prices(scene, candidates, [own.bit_count() / size for own in bits])
    shared = seen = 0
    for own in bits:
        shared |= seen & own
        seen |= own
    # Each remaining candidate is either paid for, or leaves the cells that it alone has uncovered.
    later = [0] * (len(bits) + 1)
    floor = [0.0] * (len(bits) + 1)
    for n in reversed(range(len(bits))):
        later[n] = later[n + 1] | bits[n]
        floor[n] = floor[n + 1] + min(price[n], per_cell * (bits[n] & ~shared).bit_count())

    best: list[_Choice] = []
    stack: list[tuple[int, float, int, tuple[int, ...]]] = [(0, 0.0, 0, ())]
    for _ in range(_STEPS + len(bits)):
        if not stack:
            break
        n, paid, covered, chosen = stack.pop()
        bound = paid + floor[n] + per_cell * (size - (covered | later[n]).bit_count())
        if len(best) == _KEPT and bound >= best[-1][0]:
            continue
        if n == len(bits):
            best = sorted([*best, (bound, tuple(sorted(chosen)))])[:_KEPT]
            continue
        take = (n + 1, paid + price[n], covered | bits[n], (*chosen, candidates[n]))
        leave = (n + 1, paid, covered, chosen)
        pays = per_cell * (bits[n] & ~covered).bit_count() > price[n]
        stack += [leave, take] if pays else [take, leave]
    return best


class _Option(NamedTuple):
    """A way to describe some objects, which are the bits of an integer."""

    objects: int
    cost: float
    units: tuple[Unit, ...]


def with_reuse(scene: Scene, units: tuple[Unit, ...], library: dict[str, Plan]) -> tuple[Unit, ...]:
    """Replace whole objects by instances of library concepts, so as to leave the fewest parts."""

    def objects(unit: Unit) -> int:
        return sum(1 << region for region in {int(scene.region[leaf]) for leaf in unit.leaves})

    by_object: dict[int, list[Unit]] = {}
    for unit in units:
        by_object.setdefault(objects(unit), []).append(unit)
    options = [_Option(bits, len(parts), tuple(parts)) for bits, parts in by_object.items()]
    for name, plan in library.items():
        # Between concepts that fit equally, the one with more terms says more.
        cost = 1.1 - len(plan.terms) / 1e5
        for match in Matcher(scene, plan, True, _STEPS, Covering).instances(_KEPT * len(by_object)):
            unit = Unit(name, match.leaves)
            options.append(_Option(objects(unit), cost, (unit,)))

    @cache
    def shortest(left: int) -> tuple[float, tuple[Unit, ...]]:
        if not left:
            return 0.0, ()
        first = left & -left
        usable = [option for option in options if option.objects & first and not option.objects & ~left]
        # Many interchangeable objects would make this exponential, so past a point it turns greedy.
        if shortest.cache_info().currsize > _STEPS:
            usable = [min(usable, key=lambda option: option.cost / option.objects.bit_count())]
        totals = []
        for option in usable:
            cost, rest = shortest(left & ~option.objects)
            totals.append((option.cost + cost, option.units + rest))
        return min(totals)

    return shortest(sum(by_object))[1]
