"""Acquisition: the shortest graph that fits the evidence, checked by detection itself.

Graphs come from two directions: from the consensus of the examples, and from rules that grow until they fit.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from zeroc.acquisition.conditions import Conditions
from zeroc.acquisition.consensus import Attempt, Consensus
from zeroc.acquisition.contrast import contrasted
from zeroc.acquisition.describer import describer_of
from zeroc.acquisition.evidence import STEPS, Evidence, Verdict, length
from zeroc.acquisition.explanations import Demonstration
from zeroc.acquisition.facts import Unit, scoring_words
from zeroc.acquisition.faults import COMPARED, faults, left_out, refuse_contradictions, ties, widest
from zeroc.acquisition.inventory import inventories
from zeroc.acquisition.marks import marked_parts
from zeroc.acquisition.rules import best_rules
from zeroc.acquisition.wording import Wording
from zeroc.concepts.concept import Concept
from zeroc.concepts.plan import Plan
from zeroc.concepts.reader import checked_name
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import ConceptError, InputError, UsageError, hint
from zeroc.core.names import key
from zeroc.core.parts import Region
from zeroc.core.predicate import Predicate, Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.solid import solid_of
from zeroc.match.detection import Search
from zeroc.match.fillings import Match
from zeroc.match.results import Instance, Result, cells_of, make_instances
from zeroc.match.things import Survey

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
    #: The sources of the examples in which detection does not find it, or with marks does not pick out all of those.
    left_out: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        return {
            "source": self.source,
            "concept": self.concept.to_dict(),
            "cost": self.cost,
            "unexplained": self.unexplained.pixels.tolist(),
            "background": self.background,
            **({"left_out": list(self.left_out)} if self.left_out else {}),
            "runners_up": [{"concept": concept.to_dict(), "cost": cost} for concept, cost in self.runners_up],
            **self._nouns(),
        }


class Acquirer:
    """Acquires concepts in the words of one vocabulary, which it knows by their signatures."""

    def __init__(
        self,
        resolver: Resolver,
        name: str,
        relations: Sequence[str] | None,
        reuse: bool,
        upright: bool,
        projected: bool = False,
    ) -> None:
        self.resolver = resolver
        self.vocabulary = resolver.vocabulary
        self.name = checked_name(name)
        self.upright = upright
        self.relations = None if relations is None else list(dict.fromkeys(map(self._relation, relations)))
        self.wording = Wording(self.name, self.relations, upright, projected=projected)
        self.library: dict[str, Plan] = {}
        self.skipped: list[str] = []
        for spelled, path in resolver.library.reusable().items() if reuse else ():
            try:
                if spelled != key(name) and resolver.kind(spelled) == path:
                    plan = resolver.plan(path)
                    if not projected or self._survives(plan):
                        self.library[path.stem] = plan
            except ConceptError as error:
                if path.parent in resolver.library.folders[:-1]:
                    self.skipped.append(f"not reused: {error}")

    def _survives(self, plan: Plan) -> bool:
        """Tell whether a concept that is seen in a view holds of the solid."""
        known = self.vocabulary.predicates
        words = (known.get(key(name)) for name in plan.scored)
        return not plan.where_terms and all(word and self.wording.allows(word) for word in words)

    def _relation(self, name: str) -> Predicate:
        known = {spelled: word for spelled, word in self.vocabulary.words.items() if word.arity == 2}
        if key(name) not in known:
            raise UsageError(f'--relations: {self.vocabulary.model} has no relation "{name}"{hint(name, known)}')
        # A fact is found on each pair in both orders, so a converse says nothing more.
        converse = self.vocabulary.converses.get(key(name))
        return known[key(str(converse.converse) if converse else name)]

    def acquire(
        self,
        examples: Sequence[Scene],
        negatives: Sequence[Scene] = (),
        marks: Sequence[list[np.ndarray]] | None = None,
    ) -> Acquisition:
        """Find the graph. ``marks`` holds, for each example, a Boolean mask of each part to pick out."""
        resolver = Resolver(joint_vocabulary([*examples, *negatives]), self.resolver.library)
        stances = sorted((describer_of(scene).standing for scene in examples), key=len)
        standing = stances[len(stances) // 2]  # What most of the examples show, since one may be misread.
        kinds, words = self._usable(resolver, standing)
        evidence = Evidence(resolver, examples, negatives)
        if marks is None and not negatives:
            return self._described(evidence, *self._consensus(evidence, kinds, words))
        if marks is not None:
            target, marked = marked_parts(examples, marks, kinds)
            kinds = sorted(kinds, key=lambda kind: kind != target)
            evidence = replace(evidence, marks=marked)
        refuse_contradictions(evidence, self.upright)
        if marks is None and standing and (tallied := self._tallied(evidence)):
            return tallied

        # A figure that the examples share is preferred to any rule that does no better.
        draft = verdict = None
        if marks is None and any(word.joint for word in words):
            with suppress(InputError):
                draft, verdict = self._consensus(evidence, kinds, words)
        figure = (draft, verdict) if draft and verdict and draft.alignment.description.joints else None
        if figure and not figure[1].errors:
            return self._described(evidence, *figure)
        surveys = [Survey(scene, kinds, self.library) for scene in (*examples, *negatives)]
        if not any(surveys):
            raise InputError("the images are blank, so there is nothing to acquire")
        kinds += self.library
        rules = best_rules(self.name, evidence, Conditions(surveys, words, kinds, self._measures(examples[0])), kinds)
        if figure and figure[1].errors <= rules[0][0].errors:
            return self._described(evidence, *figure)
        return self._ruled(evidence, rules)

    def _tallied(self, evidence: Evidence) -> Acquisition | None:
        """Return the examples' inventory, if they differ in it and it rules out most of the counter-examples."""
        sorts = describer_of(evidence.examples[0]).sorts if self.relations is None else {}
        if not (tried := inventories(self.name, sorts, evidence.examples)):
            return None
        verdict, concept = min(((evidence.judge(each), each) for each in tried), key=lambda each: each[0].errors)
        if 2 * len(verdict.admitted) >= len(evidence.negatives):
            return None
        cost = length(concept) + evidence.price(len(verdict.missed), len(verdict.admitted))
        return self._ruled(evidence, [(verdict, float(cost))])

    def _measures(self, scene: Scene) -> tuple[str, ...]:
        """Name the sizes that a rule may bound. One in pixels would say more of the camera than of the part."""
        if scene.model.domain.precision.share or not self.wording.measures:
            return ()
        return ("area", "length", "width", "height") if self.upright else ("area", "length")

    def _usable(self, resolver: Resolver, standing: frozenset[str]) -> tuple[list[str], list[Predicate]]:
        """Return the kinds that a graph may have, the computed ones first, and its attributes and relations."""
        known = resolver.vocabulary.predicates.values()
        primitives = (word for word in known if word.proposes and resolver.kind(word.name) == word)
        kinds = [word.name for word in sorted(primitives, key=lambda word: not word.on_demand)]
        words = scoring_words(word for word in known if self.wording.allows(word) or word.name in standing)
        if self.relations is not None:
            words = [*(word for word in words if word.arity == 1), *self.relations]
        return kinds, words

    def _consensus(self, evidence: Evidence, kinds: list[str], words: list[Predicate]) -> tuple[Attempt, Verdict]:
        """Describe what the examples share, with the fewest further facts that rule the counter-examples out."""
        reusable = {}
        for name, plan in self.library.items():
            if plan.fixed and not any(word.on_demand for word in plan.primitives):
                reusable[name] = plan
        shown = [Demonstration.of(scene, reusable) for scene in evidence.examples if len(scene.field.cells)]
        if not shown or len(shown) < len(evidence.examples) < 3:
            raise InputError("the image is blank, so there is nothing to acquire")
        if self.wording.projected:
            shown = [replace(each, units=describer_of(each.scene, each.units).as_solid()) for each in shown]
        wording = replace(self.wording, several=len(shown) > 1)
        draft = Consensus(evidence, wording, kinds, words).of(shown)
        return draft, contrasted(draft, evidence, wording, words)

    def _described(self, evidence: Evidence, draft: Attempt, verdict: Verdict) -> Acquisition:
        verdict = evidence.settled(verdict)
        lender, description = draft.lender, draft.alignment.description
        wording = self.wording
        runners_up = [] if description.objects else list(_other_readings(lender, wording))
        placed = None
        if verdict.plan.fixed and not description.objects and not draft.is_symbol:
            in_order = wording.spell(description)[1]
            placed = Match(0.0, tuple(leaf for number in in_order for leaf in description.units[number].leaves))
        warnings = [*draft.warnings, *faults(evidence, verdict, self.upright)]
        if not evidence.negatives:
            warnings += left_out(evidence, verdict, lender.scene, placed)
        return self._result(evidence, lender.scene, verdict, lender.explanations[0].cost, runners_up, warnings, placed)

    def _ruled(self, evidence: Evidence, rules: list[tuple[Verdict, float]]) -> Acquisition:
        best, cost = evidence.settled(rules[0][0]), rules[0][1]
        runners_up = [(verdict.concept, price) for verdict, price in rules[1 : 1 + _RUNNERS_UP]]
        warnings = faults(evidence, best, self.upright) + ties(cost, runners_up)
        numbers = (number for number in range(len(evidence.examples)) if number not in best.missed)
        showing = (number for number in numbers if evidence.marks is None or evidence.marks[number])
        return self._result(evidence, evidence.examples[next(showing, 0)], best, cost, runners_up, warnings)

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
        """Show a graph on one of its examples. Without a ``match``, it is looked for."""
        field = scene.field
        if match is None:
            search = Search(scene, verdict.plan, evidence.marks is None, COMPARED, STEPS).guess()
            scene = search.scene
            match = search.nearest or cast(Match, widest(search))
        rest = np.setdiff1d(np.arange(len(field.cells)), cells_of(scene, match.candidates))
        of_reading = (each for one in (*evidence.examples, *evidence.negatives) for each in one.field.warnings)
        return Acquisition(
            ", ".join(each.source for each in evidence.examples),
            field.image,
            field.background,
            (*dict.fromkeys(of_reading), *self.skipped, *warnings),
            verdict.concept,
            cost,
            runners_up,
            make_instances(scene, verdict.plan, [match])[0],
            Region(field.pixels(rest), field.shape),
            verdict.plan,
            tuple(evidence.examples[number].source for number in verdict.missed if number < len(evidence.examples)),
            model=scene.model.name,
            solid=solid_of(field),
        )


def _other_readings(example: Demonstration, wording: Wording) -> Iterator[tuple[Concept, float]]:
    """Yield the concepts of an example's next best explanations. One that only varies its parts is left out."""
    scene = example.scene

    def distinct(units: Sequence[Unit]) -> set[tuple[int, ...]]:
        return {scene.distinct(unit.leaves) for unit in units}

    for cost, units in example.explanations[1:]:
        if units and not (scene.original and distinct(units) == distinct(example.units)):
            yield wording.concept(wording.describe(scene, units)), cost


def joint_vocabulary(scenes: Sequence[Scene]) -> Vocabulary:
    """Return every word of any scene. Supplied scenes each know only their own kinds, which their tables apply to."""
    words = dict(scenes[0].model.vocabulary.predicates)
    for scene in scenes[1:]:
        for name, word in scene.model.vocabulary.predicates.items():
            known = words.setdefault(name, word)
            if known.on != word.on:
                words[name] = replace(known, on=tuple(dict.fromkeys(known.on + word.on)))
    return replace(scenes[0].model.vocabulary, predicates=words)
