"""Choosing the parts that explain a demonstration: low energy, little unexplained, and few of them."""

from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS
from zeroc.match.cover import UNCOVERED, Cover
from zeroc.match.matcher import Matcher

#: The price of a part. A model with slack adds the price of half that share of an object.
_PART = 0.02
#: The logit of a part that is sure, and the price of each one less for a part that covers its whole object.
_SURE, _DOUBT = 5.0, 2.5
_KEPT, _STEPS = 3, 20_000


class Unit(NamedTuple):
    """A part of an explanation: a primitive or a library concept, and its candidates."""

    kind: str
    leaves: tuple[int, ...]


class Explanation(NamedTuple):
    """Parts, and the cost of explaining a scene with them."""

    cost: float
    units: tuple[Unit, ...]


def _price(scene: Scene, candidate: int, share: float) -> float:
    """In an inexact image many readings hold, so one that is less than sure pays for all that it covers."""
    own, slack = float(scene.own_energy[candidate]), scene.model.slack
    if not scene.model.domain.inexact:
        return own + _PART + UNCOVERED * slack / 2
    return own + _PART + UNCOVERED * slack / 5 + _DOUBT * share * max(0, _SURE - scene.standing[candidate])


def _explain_object(scene: Scene, cover: Cover, region: int) -> list[tuple[float, tuple[int, ...]]]:
    """Find the cheapest sets of one object's candidates, by branch and bound on "in or out"."""
    candidates = sorted((n for n, own in cover.bits.items() if region in own), key=lambda n: scene.own_energy[n])
    bits, per_cell = [cover.bits[n][region] for n in candidates], UNCOVERED / cover.sizes[region]
    price = [_price(scene, n, own.bit_count() / cover.sizes[region]) for n, own in zip(candidates, bits, strict=True)]
    later, shared, seen = [0] * (len(bits) + 1), 0, 0
    for own in bits:
        shared, seen = shared | (seen & own), seen | own
    # Each remaining candidate is either paid for, or leaves the cells that it alone has uncovered.
    floor = [0.0] * (len(bits) + 1)
    for n in reversed(range(len(bits))):
        later[n], floor[n] = (
            later[n + 1] | bits[n],
            floor[n + 1] + min(price[n], per_cell * (bits[n] & ~shared).bit_count()),
        )
    best: list[tuple[float, tuple[int, ...]]] = []
    stack: list[tuple[int, float, int, tuple[int, ...]]] = [(0, 0.0, 0, ())]
    for _ in range(_STEPS + len(bits)):
        if not stack:
            break
        n, paid, covered, chosen = stack.pop()
        bound = paid + floor[n] + per_cell * (cover.sizes[region] - (covered | later[n]).bit_count())
        if len(best) == _KEPT and bound >= best[-1][0]:
            continue
        if n == len(bits):
            best = sorted([*best, (bound, tuple(sorted(chosen)))])[:_KEPT]
            continue
        take, leave = (
            (n + 1, paid + price[n], covered | bits[n], (*chosen, candidates[n])),
            (n + 1, paid, covered, chosen),
        )
        stack += [leave, take] if per_cell * (bits[n] & ~covered).bit_count() > price[n] else [take, leave]
    return best


def explain(scene: Scene) -> list[Explanation]:
    """Return the best explanations, best first. Objects are explained apart, unless a candidate spans them."""
    if not scene.field.segmented:
        accepted = [n for n, energy in enumerate(scene.own_energy) if energy <= HOLDS]
        return [
            Explanation(
                float(scene.own_energy[accepted].sum()),
                tuple(Unit(scene.candidates[n].primitive, (n,)) for n in accepted),
            )
        ]
    label = scene.field.cells.region.copy()
    for candidate in scene.candidates:
        if np.ptp(spanned := label[candidate.cells]):
            label[np.isin(label, spanned)] = spanned.min()
    cover = Cover(scene, range(len(scene.candidates)), label)
    best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for region in sorted({region for own in cover.bits.values() for region in own}):
        best = sorted(
            (cost + more, chosen + added)
            for more, added in _explain_object(scene, cover, region)
            for cost, chosen in best
        )[:_KEPT]
    return [
        Explanation(float(cost), tuple(Unit(scene.candidates[n].primitive, (n,)) for n in chosen))
        for cost, chosen in best
    ]


def with_reuse(scene: Scene, units: tuple[Unit, ...], library: dict[str, Plan]) -> tuple[Unit, ...]:
    """Replace whole objects by instances of library concepts, so as to leave the fewest parts."""

    def objects(unit: Unit) -> int:
        return reduce(or_, (1 << int(scene.region[leaf]) for leaf in unit.leaves))

    own: dict[int, tuple[Unit, ...]] = {}
    for unit in units:
        own[objects(unit)] = (*own.get(objects(unit), ()), unit)
    # Between concepts that fit equally, the one with more terms says more.
    options = [(mark, float(len(parts)), parts) for mark, parts in own.items()]
    for name, plan in library.items():
        for match in Matcher(scene, plan, True, _STEPS).instances(_KEPT * len(own)):
            unit = Unit(name, match.leaves)
            options.append((objects(unit), 1.1 - len(plan.terms) / 1e5, (unit,)))

    @cache
    def shortest(left: int) -> tuple[float, tuple[Unit, ...]]:
        if not left:
            return 0.0, ()
        first = left & -left
        usable = [option for option in options if option[0] & first and not option[0] & ~left]
        # Many interchangeable objects would make this exponential, so past a point it turns greedy.
        if shortest.cache_info().currsize > _STEPS:
            usable = [min(usable, key=lambda option: option[1] / option[0].bit_count())]
        return min(
            (cost + shortest(left & ~mark)[0], parts + shortest(left & ~mark)[1]) for mark, cost, parts in usable
        )

    return shortest(sum(own))[1]
