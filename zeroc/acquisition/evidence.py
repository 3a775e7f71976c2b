"""The one measure of an acquired graph: its length, and its errors on the examples and the counter-examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zeroc.concepts.concept import Concept
from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.core.scene import Scene
from zeroc.match.cover import Covering
from zeroc.match.detection import BUDGET, Search

#: The steps in which a graph must be found in an example.
STEPS = BUDGET // 10
TARGET = "target"


def length(concept: Concept) -> int:
    """Count a graph's words: its kinds, attributes, relations, counts, chains, rings and measures."""
    words = [word for own in concept.parts.values() for word in own]
    words += [edge.word for edge in concept.relations]
    words += [word for series in concept.series.values() for word in series.words]
    turns = sum(bool(series.turns) for series in concept.series.values())
    measures = sum(len(line.measurements) for line in concept.where)
    return sum(len(word.options) for word in words) + len(concept.counts) + turns + measures


class Verdict(NamedTuple):
    """How a graph does on some evidence."""

    concept: Concept
    plan: Plan
    #: The numbers of the examples that it is absent from, and of the counter-examples that it is present in.
    missed: list[int]
    admitted: list[int]
    #: With marks: how many marked parts it does not pick out, and how many others it does.
    unpicked: int = 0
    extra: int = 0
    #: The sources of the images in which its search ran out of steps, so that it may be present or not.
    undecided: tuple[str, ...] = ()

    @property
    def errors(self) -> int:
        """How many of its answers are wrong."""
        return self.unpicked + self.extra or len(self.missed) + len(self.admitted)


@dataclass(frozen=True)
class Evidence:
    """Scenes that show a concept, and scenes that do not."""

    resolver: Resolver
    examples: Sequence[Scene]
    negatives: Sequence[Scene] = ()
    #: For each example, the cells of each part that ``TARGET`` is to pick out.
    marks: Sequence[set[bytes]] | None = None

    def search(
        self,
        scene: Scene,
        plan: Plan,
        whole: bool = True,
        limit: int = 0,
        steps: int = STEPS,
        rule: type[Covering] | None = Covering,
    ) -> Search | None:
        """Look for a graph that explains whole objects; or with no ``rule``, as detection does.

        Supplied scenes need not all have its words.
        """
        lacking = scene.model.vocabulary.predicates.keys() != self.resolver.vocabulary.predicates.keys()
        if lacking and not plan.scored <= scene.model.predicates.keys():
            return None
        return Search(scene, plan, whole, limit, steps, rule)

    def is_present(self, plan: Plan, scene: Scene, whole: bool = True) -> bool:
        """Tell whether a graph is found in a scene in good time."""
        search = self.search(scene, plan, whole)
        return search is not None and bool(search.instances)

    def judge(self, concept: Concept, steps: int = STEPS) -> Verdict:
        """Run detection itself, as a user will."""
        plan = self.resolver.plan(concept)
        if self.marks is None:
            return self._on_presence(concept, plan, steps)
        marks = [*self.marks, *(set() for _ in self.negatives)]
        picks = [self._picked(plan, scene) for scene in (*self.examples, *self.negatives)]
        unpicked = [len(marked - picked) for marked, picked in zip(marks, picks, strict=True)]
        extra = [len(picked - marked) for marked, picked in zip(marks, picks, strict=True)]
        missed = np.flatnonzero(unpicked).tolist()
        admitted = np.flatnonzero(extra).tolist()
        return Verdict(concept, plan, missed, admitted, sum(unpicked), sum(extra))

    def _on_presence(self, concept: Concept, plan: Plan, steps: int) -> Verdict:
        """A search that runs out of steps is an error on either side."""
        found: list[bool | None] = []
        scenes = [*self.examples, *self.negatives]
        for scene in scenes:
            search = self.search(scene, plan, steps=steps, rule=None)
            is_present = bool(search and search.instances)
            found.append(None if search and search.out_of_steps and not is_present else is_present)
        missed = [number for number, each in enumerate(found[: len(self.examples)]) if not each]
        admitted = [number for number, each in enumerate(found[len(self.examples) :]) if each is not False]
        undecided = tuple(scene.source for scene, each in zip(scenes, found, strict=True) if each is None)
        return Verdict(concept, plan, missed, admitted, undecided=undecided)

    def settled(self, verdict: Verdict) -> Verdict:
        """Judge again, with all the steps that detection has, a graph whose search ran out of them."""
        return self.judge(verdict.concept, BUDGET) if verdict.undecided else verdict

    def _picked(self, plan: Plan, scene: Scene) -> set[bytes]:
        """Return the cells of each part that a graph's first part picks out."""
        search = self.search(scene, plan, whole=False, limit=STEPS)
        if search is None:
            return set()
        targets = (match.tree(plan).parts[0] for match in search.instances)
        return {search.scene.members[target.operand(search.scene)].tobytes() for target in targets}

    def price(self, misses: Any, alarms: Any) -> Any:
        """Return the price in words of some expected errors, which may be arrays.

        Listing m of n images takes about m log(e n / m), so many errors on one side cost less than as many on both.
        That is what misreading gives: it loses an instance far more often than it makes one.
        """
        if self.marks is not None:
            return 6.0 * (misses + alarms)

        def listing(errors: Any, images: int) -> Any:
            return errors * (1 - np.log(np.maximum(errors, 1)) / (1 + np.log(images)))

        listed = listing(misses, len(self.examples)) + listing(alarms, len(self.negatives))
        # Among few images, an error is hardly a misreading.
        return 1.5 * listed + 12 * (misses + alarms) / (len(self.examples) + len(self.negatives))
