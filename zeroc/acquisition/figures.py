"""From the figures of one example to what several share: parts that meet, and counts of like parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

import networkx as nx

from zeroc.acquisition.describer import Describer, Fact, describer_of
from zeroc.acquisition.evidence import STEPS, Evidence
from zeroc.acquisition.explanations import Unit
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.counts import Count
from zeroc.core.errors import InputError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING
from zeroc.match.detection import BUDGET
from zeroc.match.matcher import Matcher


@dataclass(frozen=True)
class Figure:
    """Some units of one scene, and what is said of them."""

    scene: Scene
    units: tuple[Unit, ...]
    facts: tuple[Fact, ...]
    #: Groups of like units, each of which stands for that many or more.
    counted: tuple[frozenset[Unit], ...] = ()
    #: The same units in each other example.
    counterparts: tuple[Describer, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def joints(self) -> int:
        """How many of its facts tie two parts together."""
        return sum(map(describer_of(self.scene, self.units).is_joint, self.facts))


@dataclass(frozen=True)
class Generaliser:
    """Writes figures up. With ``relations``, it states each of those that holds, and nothing else."""

    name: str
    evidence: Evidence
    relations: Sequence[Predicate] | None = None
    upright: bool = False

    def figure(self, scene: Scene, units: Sequence[Unit]) -> Figure:
        """Say what holds of some units."""
        describer = describer_of(scene, units)
        facts = describer.lasting() if self.relations is None else describer.listed(self.relations)
        return Figure(
            scene, tuple(units), tuple(dict.fromkeys([*facts, *(describer.upright() if self.upright else ())]))
        )

    def written(self, figure: Figure, extra: Sequence[Fact] = ()) -> tuple[Concept, list[Unit]]:
        """Return a figure's concept, and its units in the order of the parts. ``extra`` is stated even if implied."""
        describer = describer_of(figure.scene, figure.units)
        facts = describer.shortened(figure.facts) if self.relations is None else figure.facts
        concept, ordered = describer.write_up(self.name, list(dict.fromkeys([*facts, *extra])))
        names = dict(zip(ordered, concept.parts, strict=True))
        for group in figure.counted:
            concept = _counting(concept, [names[unit] for unit in ordered if unit in group])
        return concept, ordered

    def _locate(self, scene: Scene, figure: Figure) -> list[Unit]:
        """Find each unit's counterpart in another scene: in a whole instance, or else in the nearest match."""
        concept, ordered = describer_of(figure.scene, figure.units).write_up(self.name, figure.facts)
        plan = self.evidence.resolver.plan(concept)
        matcher = Matcher(scene, plan, True, BUDGET)
        instances = matcher.instances(0)
        if not instances and figure.counted:
            wider = self.evidence.search(scene, self.evidence.resolver.plan(self.written(figure)[0]))
            if wider and wider.instances:
                own = set(wider.instances[0].candidates)
                only = [each if n in own else replace(each, logit=-20.0) for n, each in enumerate(scene.candidates)]
                instances = Matcher(Scene(scene.model, scene.field, only), plan, False, STEPS).instances(0)
        leaves = (instances[0] if instances else matcher.nearest(STEPS)).leaves
        found = {unit: leaves[own.start : own.stop] for unit, own in zip(ordered, plan.ranges(), strict=True)}
        return [Unit(unit.kind, found[unit]) for unit in figure.units]

    def _in_all(self, figure: Figure, others: Sequence[Scene]) -> Figure | None:
        """Find a figure's joints in every other scene, as they are or with a group of like parts counted."""
        own = describer_of(figure.scene, figure.units)
        joined = replace(figure, facts=tuple(filter(own.is_joint, figure.facts)))
        groups = sorted(like_parts(joined), key=len, reverse=True) if self.relations is None else []
        apart = (pair for pair in combinations(groups, 2) if not _joined(joined, *pair))
        for counted in [(), *((group,) for group in groups), *apart][:24]:
            if self.evidence.present(self.written(replace(joined, counted=counted))[0], others):
                return replace(figure, counted=counted)
        return None

    def shared(self, scene: Scene, units: Sequence[Unit], others: Sequence[Scene], strict: bool) -> Figure | None:
        """Keep the figures that are in every other scene, and what holds of them in all.

        If there is none, give up if ``strict``; otherwise keep all the parts, and what holds in their nearest matches.
        """
        if not others:
            return self.figure(scene, units)
        graph, whole = nx.empty_graph(len(units)), describer_of(scene, units)
        graph.add_edges_from((fact.first, fact.second) for fact in whole.lasting() if whole.is_joint(fact))
        pieces = (self.figure(scene, [units[n] for n in sorted(own)]) for own in nx.connected_components(graph))
        kept = list(filter(None, (self._in_all(piece, others) for piece in pieces)))
        if not kept and strict:
            return None
        figure = self.figure(scene, [unit for piece in kept for unit in piece.units] or units)
        figure = replace(figure, counted=tuple(group for piece in kept for group in piece.counted))
        for other in others:
            known = tuple(fact for fact in figure.facts if key(fact.word.name) in other.model.predicates)
            counterparts = self._locate(other, figure := replace(figure, facts=known))
            if any(MISSING in unit.leaves for unit in counterparts):
                raise InputError(f"{other.source} does not show the same concept as {scene.source}")
            there = describer_of(other, counterparts)
            differs = any(there.is_joint(fact) and not there.holds(fact) for fact in known)
            warning = f"{other.source} is joined differently, so the concept leaves those joints out"
            figure = replace(
                figure,
                facts=tuple(filter(there.holds, known)),
                counterparts=(*figure.counterparts, there),
                warnings=figure.warnings + (warning,) * differs,
            )
        return figure

    def further_facts(self, figure: Figure, words: Sequence[Predicate]) -> Iterator[Fact]:
        """Yield whatever else holds of a figure in every example: attributes first, and each before its denial."""
        describers = [describer_of(figure.scene, figure.units), *figure.counterparts]
        for word in sorted(words, key=lambda word: word.arity):
            numbers = [number for number, unit in enumerate(figure.units) if word.applies_to(unit.kind)]
            ways = list((combinations if word.symmetric else permutations)(numbers, word.arity))
            for fact in (Fact(way[0], Word(word.name, no), way[-1]) for no in (False, True) for way in ways):
                if fact not in figure.facts and all(each.holds(fact) for each in describers):
                    yield fact


def like_parts(figure: Figure) -> list[frozenset[Unit]]:
    """Group the units that are of one kind and have the same joints with the same others."""
    known, groups = figure.scene.model.predicates, dict[object, set[Unit]]()
    for number, unit in enumerate(figure.units):
        joints = frozenset(
            (word, first + second - number, first == number or known[key(word.name)].symmetric)
            for first, word, second in figure.facts
            if number in (first, second)
        )
        groups.setdefault((unit.kind, joints), set()).add(unit)
    return [frozenset(group) for group in groups.values() if len(group) < len(figure.units)]


def _joined(figure: Figure, one: frozenset[Unit], other: frozenset[Unit]) -> bool:
    pairs = ({figure.units[fact.first], figure.units[fact.second]} for fact in figure.facts)
    return any(pair & one and pair & other for pair in pairs)


def _counting(concept: Concept, group: list[str]) -> Concept:
    """Make one counted part of some like parts, with what is said of them all."""
    name, rest = group[0].rstrip("0123456789") + "s", [part for part in concept.parts if part not in group]
    name += "_" * sum(part.startswith(name) for part in rest)
    edges = dict[tuple[frozenset[str], Word], list[list[str]]]()
    for first, word, second in concept.relations:
        ends = [name if part in group else part for part in (first, second)]
        if name not in ends or not set(ends) <= {name, *concept.counts}:
            edges.setdefault((frozenset(ends), word), []).append(ends)
    relations = [
        Edge(own[0], word, own[1])
        for (pair, word), found in edges.items()
        for own in (found if name not in pair else found[:1] * (len(found) >= len(group)))
    ]
    words = tuple(word for word in concept.parts[group[0]] if all(word in concept.parts[part] for part in group))
    parts = {part: concept.parts[part] for part in rest} | {name: words}
    return replace(
        concept, parts=parts, relations=tuple(relations), counts=concept.counts | {name: Count(len(group), None)}
    )
