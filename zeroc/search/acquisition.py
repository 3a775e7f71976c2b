"""Acquisition: from demonstrations to a concept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import numpy as np

from zeroc.core.parts import Region
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING
from zeroc.errors import ConceptError, InputError, UsageError, hint
from zeroc.graphs.concept import Concept
from zeroc.graphs.plan import MAX_PARTS, Plan
from zeroc.graphs.reader import checked_name
from zeroc.graphs.resolver import Resolver
from zeroc.names import key
from zeroc.search.describing import Describer, Fact, describer_of
from zeroc.search.detection import BUDGET
from zeroc.search.explaining import Explanation, Unit, explain, with_reuse
from zeroc.search.fillings import Match
from zeroc.search.matching import Matcher
from zeroc.search.results import Instance, Result, cells_of, make_instances


@dataclass(frozen=True, eq=False)
class Acquisition(Result):
    """A concept, and how it explains the demonstration that it was read from."""

    concept: Concept
    #: Energy, plus the prices of its parts and of what it leaves unexplained.
    cost: float
    #: The next best explanations, with their costs.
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


@dataclass(frozen=True)
class Demonstration:
    """A scene, the best ways to explain it, and the parts of the best."""

    scene: Scene
    explanations: list[Explanation]
    units: tuple[Unit, ...]


class Acquirer:
    """Acquires concepts in the words of one vocabulary."""

    def __init__(self, resolver: Resolver, name: str, relations: Sequence[str] | None, reuse: bool) -> None:
        self.resolver, self.vocabulary, self.name = resolver, resolver.vocabulary, checked_name(name)
        self.relations = None if relations is None else list(dict.fromkeys(map(self._relation, relations)))
        self.library: dict[str, Plan] = {}
        self.skipped: list[str] = []
        for spelled, path in resolver.library.files().items() if reuse else ():
            try:
                if spelled != key(name) and spelled not in self.vocabulary.kept:
                    plan = resolver.plan(path)
                    if plan.fixed and not any(word.on_demand for word in plan.primitives):
                        self.library[path.stem] = plan
            except ConceptError as error:
                if path.parent in resolver.library.folders[:-1]:
                    self.skipped.append(f"not reused: {error}")

    def _relation(self, name: str) -> Predicate:
        known = {spelled: word for spelled, word in self.vocabulary.predicates.items() if word.arity == 2}
        if key(name) not in known:
            raise UsageError(f'--relations: {self.vocabulary.model} has no relation "{name}"{hint(name, known)}')
        return known[key(name)]

    def study(self, scene: Scene) -> Demonstration:
        """Choose the parts that explain a scene."""
        if not len(scene.field.cells):
            raise InputError("the image is blank, so there is nothing to acquire")
        explanations = explain(scene)
        units = explanations[0].units
        if not units:
            kinds = " or ".join(word.name for word in self.vocabulary.proposed)
            raise InputError(f"found no {kinds}, so there is nothing to acquire")
        if len(units) > MAX_PARTS:
            raise InputError(
                f"{len(units)} parts, over the limit of {MAX_PARTS} for a concept; pick one object with --mask"
            )
        return Demonstration(scene, explanations, with_reuse(scene, units, self.library) if self.library else units)

    def _facts(self, scene: Scene, units: Sequence[Unit]) -> list[Fact]:
        describer = describer_of(scene, units)
        return describer.lasting() if self.relations is None else describer.listed(self.relations)

    def _concept(self, scene: Scene, units: Sequence[Unit], facts: Sequence[Fact]) -> tuple[Concept, list[Unit]]:
        describer = describer_of(scene, units)
        return describer.write_up(self.name, describer.shortened(facts) if self.relations is None else facts)

    def _locate(self, scene: Scene, known: Describer, facts: Sequence[Fact]) -> tuple[list[Unit], bool]:
        """Find each unit's counterpart in another scene, and say whether they make a whole instance there."""
        concept, ordered = known.write_up(self.name, facts)
        plan = self.resolver.plan(concept)
        matcher = Matcher(scene, plan, True, BUDGET)
        instances = matcher.instances(0)
        leaves = (instances[0] if instances else matcher.nearest(BUDGET // 10)).leaves
        found = {
            unit: Unit(unit.kind, leaves[own.start : own.stop])
            for unit, own in zip(ordered, plan.ranges(), strict=True)
        }
        return [found[unit] for unit in known.units], bool(instances)

    def _common_figures(self, base: Demonstration, others: Sequence[Demonstration]) -> list[Unit]:
        """Leave out the figures that are not in every demonstration, unless that is all of them."""
        graph, whole = nx.empty_graph(len(base.units)), describer_of(base.scene, base.units)
        graph.add_edges_from((fact.first, fact.second) for fact in whole.lasting() if whole.is_joint(fact))
        kept: list[Unit] = []
        for figure in ([base.units[n] for n in sorted(numbers)] for numbers in nx.connected_components(graph)):
            own = describer_of(base.scene, figure)
            joints = list(filter(own.is_joint, own.lasting()))
            kept += figure if all(self._locate(other.scene, own, joints)[1] for other in others) else []
        return kept or list(base.units)

    def acquire(self, source: str, base: Demonstration, others: Sequence[Demonstration]) -> Acquisition:
        """Keep what one demonstration shares with the others."""
        scene = base.scene
        units = self._common_figures(base, others) if others else list(base.units)
        facts, warnings = self._facts(scene, units), [*scene.field.warnings, *self.skipped]
        for other in others:
            # Supplied scenes need not have the same tables.
            facts = [fact for fact in facts if key(fact.word.name) in other.scene.model.predicates]
            counterparts = self._locate(other.scene, describer_of(scene, units), facts)[0]
            if any(MISSING in unit.leaves for unit in counterparts):
                raise InputError(f"{other.scene.source} does not show the same concept as {scene.source}")
            there = describer_of(other.scene, counterparts)
            if any(there.is_joint(fact) and not there.holds(fact) for fact in facts):
                warnings.append(f"{other.scene.source} is joined differently, so the concept leaves those joints out")
            facts = [fact for fact in facts if there.holds(fact)]
            leaves = tuple(leaf for unit in counterparts for leaf in unit.leaves)
            if _falls_short(other.scene, leaves):
                warnings.append(f"the concept covers only part of {other.scene.source}; use --match part there")

        concept, ordered = self._concept(scene, units, facts)
        plan, leaves = self.resolver.plan(concept), tuple(leaf for unit in ordered for leaf in unit.leaves)
        if _falls_short(scene, leaves):
            warnings.append("part of the figure is unexplained, so the concept matches it only with --match part")
        rest = np.setdiff1d(np.arange(len(scene.field.cells)), cells_of(scene, leaves))
        runners_up = [
            (self._concept(scene, each, self._facts(scene, each))[0], cost)
            for cost, each in base.explanations[1:]
            if each
        ]
        return Acquisition(
            source,
            scene.field.image,
            scene.field.background,
            tuple(warnings),
            concept,
            base.explanations[0].cost,
            runners_up,
            make_instances(scene, plan, [Match(0.0, leaves)])[0],
            Region(scene.field.pixels(rest), scene.field.shape),
            plan,
        )


def _falls_short(scene: Scene, leaves: tuple[int, ...]) -> bool:
    cells = cells_of(scene, leaves)
    return len(cells) < (1 - scene.model.slack) * len(scene.field.objects_of(cells))
