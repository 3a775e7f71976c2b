"""A description: some units of one example, and its terms. A term is a fact, a count of like units, or their order.

Alignment and the vote ask three things of a fact: its ``parts``, to be ``renumbered``, and whether a describer
``holds`` it. Another term of some units needs those and a spelling. A term of a whole group goes beside ``counts``.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import TypeVar

import networkx as nx

from zeroc.acquisition.describer import Describer, describer_of
from zeroc.acquisition.facts import Fact, Unit
from zeroc.concepts.counts import Count
from zeroc.concepts.expressions import Comparison
from zeroc.concepts.series import Series
from zeroc.core.names import key
from zeroc.core.scene import Scene

#: Like units, by their numbers.
Group = tuple[int, ...]
T = TypeVar("T")


def _moved(terms: dict[Group, T], places: dict[int, int]) -> dict[Group, T]:
    """Renumber the terms of the groups that have a place for each member."""
    kept = (group for group in terms if places.keys() >= set(group))
    return {tuple(places[number] for number in group): terms[group] for group in kept}


@dataclass(frozen=True)
class Description:
    """The parts of figures come first among ``units``, and then the objects that stand alone."""

    scene: Scene
    units: tuple[Unit, ...] = ()
    facts: tuple[Fact, ...] = ()
    #: The groups that are written as one counted part each.
    counts: dict[Group, Count] = field(default_factory=dict)
    #: The counted groups that are chains or rings, in the order of their members.
    series: dict[Group, Series] = field(default_factory=dict)
    #: Its ``where`` lines, in which a unit's name is its number. They are added last, once the units are settled.
    where: tuple[Comparison, ...] = ()

    @cached_property
    def describer(self) -> Describer:
        """The describer of its figures' parts."""
        return describer_of(self.scene, [unit for unit in self.units if not unit.alone])

    @property
    def figure(self) -> range:
        """The numbers of its figures' parts."""
        return range(len(self.describer.units))

    @property
    def objects(self) -> range:
        """The numbers of the objects that stand alone."""
        return range(len(self.figure), len(self.units))

    @cached_property
    def counted(self) -> frozenset[int]:
        """The numbers of the units that are in a counted group."""
        return frozenset(number for group in self.counts for number in group)

    @cached_property
    def joints(self) -> tuple[Fact, ...]:
        """The facts that tie its parts into figures."""
        return tuple(fact for fact in self.facts if self.describer.is_joint(fact))

    def stating(self, facts: Iterable[Fact]) -> "Description":
        """Return the same units with other facts."""
        return replace(self, facts=tuple(facts))

    def only(self, numbers: Sequence[int]) -> "Description":
        """Return some of its units, in that order, with the terms that speak of no other."""
        places = {number: place for place, number in enumerate(numbers)}
        facts = (fact.renumbered(places) for fact in self.facts if fact.parts <= places.keys())
        units = tuple(self.units[number] for number in numbers)
        return Description(self.scene, units, tuple(facts), _moved(self.counts, places), _moved(self.series, places))

    def beside(self, other: "Description") -> "Description":
        """Return its own units and terms, and then another description's."""
        places = {number: len(self.units) + number for number in range(len(other.units))}
        facts = (*self.facts, *(fact.renumbered(places) for fact in other.facts))
        counts, series = self.counts | _moved(other.counts, places), self.series | _moved(other.series, places)
        return Description(self.scene, self.units + other.units, facts, counts, series)

    def pieces(self) -> list[list[int]]:
        """Group the units that joints connect."""
        graph = nx.empty_graph(len(self.units))
        graph.add_edges_from((fact.first, fact.second) for fact in self.joints)
        return [sorted(piece) for piece in nx.connected_components(graph)]

    def loosely_joined(self) -> "Description":
        """Keep of each pair's joints only those that imply no other, so that parts joined roughly alike are alike."""
        stated = {(joint.parts, key(joint.word.name)) for joint in self.joints}

        def is_stronger(fact: Fact) -> bool:
            implied = self.describer.implied_by(fact.word.name)
            return fact in self.joints and any((fact.parts, name) in stated for name in implied)

        return self.stating(fact for fact in self.facts if not is_stronger(fact))

    def like_parts(self) -> list[Group]:
        """Group the units that are of one kind and have the same joints with the same others; the largest first."""
        groups: dict[object, list[int]] = {}
        for number, unit in enumerate(self.units):
            joints = frozenset(self._seen_from(number, fact) for fact in self.joints if number in fact.parts)
            groups.setdefault((unit.kind, joints), []).append(number)
        proper = (tuple(group) for group in groups.values() if len(group) < len(self.units))
        return sorted(proper, key=len, reverse=True)

    def _seen_from(self, number: int, joint: Fact) -> tuple[str, frozenset[int], bool]:
        """Return a joint's word, its other end, and whether it leads there."""
        symmetric = self.describer.known[key(joint.word.name)].symmetric
        return joint.word.name, joint.parts - {number}, symmetric or joint.first == number

    def counting(self, *groups: Group) -> "Description":
        """Let each of some groups stand for as many like parts, or more."""
        return replace(self, counts=self.counts | {group: Count(len(group), None) for group in groups})

    def countings(self) -> Iterator["Description"]:
        """Yield it with each group of like parts counted, and then with each two groups that no joint ties."""
        groups = self.like_parts()
        for group in groups:
            yield self.counting(group)
        for one, other in combinations(groups, 2):
            if not any(joint.parts & set(one) and joint.parts & set(other) for joint in self.joints):
                yield self.counting(one, other)
