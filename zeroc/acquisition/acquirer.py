"""Acquisition: the shortest graph that fits the evidence, checked by detection itself.

Graphs come from two directions: from all that the examples show, and from rules that grow until they fit.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, cast

import numpy as np

from zeroc.acquisition.describer import Fact, scoring_words
from zeroc.acquisition.evidence import STEPS, Evidence, Verdict
from zeroc.acquisition.explanations import Unit
from zeroc.acquisition.faults import COMPARED, faults, left_out, refuse_contradictions, ties, widest
from zeroc.acquisition.figures import Generaliser
from zeroc.acquisition.marks import marked_parts
from zeroc.acquisition.portraits import Demonstration, Portrait, Portrayer
from zeroc.acquisition.rules import best_rules
from zeroc.acquisition.votes import Vote
from zeroc.concepts.concept import Concept
from zeroc.concepts.plan import Plan
from zeroc.concepts.reader import checked_name
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import ConceptError, InputError, UsageError, hint
from zeroc.core.names import key
from zeroc.core.parts import Region
from zeroc.core.predicate import Predicate, Vocabulary
from zeroc.core.scene import Scene
from zeroc.match.beam import can_weigh
from zeroc.match.detection import Search
from zeroc.match.fillings import Match
from zeroc.match.results import Instance, Result, cells_of, make_instances
from zeroc.match.things import Survey

#: The most facts that are tried against counter-examples, and that are added to a figure.
_TRIED, _ADDED = 600, 4
_RUNNERS_UP = 5


@dataclass(frozen=True, eq=False)
class Acquisition(Result):
    """A concept, and how it explains the demonstration that it was read from."""

    concept: Concept
    #: For a description: energy, plus the prices of its parts and of what it leaves unexplained.
    #: For a rule: its length in words, plus the price of its expected errors.
    cost: float
    #: The next best explanations, or the other rules that fit as well, with their costs.
    runners_up: list[tuple[Concept, float]] = field(repr=False)
    instance: Instance = field(repr=False)
    unexplained: Region = field(repr=False)
    plan: Plan = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        return {
            "source": self.source,
            "concept": self.concept.to_dict(),
            "cost": self.cost,
            "unexplained": self.unexplained.pixels.tolist(),
            "background": self.background,
            "runners_up": [{"concept": concept.to_dict(), "cost": cost} for concept, cost in self.runners_up],
        }


class Acquirer:
    """Acquires concepts in the words of one vocabulary, which it knows by their signatures."""

    def __init__(
        self, resolver: Resolver, name: str, relations: Sequence[str] | None, reuse: bool, upright: bool
    ) -> None:
        self.resolver, self.vocabulary, self.name, self.upright = (
            resolver,
            resolver.vocabulary,
            checked_name(name),
            upright,
        )
        self.relations = None if relations is None else list(dict.fromkeys(map(self._relation, relations)))
        self.library: dict[str, Plan] = {}
        self.skipped: list[str] = []
        for spelled, path in resolver.library.reusable().items() if reuse else ():
            try:
                if spelled != key(name) and resolver.kind(spelled) == path:
                    self.library[path.stem] = resolver.plan(path)
            except ConceptError as error:
                if path.parent in resolver.library.folders[:-1]:
                    self.skipped.append(f"not reused: {error}")

    def _relation(self, name: str) -> Predicate:
        known = {spelled: word for spelled, word in self.vocabulary.predicates.items() if word.arity == 2}
        if key(name) not in known:
            raise UsageError(f'--relations: {self.vocabulary.model} has no relation "{name}"{hint(name, known)}')
        return known[key(name)]

    def acquire(
        self,
        examples: Sequence[Scene],
        negatives: Sequence[Scene] = (),
        marks: Sequence[list[np.ndarray]] | None = None,
    ) -> Acquisition:
        """Find the graph. ``marks`` holds, for each example, a Boolean mask of each part to pick out."""
        vocabulary = joint_vocabulary([*examples, *negatives])
        resolver = Resolver(vocabulary, self.resolver.library)
        usable = [
            word for word in vocabulary.predicates.values() if not word.proposes or resolver.kind(word.name) == word
        ]
        kinds = [word.name for word in sorted(usable, key=lambda word: not word.on_demand) if word.proposes]
        words = scoring_words(word for word in usable if self.upright or "turn" in word.survives)
        words = words if self.relations is None else [*(word for word in words if word.arity == 1), *self.relations]
        evidence = Evidence(resolver, examples, negatives)
        if marks is not None:
            target, marked = marked_parts(examples, marks, kinds)
            kinds, evidence = sorted(kinds, key=lambda kind: kind != target), replace(evidence, marks=marked)
        elif not negatives:
            return self._described(evidence, *self._portrait(evidence, words, kinds))
        refuse_contradictions(evidence, self.upright)
        figure = None
        with suppress(InputError):
            if marks is None and any(word.joint for word in words):
                portrait, verdict = self._portrait(evidence, words, kinds)
                figure = (portrait, verdict) if portrait.figure and portrait.figure.joints else None
        if figure and not figure[1].errors:
            return self._described(evidence, *figure)
        surveys = [Survey(scene, kinds, self.library) for scene in (*examples, *negatives)]
        if not any(surveys):
            raise InputError("the images are blank, so there is nothing to acquire")
        (best, cost), *rivals = best_rules(self.name, evidence, surveys, words, [*kinds, *self.library])
        if figure and figure[1].errors <= best.errors:
            return self._described(evidence, *figure)
        scene = next(
            (each for n, each in enumerate(examples) if n not in best.missed and (not marks or marks[n])), examples[0]
        )
        runners_up = [(each.concept, price) for each, price in rivals[:_RUNNERS_UP]]
        warnings = faults(evidence, best, self.upright) + ties(cost, runners_up)
        return self._result(evidence, scene, best, cost, runners_up, warnings)

    def _portrait(self, evidence: Evidence, words: list[Predicate], kinds: list[str]) -> tuple[Portrait, Verdict]:
        """Describe the examples, and add to their figure the fewest facts that rule the counter-examples out."""
        first, predicates = evidence.examples[0], evidence.resolver.vocabulary.predicates
        fixed = {
            name: plan
            for name, plan in self.library.items()
            if plan.fixed and not any(w.on_demand for w in plan.primitives)
        }
        shown = [Demonstration.of(scene, fixed) for scene in evidence.examples if len(scene.field.cells)]
        if not shown or (len(shown) < len(evidence.examples) < 3):
            raise InputError("the image is blank, so there is nothing to acquire")
        # Parts that never meet have no figures to be compared by, only their own words.
        apart = len(shown) > 1 and not (first.field.segmented and first.model.domain.describer())
        alone = kinds if apart else [kind for kind in kinds if predicates[key(kind)].on_demand][:1]
        generaliser = Generaliser(self.name, evidence, self.relations, self.upright)
        plain = self.relations is not None
        portrayer = Portrayer(generaliser, [] if plain else alone, words, figures=plain or not apart)
        voted = len(shown) > 1 and all(can_weigh(each.scene) for each in shown) and Vote(generaliser, shown).portrait()
        portrait = voted or portrayer.portrait(shown)
        verdict, added = evidence.judge(portrait.concept), list[Fact]()
        while verdict.admitted and portrait.figure and len(added) < _ADDED:
            admitted = Evidence(evidence.resolver, (), [evidence.negatives[n] for n in verdict.admitted])
            tried = [
                (fact, portrayer.rewritten(portrait, [*added, fact]))
                for fact in islice(generaliser.further_facts(portrait.figure, words), _TRIED)
            ]
            left = [admitted.judge(each.concept).errors for _, each in tried]
            better = (
                (tried[n][0], tried[n][1], evidence.judge(tried[n][1].concept))
                for n in np.argsort(left, kind="stable")
                if left[n] < len(verdict.admitted)
            )
            if not (found := next((each for each in better if each[2].errors < verdict.errors), None)):
                break
            added, portrait, verdict = [*added, found[0]], found[1], found[2]
        return portrait, verdict

    def _described(self, evidence: Evidence, portrait: Portrait, verdict: Verdict) -> Acquisition:
        base, figure = portrait.base, portrait.figure
        generaliser, known = Generaliser(self.name, evidence, self.relations, self.upright), None

        def same(*readings: Sequence[Unit]) -> bool:
            """Explanations that differ only by variants of their parts are one."""
            return len({frozenset(base.scene.distinct(unit.leaves) for unit in each) for each in readings}) == 1

        runners_up = [
            (generaliser.written(generaliser.figure(base.scene, units))[0], cost)
            for cost, units in base.explanations[1:]
            if units and figure and not portrait.objects and not (base.scene.original and same(units, base.units))
        ]
        if figure and verdict.plan.fixed and not portrait.objects:
            known = Match(0.0, tuple(leaf for unit in generaliser.written(figure)[1] for leaf in unit.leaves))
        warnings = [*(figure.warnings if figure else ()), *faults(evidence, verdict, self.upright)]
        warnings += [] if evidence.negatives else left_out(evidence, verdict, base.scene, known)
        return self._result(evidence, base.scene, verdict, base.explanations[0].cost, runners_up, warnings, known)

    def _result(
        self,
        evidence: Evidence,
        scene: Scene,
        verdict: Verdict,
        cost: float,
        runners_up: list[tuple[Concept, float]],
        warnings: list[str],
        match: Match | None = None,
    ) -> Acquisition:
        field, plan, shown = scene.field, verdict.plan, scene
        if match is None:
            search = Search(scene, plan, evidence.marks is None, COMPARED, STEPS).guess()
            shown, match = search.scene, search.nearest or cast(Match, widest(search))
        rest = np.setdiff1d(np.arange(len(field.cells)), cells_of(shown, match.candidates))
        read = (each for one in (*evidence.examples, *evidence.negatives) for each in one.field.warnings)
        return Acquisition(
            ", ".join(each.source for each in evidence.examples),
            field.image,
            field.background,
            (*dict.fromkeys(read), *self.skipped, *warnings),
            verdict.concept,
            cost,
            runners_up,
            make_instances(shown, plan, [match])[0],
            Region(field.pixels(rest), field.shape),
            plan,
        )


def joint_vocabulary(scenes: Sequence[Scene]) -> Vocabulary:
    """Return every word of any scene. Supplied scenes each know only their own kinds, which their tables apply to."""
    words = dict(scenes[0].model.vocabulary.predicates)
    for name, word in (entry for scene in scenes[1:] for entry in scene.model.vocabulary.predicates.items()):
        known = words.setdefault(name, word)
        words[name] = known if known.on == word.on else replace(known, on=tuple(dict.fromkeys(known.on + word.on)))
    return replace(scenes[0].model.vocabulary, predicates=words)
