"""Acquisition: from demonstrations to a concept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import numpy as np

from zeroc.errors import ConceptError, InputError, UsageError, hint
from zeroc.graphs.concept import Concept
from zeroc.graphs.plan import MAX_PARTS, Plan
from zeroc.images.image import Failure
from zeroc.inference.context import Context
from zeroc.inference.describing import Fact, Observer, without_implied, write_up
from zeroc.inference.detection import BUDGET
from zeroc.inference.explaining import Explanation, Unit, explain, with_reuse
from zeroc.inference.matching import Match, Matcher
from zeroc.inference.model import Framed
from zeroc.inference.results import Instance, Region, Result, cells_of, make_instance
from zeroc.inference.scene import MISSING, Scene
from zeroc.inference.selecting import read_mask, select
from zeroc.vocabulary import Predicate, key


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
class _Demonstration:
    image: Framed
    scene: Scene
    explanations: list[Explanation]
    units: tuple[Unit, ...]


class _Acquirer:
    def __init__(self, context: Context, name: str, relations: Sequence[str] | None, reuse: bool) -> None:
        self.context, self.vocabulary = context, context.model.vocabulary
        self.name = Concept.from_dict({"name": name, "parts": {"a": "Line"}}).name
        self.relations = None if relations is None else list(dict.fromkeys(map(self._relation, relations)))
        self.library: dict[str, Plan] = {}
        self.skipped: list[str] = []
        for spelled, path in context.library.files().items() if reuse else ():
            try:
                if spelled != key(name) and spelled not in self.vocabulary.predicates:
                    self.library[path.stem] = context.resolver.plan(path)
            except ConceptError as error:
                if path.parent in context.library.folders[:-1]:
                    self.skipped.append(f"not reused: {error}")

    def _relation(self, name: str) -> Predicate:
        known = {spelled: word for spelled, word in self.vocabulary.predicates.items() if word.arity == 2}
        if key(name) not in known:
            raise UsageError(f'--relations: {self.vocabulary.model} has no relation "{name}"{hint(name, known)}')
        return known[key(name)]

    def study(self, image: Framed, scene: Scene | None) -> _Demonstration:
        if not len(image.frame.cells):
            raise InputError("the image is blank, so there is nothing to acquire")
        if scene is None:
            from zeroc.inference.joint import sample_parts  # The exact model runs without torch.

            scene = sample_parts(self.context.model, image, self.context.seed)
        explanations = explain(scene)
        units = explanations[0].units
        if not units:
            kinds = " or ".join(word.name for word in self.vocabulary.predicates.values() if word.proposes)
            raise InputError(f"found no {kinds}, so there is nothing to acquire")
        if len(units) > MAX_PARTS:
            raise InputError(
                f"{len(units)} parts, over the limit of {MAX_PARTS} for a concept; pick one object with --mask"
            )
        return _Demonstration(
            image, scene, explanations, with_reuse(scene, units, self.library) if self.library else units
        )

    def _facts(self, scene: Scene, units: Sequence[Unit]) -> list[Fact]:
        observer = Observer(scene, units, self.vocabulary)
        return observer.lasting() if self.relations is None else observer.listed(self.relations)

    def _concept(self, units: Sequence[Unit], facts: Sequence[Fact]) -> tuple[Concept, list[Unit]]:
        return write_up(self.name, units, without_implied(facts) if self.relations is None else facts)

    def _locate(self, scene: Scene, units: Sequence[Unit], facts: Sequence[Fact]) -> tuple[list[Unit], bool]:
        """Find each unit's counterpart in another scene, and say whether they make a whole instance there."""
        concept, ordered = write_up(self.name, units, facts)
        plan = self.context.resolver.plan(concept)
        matcher = Matcher(scene, plan, True, BUDGET)
        instances = matcher.instances(0)
        leaves = (instances[0] if instances else matcher.nearest(BUDGET // 10)).leaves
        found = {
            unit: Unit(unit.kind, leaves[own.start : own.stop])
            for unit, own in zip(ordered, plan.ranges(), strict=True)
        }
        return [found[unit] for unit in units], bool(instances)

    def _common_figures(self, base: _Demonstration, others: Sequence[_Demonstration]) -> list[Unit]:
        """Leave out the figures that are not in every demonstration, unless that is all of them."""
        graph = nx.empty_graph(len(base.units))
        graph.add_edges_from(
            (f.first, f.second) for f in Observer(base.scene, base.units, self.vocabulary).lasting() if f.is_joint
        )
        kept: list[Unit] = []
        for figure in ([base.units[n] for n in sorted(numbers)] for numbers in nx.connected_components(graph)):
            joints = [fact for fact in Observer(base.scene, figure, self.vocabulary).lasting() if fact.is_joint]
            kept += figure if all(self._locate(other.scene, figure, joints)[1] for other in others) else []
        return kept or list(base.units)

    def acquire(self, demonstrations: Sequence[_Demonstration]) -> Acquisition:
        base = min(demonstrations, key=lambda demonstration: len(demonstration.units))
        others = [demonstration for demonstration in demonstrations if demonstration is not base]
        scene, image = base.scene, base.image
        units = self._common_figures(base, others) if others else list(base.units)
        facts, warnings = self._facts(scene, units), [*image.warnings, *self.skipped]
        for other in others:
            counterparts = self._locate(other.scene, units, facts)[0]
            if any(MISSING in unit.leaves for unit in counterparts):
                raise InputError(f"{other.image.source} does not show the same concept as {image.source}")
            observer = Observer(other.scene, counterparts, self.vocabulary)
            if any(fact.is_joint and not observer.holds(fact) for fact in facts):
                warnings.append(f"{other.image.source} is joined differently, so the concept leaves those joints out")
            facts = [fact for fact in facts if observer.holds(fact)]
            leaves = tuple(leaf for unit in counterparts for leaf in unit.leaves)
            if _falls_short(other.scene, leaves):
                warnings.append(f"the concept covers only part of {other.image.source}; use --match part there")

        concept, ordered = self._concept(units, facts)
        plan, leaves = self.context.resolver.plan(concept), tuple(leaf for unit in ordered for leaf in unit.leaves)
        if _falls_short(scene, leaves):
            warnings.append("part of the figure is unexplained, so the concept matches it only with --match part")
        rest = np.setdiff1d(np.arange(len(scene.frame.cells)), cells_of(scene, leaves))
        runners_up = [
            (self._concept(each, self._facts(scene, each))[0], cost) for cost, each in base.explanations[1:] if each
        ]
        return Acquisition(
            ", ".join(each.image.source for each in demonstrations),
            image.array,
            image.frame.background,
            tuple(warnings),
            concept,
            base.explanations[0].cost,
            runners_up,
            make_instance(scene, plan, Match(0.0, leaves)),
            Region(scene.frame.pixels(rest), scene.frame.shape),
            plan,
        )


def _falls_short(scene: Scene, leaves: tuple[int, ...]) -> bool:
    cells = cells_of(scene, leaves)
    return len(cells) < (1 - scene.slack) * len(scene.frame.objects_of(cells))


def acquisitions(
    context: Context,
    inputs: Iterable[Any],
    name: str = "Acquired",
    relations: Sequence[str] | None = None,
    each: bool = False,
    reuse: bool = False,
    masks: Sequence[Any] = (),
) -> Iterator[Acquisition | Failure]:
    """Yield one concept for all the images, or with ``each`` one for every image, and every failure.

    ``masks`` holds one mask for all the images, or one for each.
    """
    acquirer, picked = _Acquirer(context, name, relations, reuse), [read_mask(mask) for mask in masks]

    def selected() -> Iterator[Framed | Failure]:
        for number, image in enumerate(context.framed(inputs)):
            try:
                if picked and isinstance(image, Framed):
                    if number >= len(picked) > 1:
                        raise InputError("it has no mask; give one --mask for all the images, or one for each")
                    image = select(context.model, image, picked[number % len(picked)])
                yield image
            except InputError as error:
                yield Failure(image.source, str(error))

    def together() -> Iterator[Acquisition | Failure]:
        demonstrations = []
        for studied in context.each(selected(), acquirer.study):
            if isinstance(studied, Failure):
                yield studied
            else:
                demonstrations.append(studied)
        try:
            yield from [acquirer.acquire(demonstrations)] if demonstrations else []
        except InputError as error:
            yield Failure(", ".join(demonstration.image.source for demonstration in demonstrations), str(error))

    return (
        context.each(selected(), lambda image, scene: acquirer.acquire([acquirer.study(image, scene)]))
        if each
        else together()
    )
