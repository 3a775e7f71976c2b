"""The graph of all that some examples show: their figures, and with objects whatever those leave unexplained."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from zeroc.acquisition.describer import Fact
from zeroc.acquisition.evidence import length
from zeroc.acquisition.explanations import Explanation, Unit, explain, with_reuse
from zeroc.acquisition.figures import Figure, Generaliser
from zeroc.acquisition.shared import Shared, Sharing
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.plan import MAX_PARTS, Plan
from zeroc.core.errors import InputError
from zeroc.core.predicate import CHANGES, Predicate, Word
from zeroc.core.scene import Scene
from zeroc.match.detection import Search
from zeroc.match.results import cells_of
from zeroc.match.things import Survey

#: Proposed parts describe an object only if they cover this much of it. Short of all, the object is a part too.
_ENOUGH = 2 / 3
#: The most objects of one proposed part that are described by it, beside objects that such parts do not explain.
_LONE = 3
#: The steps in which detection must list every instance of such a mixed graph, and the most instances.
_QUICK, _FEW = 1500, 24


@dataclass(frozen=True)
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
        reused = library and 0 < len(units) <= MAX_PARTS
        return cls(scene, explanations, with_reuse(scene, units, library) if reused else units)

    def covered(self, units: Sequence[Unit]) -> np.ndarray:
        """Return the share of each object that some units cover."""
        cells, own = self.scene.field.cells, cells_of(self.scene, tuple(leaf for unit in units for leaf in unit.leaves))
        return np.bincount(cells.region[own], minlength=len(cells.sizes)) / cells.sizes

    def within(self, most: int) -> "Demonstration":
        """Keep the units of the objects that they explain; and of those with the most units, only while they fit.

        Many objects of one part each are briefer as objects, which are counted.
        """
        covered, region = self.covered(self.units), self.scene.region
        numbers = Counter(int(region[leaf]) for unit in self.units for leaf in unit.leaves)
        good = sorted((each for each in numbers if covered[each] >= _ENOUGH), key=numbers.__getitem__)
        joined = [each for each in good if numbers[each] > 1]
        good = good if len(good) - len(joined) <= _LONE else joined
        kept = set(good[: np.searchsorted(np.cumsum([numbers[each] for each in good]), most, "right")])
        return replace(self, units=tuple(unit for unit in self.units if kept.issuperset(region[list(unit.leaves)])))


class Portrait(NamedTuple):
    """A graph, and what it was made of."""

    concept: Concept
    base: Demonstration
    figure: Figure | None = None
    objects: Shared | None = None
    #: The relations that tie an object to its own lines.
    ties: tuple[Edge, ...] = ()


class Portrayer:
    """``kinds`` are those of the parts that stand alone, and ``words`` are what may be said of those."""

    def __init__(
        self, generaliser: Generaliser, kinds: Sequence[str], words: Sequence[Predicate], figures: bool
    ) -> None:
        self.generaliser, self.evidence, self.kinds, self.figures = generaliser, generaliser.evidence, kinds, figures
        self.words = [word for word in words if not word.incidental]

    def portrait(self, shown: Sequence[Demonstration]) -> Portrait:
        """Describe the examples; or all but one, if that one seems to have been misread."""
        try:
            whole = self._of_all(shown)
        except InputError:
            if len(shown) < 3 or not (found := self._without_one(shown)):
                raise
            return found
        if len(shown) < 3:
            return whole
        if not whole.figure:
            return self._unsurprised(shown, whole)
        sound = not whole.figure.warnings and self.evidence.present(whole.concept, [each.scene for each in shown])
        sizes = sorted(len(each.units) for each in shown)
        lacks_a_part = len(shown) > 3 and whole.figure.counted and sizes[0] < sizes[1] == sizes[-1]
        return whole if sound and not lacks_a_part else self._without_one(shown) or whole

    def _without_one(self, shown: Sequence[Demonstration]) -> Portrait | None:
        found = []
        for left in shown:
            rest = [each for each in shown if each is not left]
            try:
                portrait = self._of_all(rest)
            except InputError:
                continue
            joined = not (portrait.figure and portrait.figure.warnings)
            found += (
                [portrait] if joined and self.evidence.present(portrait.concept, [each.scene for each in rest]) else []
            )
        return max(found, key=lambda each: length(each.concept) - 99 * len(each.concept.counts), default=None)

    def _unsurprised(self, shown: Sequence[Demonstration], whole: Portrait) -> Portrait:
        """Leave an example out if the others share more than chance and the longer graph can account for."""
        if len(shown) < 5:
            return whole
        sharing, surveys = self._sharing(len(shown)), [Survey(each.scene, self.kinds, {}) for each in shown]
        rows, surprise = sharing.common(surveys)

        def gain(left: int) -> float:
            rest = [*surveys[:left], *surveys[left + 1 :]]
            more, higher = sharing.common(rest)
            added = sum(row.sum() for row in more) - sum(row.sum() for row in rows)
            clean = added > 0 and all(len(each) == len(more) for each in rest)
            return (
                len(rest) * (higher - surprise) - (0 if clean else math.log(len(shown)) + 2 * max(added, 1)) + 9 * clean
            )

        gains = list(map(gain, range(len(shown))))
        left = int(np.argmax(gains))
        return self._of_all([*shown[:left], *shown[left + 1 :]]) if gains[left] > 0 else whole

    def _sharing(self, examples: int) -> Sharing:
        """One example's colours are an accident; those that several share are not."""
        words = [word for word in self.words if examples > 1 or "recolouring" in word.survives]
        return Sharing(self.generaliser.name, self.evidence, self.kinds, words)

    def _of_all(self, shown: Sequence[Demonstration]) -> Portrait:
        """With objects to fall back on, use fewer proposed parts until detection can find the graph in good time."""
        if not (self.kinds and self.figures):
            return self._made(shown, bool(self.kinds))
        if all(
            each.units and each.covered(each.units).min() == 1 and len(each.explanations[0].units) <= MAX_PARTS
            for each in shown
        ):
            return self._made(shown, with_objects=False)
        for most in (32, 12):
            portrait = self._made([each.within(most) for each in shown], with_objects=True)
            if len(shown) > 1:
                return portrait
            search = Search(shown[0].scene, self.evidence.resolver.plan(portrait.concept), True, _FEW, _QUICK)
            if 0 < len(search.instances) <= _FEW and not search.out_of_steps:
                return portrait
        return self._made([each.within(0) for each in shown], with_objects=True)

    def _made(self, shown: Sequence[Demonstration], with_objects: bool) -> Portrait:
        base = min(shown, key=lambda each: len(each.units))
        others, figure, objects = [each.scene for each in shown if each is not base], None, None
        if self.figures and base.units:
            if (count := sum(len(unit.leaves) for unit in base.units)) > MAX_PARTS:
                raise InputError(
                    f"{count} parts, over the limit of {MAX_PARTS} for a concept; pick one object with --mask"
                )
            figure = self.generaliser.shared(base.scene, base.units, others, strict=with_objects)
        if with_objects:
            surveys = [Survey(scene, self.kinds, {}) for scene in (base.scene, *others)]
            objects = self._objects(base, figure, surveys)
        if not figure and not objects:
            kinds = " or ".join(word.name for word in self.evidence.resolver.vocabulary.proposed)
            raise InputError(
                "the examples have no part in common"
                if base.units or with_objects
                else f"found no {kinds}, so there is nothing to acquire"
            )
        portrait = Portrait(Concept("", {}), base, figure, objects)
        if figure and objects:
            tied = self.rewritten(portrait._replace(ties=self._ties(figure, objects, surveys[0])))
            if not others or self.evidence.present(tied.concept, others):
                return tied
        return self.rewritten(portrait)

    def _objects(self, base: Demonstration, figure: Figure | None, surveys: list[Survey]) -> Shared | None:
        """An object that the figure explains stays only if it is related to one that the figure does not."""
        sharing, first = self._sharing(len(surveys)), surveys[0]
        regions = first.scene.region[[thing.operand for thing in first.things]]
        done = base.covered(figure.units)[regions] == 1 if figure else np.zeros(len(first), bool)
        if len(surveys) == 1:
            hosts = np.zeros(len(first), bool)
            for word in (w for w in sharing.words if w.arity == 2 and w.one_way and not w.on and done.any()):
                holds = first.scores(word.name, 2) >= 0.5
                hosts |= holds[~done].any(0) & ("turn" in word.survives)
            things = np.flatnonzero(~done | hosts).tolist()
            return sharing.of_one(first, things) if things else None
        if not (found := sharing.of_several(surveys)):
            return None
        concept, new = found.concept, {part for part, things in found.things.items() if not done[things].all()}
        kept = new | {part for edge in concept.relations if new & {*edge[::2]} for part in edge[::2]}
        parts = {part: words for part, words in concept.parts.items() if part in kept}
        counts = {part: count for part, count in concept.counts.items() if part in kept}
        relations = tuple(edge for edge in concept.relations if kept >= {*edge[::2]})
        return (
            found._replace(concept=replace(concept, parts=parts, relations=relations, counts=counts)) if kept else None
        )

    def _ties(self, figure: Figure, objects: Shared, survey: Survey) -> tuple[Edge, ...]:
        """Relate each object to one of the figure's parts that lies on it, by the first symmetric word that holds."""
        concept, ordered = self.generaliser.written(replace(figure, counted=()))
        scene, ties, counted = survey.scene, [], set[Unit]().union(*figure.counted)
        on = {
            int(scene.region[unit.leaves[0]]): (part, unit)
            for part, unit in zip(concept.parts, ordered, strict=True)
            if unit not in counted
        }
        words = [Word(w.name) for w in self.words if w.symmetric and not w.on and w.survives == CHANGES]
        for part in objects.concept.parts.keys() - objects.concept.counts.keys():
            operand = survey.things[objects.things[part][0]].operand
            if (host := on.get(int(scene.region[operand]))) is not None:
                holding = (word for word in words if scene.term(word, [scene.union(host[1].leaves), operand]) < 0.1)
                ties += [Edge(host[0], word, part) for word in holding][:1]
        return tuple(sorted(ties))

    def rewritten(self, portrait: Portrait, extra: Sequence[Fact] = ()) -> Portrait:
        """Write a portrait's graph, with some further facts about its figure."""
        nothing = Concept(self.generaliser.name, {})
        first = self.generaliser.written(portrait.figure, extra)[0] if portrait.figure else nothing
        other = portrait.objects.concept if portrait.objects else nothing
        relations = (*first.relations, *other.relations, *portrait.ties)
        merged = replace(
            first, parts=first.parts | other.parts, relations=relations, counts=first.counts | other.counts
        )
        return portrait._replace(concept=merged)
