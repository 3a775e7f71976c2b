"""Counted parts: which candidates are their members in a placement, and the chance that their number is in range."""

from collections.abc import Mapping

import numpy as np

from zeroc.concepts.counts import Count
from zeroc.concepts.plan import MEMBER, Counted, Link, Plan
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, FAILED, HOLDS, MISSING, UNKNOWN
from zeroc.match.cover import Covering
from zeroc.match.fillings import Filling, Tally, member_energies
from zeroc.match.options import Options
from zeroc.match.poisson_binomial import SURE, chance_of_count


def count_energy(count: Count, number: int, chances: np.ndarray) -> float:
    """Return -log of the chance that a count is in range. The ``number`` that fit decides whether it holds."""
    chance = chance_of_count(chances, count.least, count.most)
    energy = float(min(FAILED, -np.log(np.clip(chance, 1e-9, 1)))) + 0.0
    return min(energy, HOLDS) if count.allows(number) else max(energy, HOLDS + SURE)


class Counter:
    """One counted part in one scene.

    With a ``rule``, a member that is a sub-concept must be whole on each of its objects that no ordinary part lies on.
    """

    def __init__(self, scene: Scene, counted: Counted, options: Options, rule: Covering | None) -> None:
        live = options.where((options.worst < FAILED) & ~np.isin(options.operand, list(scene.original)))
        self.scene, self.counted, self.rule = scene, counted, rule
        self.options, self.operand, self.energy, self.worst = live.fillings, live.operand, live.energy, live.worst
        #: Whether one sub-concept may be offered several times, with other parts in its roles. It is one member.
        self._repeats = any(isinstance(kind, Plan) and kind.roles for kind in counted.slot.kinds)
        self._related: dict[tuple[Link, int], tuple[np.ndarray, np.ndarray]] = {}
        self._using: dict[int, list[int]] = {}
        self._short: dict[int, set[int]] = {}
        for number, option in enumerate(self.options):
            for leaf in scene.distinct(option.leaves):
                self._using.setdefault(leaf, []).append(number)
            short = rule.short(option.leaves, option.extra) if rule and option.parts else set()
            if short:
                self._short[number] = short

    def _link(self, link: Link, placed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the options that may be so related to an operand, and their energies."""
        if (link, placed) not in self._related:
            scene, index = self.scene, np.arange(len(self.options))
            if link.joins and scene.proposed > DENSE and placed != MISSING:
                index = index[scene.near(placed, self.operand)]
            pair = (self.operand[index], placed) if link.first == MEMBER else (placed, self.operand[index])
            energy = scene.relation(link.word, *pair)
            if len(self._related) * len(self.options) > 2_000_000:
                self._related.clear()
            self._related[link, placed] = index[energy < FAILED], energy[energy < FAILED]
        return self._related[link, placed]

    def _fitting(self, operands: Mapping[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the options that the slots in ``operands`` leave possible, with their sums and worst terms."""
        index, energy, worst = np.arange(len(self.options)), self.energy, self.worst
        for link in self.counted.links:
            if (slot := link.other_end(MEMBER)) in operands:
                related, extra = self._link(link, operands[slot])
                place = np.searchsorted(related, index)
                keep = np.append(related, -1)[place] == index
                extra = extra[place[keep]]
                index = index[keep]
                energy = energy[keep] + extra
                worst = np.maximum(worst[keep], extra)
        return index, energy, worst

    def is_possible(self, operands: Mapping[int, int]) -> bool:
        """Tell whether enough candidates remain, with some of the slots filled."""
        least = self.counted.range.least
        return not least or MISSING in operands.values() or int((self._fitting(operands)[2] <= HOLDS).sum()) >= least

    def fitting(self, placement: Filling, leaves: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Like ``_fitting``, with every relation, in a placement that has taken ``leaves``."""
        index, energy, worst = self._fitting(self._operands(placement))
        barred = [number for leaf in self.scene.distinct(leaves) for number in self._using.get(leaf, ())]
        if self.rule and self._short:
            objects = self.rule.objects(leaves)
            barred += [number for number, short in self._short.items() if not short <= objects]
        free = np.ones(len(self.options), bool)
        free[barred] = False
        index, energy, worst = (each[free[index]] for each in (index, energy, worst))
        for reach in self.counted.reaches:
            options = [self.options[number] for number in index.tolist()]
            extra = member_energies(self.scene, placement, self.counted, reach, options)
            energy, worst = energy + extra, np.maximum(worst, extra)
        return index, energy, worst

    def _operands(self, placement: Filling) -> dict[int, int]:
        """Return the operand in each slot that it is linked to."""
        slots = {link.other_end(MEMBER) for link in self.counted.links}
        return {slot: placement.parts[slot].operand(self.scene) for slot in slots}

    def tally(self, placement: Filling) -> Tally:
        """Count, in a placement of the ordinary parts, the chains and the rings."""
        if MISSING in self._operands(placement).values():
            return Tally((), UNKNOWN)
        index, energy, worst = self.fitting(placement, placement.leaves)
        if self._repeats:
            best_first = np.lexsort((energy, worst > HOLDS))
            kept = np.sort(best_first[np.unique(self.operand[index[best_first]], return_index=True)[1]])
            index, energy, worst = index[kept], energy[kept], worst[kept]
        members = tuple(self.options[number] for number in index[worst <= HOLDS].tolist())
        return Tally(members, count_energy(self.counted.range, len(members), np.exp(-energy)))
