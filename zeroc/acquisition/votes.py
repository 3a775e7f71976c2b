"""What most of some inexact examples show. Each in turn lends its figure, and the others vote on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from zeroc.acquisition.describer import Describer, Fact, describer_of
from zeroc.acquisition.evidence import length
from zeroc.acquisition.explanations import Unit
from zeroc.acquisition.figures import Figure, Generaliser, like_parts
from zeroc.acquisition.portraits import Demonstration, Portrait
from zeroc.concepts.plan import MAX_PARTS
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, MISSING
from zeroc.match.beam import Weighing

#: The most examples that lend their figures: those with the most usual numbers of parts.
_LENDERS = 5
#: The shares of the examples that must have a part, and a fact; and the most energy of a part that is there.
_PART, _FACT, _THERE = 0.6, 0.75, 3.0


class Vote:
    """Finds a graph for several examples of an inexact domain."""

    def __init__(self, generaliser: Generaliser, shown: Sequence[Demonstration]) -> None:
        self.generaliser, self.evidence, self.shown = generaliser, generaliser.evidence, shown

    def _located(self, figure: Figure, scenes: Sequence[Scene]) -> list[Describer]:
        """Find each unit's counterpart in each scene, or ``MISSING``."""
        concept, ordered = self.generaliser.written(figure)
        plan, located = self.evidence.resolver.plan(concept), []
        for scene in scenes:
            leaves, energy, there = Weighing(scene, plan).best().leaves, np.append(scene.own_energy, FAILED), {}
            for unit, places in zip(ordered, plan.ranges(), strict=True):
                own = leaves[places.start : places.stop]
                there[unit] = own if energy[list(own)].max() < _THERE else (MISSING,) * len(own)
            located.append(describer_of(scene, [Unit(unit.kind, there[unit]) for unit in figure.units]))
        return located

    def _kept(self, whole: Figure, others: Sequence[Describer], parts: float, facts: float) -> Figure:
        """Keep the parts that a share of the examples have, and the facts that hold in a share of those."""
        has = np.array(
            [[True] * len(whole.units), *([MISSING not in unit.leaves for unit in each.units] for each in others)]
        )
        numbers = {old: new for new, old in enumerate(np.flatnonzero(has.mean(0) >= parts).tolist())}

        def holds(fact: Fact) -> bool:
            if others[0].is_accident(fact):
                return False
            voters = [each for each, own in zip(others, has[1:], strict=True) if own[fact.first] and own[fact.second]]
            share = min(facts, _FACT) if others[0].is_coincidence(fact) else facts
            return 1 + sum(each.holds(fact) for each in voters) >= share * (1 + len(voters))

        kept = [fact for fact in whole.facts if fact.first in numbers and fact.second in numbers and holds(fact)]
        return Figure(
            whole.scene,
            tuple(whole.units[number] for number in numbers),
            tuple(Fact(numbers[first], word, numbers[second]) for first, word, second in kept),
            counterparts=tuple(
                describer_of(each.scene, [each.units[number] for number in numbers])
                for each, own in zip(others, has[1:], strict=True)
                if own[list(numbers)].all()
            ),
        )

    def _figures(self, base: Demonstration) -> Iterator[tuple[bool, Figure]]:
        """Yield what all the examples share with one, and what most do, which is marked so; each also with a count."""
        whole = self.generaliser.figure(base.scene, base.units)
        scenes = [each.scene for each in self.shown if each is not base]
        # The lender's accidents mislead the first matching, so it is made again without them.
        usual = self._kept(whole, self._located(whole, scenes), 0, _PART)
        others = self._located(usual, scenes)
        for share in (1, _FACT):
            if (figure := self._kept(whole, others, _PART, share)).units:
                joints = tuple(filter(describer_of(base.scene, figure.units).is_joint, figure.facts))
                groups = like_parts(replace(figure, facts=joints)) if self.generaliser.relations is None else []
                for counted in ((), *((group,) for group in groups if len(group) > 1)):
                    yield share < 1, replace(figure, counted=counted)

    def portrait(self) -> Portrait | None:
        """Take the longest graph that is in every example, or in all that were read aright; else the best supported."""
        usual, scenes = np.median([len(each.units) for each in self.shown]), [each.scene for each in self.shown]
        lenders = (each for each in self.shown if 0 < sum(len(unit.leaves) for unit in each.units) <= MAX_PARTS)
        found, sound = list[Portrait](), list[Portrait]()
        for base in sorted(lenders, key=lambda each: abs(len(each.units) - usual))[:_LENDERS]:
            for by_most, figure in self._figures(base):
                describer = describer_of(base.scene, figure.units)
                if (concept := describer.widened(self.generaliser.written(figure)[0])) not in [
                    each.concept for each in found
                ]:
                    found.append(Portrait(concept, base, figure))
                    exact = any(map(describer.is_coincidence, figure.facts))
                    if not by_most and (figure.counted or len(figure.units) >= usual):
                        missed = sum(not self.evidence.present(concept, [scene]) for scene in scenes)
                        sound += found[-1:] * (
                            missed <= exact * 0.4 * len(scenes) and (not missed or not figure.counted)
                        )

        def support(portrait: Portrait) -> float:
            plan = self.evidence.resolver.plan(portrait.concept)
            return -sum(Weighing(scene, plan).best().cost for scene in scenes)

        if sound:
            return max(sound, key=lambda each: (not each.concept.counts, length(each.concept)))
        return max(found, key=support, default=None)
