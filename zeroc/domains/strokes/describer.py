"""Describing strokes at any angle. Every decision reads the scene's scores; the rest is reasoning about the graph."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, permutations
from types import MappingProxyType

import networkx as nx

from zeroc.acquisition.describer import Quorum
from zeroc.acquisition.facts import Fact, Unit
from zeroc.concepts.concept import Concept
from zeroc.core.predicate import PROJECTION, Word
from zeroc.core.tables import HOLDS
from zeroc.domains.lines.describer import LineDescriber
from zeroc.domains.lines.words import WORDS as LINE_WORDS
from zeroc.domains.strokes.symbols import symbol_of
from zeroc.domains.strokes.wireframes import edges
from zeroc.domains.strokes.words import WORDS as STROKE_WORDS

_CORNERS = ("perp_edge", "acute", "obtuse")
_JOINTS = ("meets", "ends_on", "spans", "crosses", "touches")
_AT_ONE_POINT = ("meets", "ends_on", "crosses")
_EXACT = ("perp_edge", "perpendicular", "parallel", "same_length", "centred_on", "from_centre")
_ORDERS = ("longer", "higher", "further_left")
_DIRECTIONS = ("horizontal", "vertical", "rising", "falling", "opens_up", "opens_down", "opens_left", "opens_right")
#: What is not said of a right-angled figure, since a grid has no such words.
_AT_ANY_ANGLE = {word.name for word in STROKE_WORDS} - {word.name for word in LINE_WORDS}
#: The order of the relations in a file.
_RANKS = (*_CORNERS, *_JOINTS, "from_centre", "centred_on", "inside", "faces", "parallel", "perpendicular")
#: A hand may not have meant what only just holds, so beside the joints a fact must have less energy than these.
_SURE = 0.012
_LIKELY = 0.12
#: The share of the examples that is most of them.
_MOST = 0.75
#: The most strokes of which it is said whether they are rays from one point.
_RAYS = 6
_APART = Word("touches", True)


class StrokeDescriber(LineDescriber):
    """States how strokes join, and what else is plainly meant. A right-angled figure is described as on a grid."""

    quorums = (Quorum(parts=0.6, facts=1), Quorum(parts=0.6, facts=_MOST))
    lenders = 5
    # Many readings of a drawing hold, so one that is less than sure pays for all that it covers.
    least_gain = 1 / 5
    doubt = 2.5
    implications = MappingProxyType(
        {
            "perp_edge": ("meets", "perpendicular", "touches"),
            "acute": ("meets", "touches"),
            "obtuse": ("meets", "touches"),
            "meets": ("touches",),
            "ends_on": ("touches",),
            "spans": ("touches",),
            "crosses": ("touches",),
            "faces": ("parallel",),
            "rising": ("slanted",),
            "falling": ("slanted",),
        }
    )
    incidental = LineDescriber.incidental | {"higher", "further_left"}

    def is_joint(self, fact: Fact) -> bool:
        return fact.word.name in (*_CORNERS, *_JOINTS) and not fact.word.negated

    def _said(self, names: Iterable[str], a: int, b: int, below: float = HOLDS) -> Iterator[Fact]:
        """Yield each of some relations that holds between two units, either way round."""
        for name in names:
            word = self.known.get(name)
            if not (word and word.applies_to(self.units[a].kind) and word.applies_to(self.units[b].kind)):
                continue
            for first, second in ((a, b),) if word.symmetric else ((a, b), (b, a)):
                fact = Fact(first, Word(word.name), second)
                if self.energy(fact) <= below and self._means(fact):
                    yield fact

    def _means(self, fact: Fact) -> bool:
        """Lengths are compared between strokes of one kind, and only a circle has a centre or an inside."""
        first, second = self.units[fact.first].kind, self.units[fact.second].kind
        return {
            "same_length": first == second,
            "centred_on": first == "Circle",
            "from_centre": second == "Circle",
            "inside": second not in ("Line", "Arc"),
        }.get(fact.word.name, True)

    @cached_property
    def _joints(self) -> dict[tuple[int, int], list[Fact]]:
        """How each two strokes join."""
        return {pair: self._joining(*pair) for pair in combinations(range(len(self.units)), 2)}

    def _joining(self, a: int, b: int) -> list[Fact]:
        """Two lines have one point in common at most, so one joint is meant: a corner, however rough, or the surest."""
        joints = list(self._said(_JOINTS, a, b))
        if not self.units[a].kind == self.units[b].kind == "Line":
            return joints
        rivals = [fact for fact in joints if fact.word.name in _AT_ONE_POINT]
        rivals.sort(key=lambda fact: (fact.word.name != "meets", self.energy(fact)))
        return [fact for fact in joints if fact not in rivals[1:]]

    @cached_property
    def _meeting(self) -> nx.Graph:
        """The strokes that meet end to end."""
        return nx.Graph(pair for pair, joints in self._joints.items() if any(f.word.name == "meets" for f in joints))

    @cached_property
    def _square(self) -> bool:
        """Whether it has no curve and no slant, so that the words of a grid say all there is."""
        if any(unit.kind in ("Arc", "Circle") for unit in self.units):
            return False
        lines = [number for number, unit in enumerate(self.units) if unit.kind == "Line"]
        for a, b in combinations(lines, 2):
            angles = ("perpendicular",) if self._joints[a, b] else ("perpendicular", "parallel")
            if self.on_one_object(a, b) and not any(self._said(angles, a, b)):
                return False
        return True

    def geometry(self) -> list[Fact]:
        facts = [fact for joints in self._joints.values() for fact in joints]
        if self._square:
            square = super().geometry()
            tied = {fact.parts for fact in square if self.is_joint(fact)}
            return square + [fact for fact in facts if fact.word.name in ("meets", "touches") and fact.parts in tied]
        # Three strokes that meet each other may close, or start from one point. Only their ends tell which.
        if len(self._meeting) < 5:
            facts += self._ends(number for number, count in nx.triangles(self._meeting).items() if count)
        return facts + self.meant()

    def as_solid(self) -> tuple[Unit, ...]:
        return edges(self.scene, self.units)

    def projected(self) -> list[Fact]:
        """In a view of a solid, strokes cross and come near by chance. Only their ends show where they join."""
        facts = [fact for joints in self._joints.values() for fact in joints if self._is_real(fact)]
        joined = nx.empty_graph(len(self.units))
        joined.add_edges_from((fact.first, fact.second) for fact in facts)
        ends = self._ends(range(len(self.units)))
        loose = {fact.first for fact in ends if not fact.word.negated}
        for a, b in nx.non_edges(joined):
            # Edges that are skew may look parallel. The opposite sides of a face, or arms on one bar, are so.
            between = list(nx.common_neighbors(joined, a, b))
            if (len(between) == 2 and not joined.has_edge(*between)) or (len(between) == 1 and {a, b} <= loose):
                facts += self._said(["parallel"], min(a, b), max(a, b), _SURE)
        # A few strokes that meet in threes may close, or be rays from one point. Two that do not meet tell which.
        if len(self._meeting) > _RAYS or not any(nx.triangles(self._meeting).values()):
            return facts
        apart = [Fact(a, Word("meets", True), b) for a, b in map(sorted, nx.non_edges(self._meeting))]
        surest = sorted(apart, key=self.energy)[:1]
        return facts + (surest or [fact for fact in ends if fact.first in self._meeting])

    def _is_real(self, joint: Fact) -> bool:
        """Tell whether a joint in a view is one in space. An end that is in a corner lies on nothing else."""
        if PROJECTION not in self.known[joint.word.name].survives:
            return False
        if joint.word.name == "meets" or joint.first not in self._meeting or self.units[joint.second].kind != "Line":
            return True
        return all(self._meeting.has_edge(*pair) for pair in combinations(self._meeting[joint.first], 2))

    def meant(self) -> list[Fact]:
        """Return what is plainly meant beside the joints. A polygon's corners may be any, unless they are right."""
        ends = self._ends(range(len(self.units)))
        loose = {fact.first for fact in ends if not fact.word.negated}
        polygon = not loose and all(degree < 3 for _, degree in self._meeting.degree)
        facts: list[Fact] = []
        for (a, b), joints in self._joints.items():
            meets = [fact for fact in joints if fact.word.name == "meets"]
            if meets:  # A corner is no surer than its joint, so it is judged against that.
                corners = _CORNERS[:1] if polygon else _CORNERS
                facts += self._said(corners, a, b, 2 * _SURE + self.energy(meets[0]))
            else:
                directions = ("perpendicular",) if joints else ("faces", "parallel", "inside")
                facts += self._said(("from_centre", "centred_on", *directions), a, b, _SURE)
            if {a, b} & loose and self.energy(Fact(a, _APART, b)) < _SURE:
                facts.append(Fact(a, _APART, b))
        # An arc may have any shape, so a figure that has one is also known by its proportions.
        if len(self.units) > 1 and any(unit.kind == "Arc" for unit in self.units):
            facts += self._orders(["longer"]) + ends
        return facts

    def _ends(self, numbers: Iterable[int]) -> list[Fact]:
        """Say of each of some strokes that it is loose, or that it is not."""
        word = self.known.get("loose")
        if word is None or word.arity != 1:
            return []
        open_strokes = (number for number in numbers if word.applies_to(self.units[number].kind))
        facts = (Fact(number, Word("loose", negated), number) for number in open_strokes for negated in (False, True))
        return [fact for fact in facts if self.energy(fact) < _LIKELY]

    def _orders(self, names: Sequence[str]) -> list[Fact]:
        facts = (Fact(a, Word(name), b) for a, b in permutations(range(len(self.units)), 2) for name in names)
        return [fact for fact in facts if self.energy(fact) < _LIKELY]

    def as_symbol(self, name: str) -> Concept | None:
        return symbol_of(self, name)

    def upright(self) -> list[Fact]:
        if self._square:
            return [fact for fact in super().upright() if fact.word.name not in _AT_ANY_ANGLE]
        directions = self.listed(self.known[name] for name in _DIRECTIONS if name in self.known)
        of_user = self.listed(word for word in self.scene.model.added.values() if "turn" not in word.survives)
        return directions + self._orders(_ORDERS) + of_user

    def shortened(self, facts: Sequence[Fact]) -> list[Fact]:
        facts = self.without_implied(facts)
        needed = {}
        for name in _ORDERS:
            order = nx.DiGraph((fact.first, fact.second) for fact in facts if fact.word == Word(name))
            needed[Word(name)] = nx.transitive_reduction(order) if nx.is_directed_acyclic_graph(order) else order
        facing = {fact.parts for fact in facts if fact.word == Word("faces")}

        def follows(fact: Fact) -> bool:
            if fact.word in needed:
                return not needed[fact.word].has_edge(fact.first, fact.second)
            return fact.word == _APART and fact.parts in facing

        facts = [fact for fact in facts if not follows(fact)]
        return super().shortened(facts) if self._square else facts

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        return super().role(number, facts) if self._square or self.units[number].kind != "Line" else "line"

    def rank(self, name: str) -> int:
        if self._square:
            return super().rank(name)
        return _RANKS.index(name) if name in _RANKS else len(_RANKS)


class ConstructionDescriber(StrokeDescriber):
    """For figures made by ruler and compass, whose equal lengths and right angles are meant wherever they are seen."""

    #: Its facts are seldom true by chance, so an example that lacks one was more likely misread.
    absences = 0.4

    @cached_property
    def _square(self) -> bool:
        return False

    def meant(self) -> list[Fact]:
        return [fact for pair in self._joints for fact in self._said(_EXACT, *pair)]

    def as_symbol(self, name: str) -> None:
        """Its free ends are where the ruler stopped."""

    def share_needed(self, fact: Fact, share: float) -> float:
        """Strokes often cross by chance, and a few examples cannot show that a circle was meant to."""
        if fact.word.name not in ("crosses", "touches"):
            return min(share, _MOST)
        return math.inf if any(self.units[part].kind == "Circle" for part in fact.parts) else share

    def widened(self, concept: Concept) -> Concept:
        """A point that is free to slide along a constructed line may come to rest at its end."""
        relations = []
        for edge in concept.relations:
            of_lines = concept.parts[edge.first][0] == concept.parts[edge.second][0] == Word("Line")
            slides = of_lines and edge.word == Word("ends_on")
            relations.append(edge._replace(word=Word("ends_on or meets")) if slides else edge)
        return replace(concept, relations=tuple(relations))
