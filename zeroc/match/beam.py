"""Weighing all the evidence for a graph, where images seldom show one exactly.

A sum of energies favours small graphs, and one misread joint outweighs any number of true ones. Here each term
counts for or against a placement, by a bounded amount, and so does the ink that it explains.
"""

from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.concepts.symmetry import search_order
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, MISSING
from zeroc.match.fillings import Filling, Match, itemised
from zeroc.match.matcher import Matcher
from zeroc.match.options import Options


class Prices(NamedTuple):
    """What counts for and against a placement."""

    #: How often a term that is true of a concept fails in an image of it, for a part's kind and for any other.
    misread: float = 0.03
    failing: float = 0.01
    #: What a term that holds is worth.
    credit: float = 0.5
    #: The terms' sum is divided by their number to this power, since they are far from independent.
    power: float = 0.5
    #: A part that is not found, and each term on it.
    missing: float = 2.3
    unknown: float = 0.9
    #: Each part that is placed; the whole image left unexplained; and a part that lies wholly on others.
    part: float = 0.25
    unexplained: float = 8.0
    twice: float = 1.3
    #: Where objects are separate: a joint between two of them, such as a figure and a pole that passes in front;
    #: and the whole image, beside the objects that a placement lies on.
    bridging: float = 8.0
    elsewhere: float = 2.5


PRICES = Prices()
#: The placements that are carried from one part to the next, and those whose counted parts are then tallied.
_BEAM, _TALLIED = 96, 12
#: The cells that two parts share at a joint.
_JOINT = 3


def can_weigh(scene: Scene) -> bool:
    """Tell whether a scene is inexact, and small enough to be taken as one picture of one thing."""
    return scene.model.ranking.bounded and 0 < len(scene.candidates) <= 4 * DENSE


def _bounded(energy: np.ndarray, failing: float) -> np.ndarray:
    return -np.log(failing + (1 - failing) * np.exp(-energy)) - PRICES.credit


class _Ink:
    """The price of what a placement leaves unexplained. With nothing placed it is ``PRICES.unexplained``, or more."""

    def __init__(self, scene: Scene) -> None:
        cells, self.separate = scene.field.cells, scene.model.ranking.apart
        self.worth = PRICES.unexplained * cells.pitch / cells.pitch.sum()
        if self.separate:  # It need explain only the objects that it lies on, and had better lie on the larger ones.
            self.objects = np.eye(len(cells.sizes), dtype=np.float32)[cells.region]
            self.worth = (
                PRICES.elsewhere / PRICES.unexplained * self.worth + PRICES.unexplained / cells.sizes[cells.region]
            )

    def change(self, covered: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Return (placements, parts): how the price changes as each part's cells are added to each placement's."""
        change = -((1 - covered) * self.worth) @ cells.T
        if self.separate:
            had, has = (np.sign(each @ self.objects) for each in (covered, cells))
            before = had.sum(1, keepdims=True)
            change += PRICES.unexplained * ((before + (1 - had) @ has.T).clip(1) - before.clip(1))
        return change


class Weighing(Matcher):
    """A beam search for the placement with the most evidence."""

    def __init__(self, scene: Scene, plan: Plan) -> None:
        super().__init__(scene, plan, True, 2000)
        self._every = [self._options(slot, strict=False) for slot in plan.slots]

    def _own(self, number: int, options: Options) -> tuple[np.ndarray, int]:
        """Return the price of each option's own terms, and how many terms an option has."""
        slot = self.plan.slots[number]
        stated = np.reshape([each.attributes for each in options.fillings], (len(options.fillings), -1))
        price = _bounded(stated, PRICES.failing).sum(1)
        lost = np.array([each.leaves.count(MISSING) for each in options.fillings])
        kinds, count = _bounded(options.energy - stated.sum(1), PRICES.misread), 1
        for n, filling in enumerate(options.fillings):
            if isinstance(filling.kind, Plan):
                terms = np.array(list(itemised(self.scene, filling.kind, [filling])[0].values()))
                kinds[n], count, lost[n] = _bounded(terms, PRICES.failing).sum(), max(count, len(terms)), 0
        whole = np.where(lost, PRICES.missing + PRICES.unknown * len(slot.attributes), kinds + price)
        return whole, count + len(slot.attributes)

    def _cells(self, candidates: tuple[int, ...]) -> np.ndarray:
        own = np.zeros(len(self.scene.field.cells), np.float32)
        for candidate in candidates:
            own[self.scene.members[candidate] if candidate != MISSING else []] = 1
        return own

    def best(self) -> Match:
        """Return the best placement that was found. Its cost compares with that of any other graph's."""
        plan, options, scene = self.plan, self._every, self.scene
        own = [self._own(number, each) for number, each in enumerate(options)]
        terms = len(plan.links) + sum(count for _, count in own) + sum(2 + len(each.links) for each in plan.counted)
        scale, between = terms**-PRICES.power, dict[tuple[int, int], np.ndarray]()
        for link in plan.links:
            first, second = options[link.first].operand[:, None], options[link.second].operand
            price = _bounded(scene.relation(link.word, first, second), PRICES.failing)
            if link.predicate.joint and not link.negated and scene.model.ranking.apart:
                region = np.append(scene.region, -1)
                price = price + PRICES.bridging * (region[first] != region[second])
            price = np.where((first == MISSING) | (second == MISSING), PRICES.unknown, price)
            for pair, table in (((link.first, link.second), price), ((link.second, link.first), price.T)):
                between[pair] = between.get(pair, 0) + table
        ink = _Ink(scene)
        chosen, cost, covered = np.zeros((1, 0), int), np.zeros(1), np.zeros((1, len(scene.field.cells)), np.float32)
        order, used = search_order(plan), np.zeros((1, len(scene.candidates) + 1), np.float32)
        for step, slot in enumerate(order):
            fillings = options[slot].fillings
            cells = np.array([self._cells(each.leaves + each.extra) for each in fillings])
            leaves, sizes = np.zeros((len(fillings), used.shape[1]), np.float32), cells.sum(1)
            for row, filling in zip(leaves, fillings, strict=True):
                row[list(scene.distinct(filling.leaves))], row[MISSING] = 1, 0
            linked = (
                between[other, slot][chosen[:, n]] for n, other in enumerate(order[:step]) if (other, slot) in between
            )
            total = cost[:, None] + scale * sum(linked, own[slot][0]) + PRICES.part * leaves.sum(1)
            total = total + ink.change(covered, cells)
            total += PRICES.twice * (covered @ cells.T - _JOINT).clip(0) / (sizes - _JOINT).clip(1)
            total[used @ leaves.T > 0] = np.inf
            kept = np.argsort(total, axis=None, kind="stable")[:_BEAM]
            state, choice = np.unravel_index(kept[np.isfinite(total.ravel()[kept])], total.shape)
            chosen, cost = np.column_stack([chosen[state], choice]), total[state, choice]
            covered, used = np.maximum(covered[state], cells[choice]), used[state] + leaves[choice]
        counters, found = [self._counter(each) for each in plan.counted], []
        for row, paid, inked in zip(chosen[: _TALLIED if counters else 1], cost.tolist(), covered, strict=False):
            choices = dict(zip(order, row.tolist(), strict=True))
            parts = tuple(options[slot].fillings[choices[slot]] for slot in range(len(options)))
            placed = tuple(leaf for part in parts for leaf in part.leaves)
            operands = {slot: int(options[slot].operand[choice]) for slot, choice in choices.items()}
            tallies = tuple(counter.tally(operands, placed) for counter in counters)
            members = [leaf for tally in tallies for each in tally.members for leaf in each.leaves + each.extra]
            extra = tuple(dict.fromkeys([*(leaf for part in parts for leaf in part.extra), *members]))
            for counted, tally in zip(plan.counted, tallies, strict=True):
                own_price = float(_bounded(np.array(tally.energy), PRICES.failing))  # What is optional earns no credit.
                paid += scale * (2 + len(counted.links)) * (own_price + PRICES.credit * (not counted.range.least))
            paid += (
                PRICES.unexplained
                + PRICES.part * len(members)
                + ink.change(inked[None], self._cells(extra)[None]).item()
            )
            found.append(Match(float(paid), placed, Filling(plan, placed, extra, parts, tallies)))
        return min(found)


def nearest_match(scene: Scene, plan: Plan) -> Match:
    """Return the whole placement of lowest total that the beam finds, whether or not its terms hold."""
    return Weighing(scene, plan).best()
