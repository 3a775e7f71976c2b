"""The one measure of an acquired graph: its length, and its energy on the examples and the counter-examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zeroc.concepts.concept import Concept
from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.core.scene import Scene
from zeroc.match.detection import BUDGET, Search

#: The steps in which a graph must be found in an example.
STEPS = BUDGET // 10
TARGET = "target"


def length(concept: Concept) -> int:
    """Count a graph's words: its kinds, attributes, relations and counts."""
    words = [*(word for own in concept.parts.values() for word in own), *(edge.word for edge in concept.relations)]
    return sum(len(word.options) for word in words) + len(concept.counts)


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

    def search(self, scene: Scene, plan: Plan, whole: bool = True, limit: int = 0) -> Search | None:
        """Look for a graph in a scene. Supplied scenes need not all have its words."""
        lacking = scene.model.vocabulary.predicates.keys() != self.resolver.vocabulary.predicates.keys()
        if lacking and not plan.scored <= scene.model.predicates.keys():
            return None
        return Search(scene, plan, whole, limit, STEPS)

    def present(self, concept: Concept, scenes: Sequence[Scene]) -> bool:
        """Tell whether a graph is present in all of some scenes."""
        plan = self.resolver.plan(concept)
        return all((found := self.search(scene, plan)) and found.instances for scene in scenes)

    def judge(self, concept: Concept) -> Verdict:
        """Run detection itself, as a user will."""
        plan = self.resolver.plan(concept)
        if self.marks is not None:
            return self._picking(concept, plan, self.marks)
        found = [
            [search.instances if (search := self.search(scene, plan)) else [] for scene in scenes]
            for scenes in (self.examples, self.negatives)
        ]
        missed, admitted = ([n for n, own in enumerate(found[side]) if bool(own) == side] for side in (0, 1))
        return Verdict(concept, plan, missed, admitted)

    def _picking(self, concept: Concept, plan: Plan, marks: Sequence[set[bytes]]) -> Verdict:
        unpicked, extra = [], []
        for scene, marked in zip(
            [*self.examples, *self.negatives], [*marks, *[set()] * len(self.negatives)], strict=True
        ):
            search = self.search(scene, plan, whole=False, limit=STEPS)
            trees = [match.tree(plan).parts[0] for match in search.instances] if search else []
            picked = {search.scene.members[tree.operand(search.scene)].tobytes() for tree in trees if search}
            unpicked.append(len(marked - picked))
            extra.append(len(picked - marked))
        missed, admitted = ([n for n, count in enumerate(counts) if count] for counts in (unpicked, extra))
        return Verdict(concept, plan, missed, admitted, sum(unpicked), sum(extra))

    def price(self, misses: Any, alarms: Any) -> Any:
        """Return the price in words of some expected errors, which may be arrays.

        Listing m of n images takes about m log(e n / m), so many errors on one side cost less than as many on both.
        That is what misreading gives: it loses an instance far more often than it makes one.
        """
        if self.marks is not None:
            return 6.0 * (misses + alarms)
        sizes = len(self.examples), len(self.negatives)
        sides = zip((misses, alarms), sizes, strict=True)
        listed = (m * (1 - np.log(np.maximum(m, 1)) / (1 + np.log(n))) for m, n in sides)
        # Among few images, an error is hardly a misreading.
        return 1.5 * sum(listed) + 12 * (misses + alarms) / sum(sizes)
