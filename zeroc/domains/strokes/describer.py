"""Describing strokes at any angle. Every decision reads the scene's scores; the rest is reasoning about the graph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, permutations
from typing import cast

import networkx as nx

from zeroc.acquisition.describer import Fact, without_implied
from zeroc.concepts.concept import Concept, Edge
from zeroc.core.predicate import Word
from zeroc.core.tables import HOLDS
from zeroc.domains.lines.describer import LineDescriber
from zeroc.domains.lines.words import WORDS as LINE_WORDS
from zeroc.domains.strokes.domain import Centred
from zeroc.domains.strokes.words import WORDS as STROKE_WORDS

_CORNERS, _JOINTS = ("perp_edge", "acute", "obtuse"), ("meets", "ends_on", "spans", "crosses", "touches")
_EXACT = ("perp_edge", "perpendicular", "parallel", "same_length", "centred_on", "from_centre")
_ORDERS = ("longer", "higher", "further_left")
_ORDER = (*_CORNERS, *_JOINTS, "from_centre", "centred_on", "inside", "faces", "parallel", "perpendicular")
_DIRECTIONS = ("horizontal", "vertical", "rising", "falling", "opens_up", "opens_down", "opens_left", "opens_right")
#: What is not said of a right-angled figure, since a grid has no such words.
_AT_ANY_ANGLE = {word.name for word in STROKE_WORDS} - {word.name for word in LINE_WORDS}
#: A hand may not have meant what only just holds, so beside the joints a fact must have less energy than this.
_SURE, _LIKELY = 0.012, 0.12
_APART = Word("touches", True)


class StrokeDescriber(LineDescriber):
    """States how strokes join, and what else is plainly meant. A right-angled figure is described as on a grid."""

    def is_joint(self, fact: Fact) -> bool:
        return fact.word.name in (*_CORNERS, *_JOINTS) and not fact.word.negated

    def is_coincidence(self, fact: Fact) -> bool:
        return self._constructed and fact.word.name not in ("crosses", "touches")

    def is_accident(self, fact: Fact) -> bool:
        kinds = self.units[fact.first].kind, self.units[fact.second].kind
        return self._constructed and fact.word.name in ("crosses", "touches") and "Circle" in kinds

    def widened(self, concept: Concept) -> Concept:
        """A point that is free to slide along a constructed line may come to rest at its end."""

        def wider(edge: Edge) -> Edge:
            lines = concept.parts[edge.first][0] == concept.parts[edge.second][0] == Word("Line")
            return edge._replace(word=Word("ends_on or meets")) if lines and edge.word == Word("ends_on") else edge

        return replace(concept, relations=tuple(map(wider, concept.relations))) if self._constructed else concept

    def _said(self, names: Iterable[str], a: int, b: int, below: float = HOLDS) -> Iterator[Fact]:
        """Yield each of some relations that holds between two units, either way round."""
        for word in (self.known[name] for name in names if name in self.known):
            if word.applies_to(self.units[a].kind) and word.applies_to(self.units[b].kind):
                ways = ((a, b),) if word.symmetric else ((a, b), (b, a))
                facts = (Fact(first, Word(word.name), second) for first, second in ways)
                yield from (fact for fact in facts if self.energy(fact) <= below and self._means(fact))

    def _means(self, fact: Fact) -> bool:
        """Lengths are compared between strokes of one kind, and only a circle has a centre or an inside."""
        kinds = self.units[fact.first].kind, self.units[fact.second].kind
        return {
            "same_length": kinds[0] == kinds[1],
            "centred_on": kinds[0] == "Circle",
            "from_centre": kinds[1] == "Circle",
            "inside": kinds[1] not in ("Line", "Arc"),
        }.get(fact.word.name, True)

    @cached_property
    def _constructed(self) -> bool:
        return cast(Centred, self.scene.model.domain).constructed

    @cached_property
    def _joints(self) -> dict[tuple[int, int], list[Fact]]:
        return {pair: list(self._said(_JOINTS, *pair)) for pair in combinations(range(len(self.units)), 2)}

    @cached_property
    def _square(self) -> bool:
        """Whether it has no curve and no slant, so that the words of a grid say all there is."""
        lines = [n for n, unit in enumerate(self.units) if unit.kind == "Line"]
        return (
            not self._constructed
            and all(unit.kind not in ("Arc", "Circle") for unit in self.units)
            and all(
                any(self._said(("perpendicular",) if self._joints[a, b] else ("perpendicular", "parallel"), a, b))
                or self.scene.region[self.operands[a]] != self.scene.region[self.operands[b]]
                for a, b in combinations(lines, 2)
            )
        )

    def geometry(self) -> list[Fact]:
        facts = [fact for joints in self._joints.values() for fact in joints]
        if self._square:
            square = super().geometry()
            tied = {frozenset(fact[::2]) for fact in square if self.is_joint(fact)}
            return square + [f for f in facts if f.word.name in ("meets", "touches") and frozenset(f[::2]) in tied]
        # Three strokes that meet each other may close, or start from one point. Only their ends tell which.
        meeting = nx.Graph(fact[::2] for fact in facts if fact.word.name == "meets")
        facts += self._ends(number for number, count in nx.triangles(meeting).items() if count and len(meeting) < 5)
        if self._constructed:
            return facts + [fact for pair in self._joints for fact in self._said(_EXACT, *pair)]
        loose = {fact.first for fact in self._ends(range(len(self.units))) if not fact.word.negated}
        polygon = not loose and max(dict(meeting.degree).values(), default=0) < 3
        for (a, b), joints in self._joints.items():
            # A corner is no surer than its joint, so it is judged against that.
            doubt = sum(self.energy(fact) + _SURE for fact in joints if fact.word.name == "meets")
            facts += self._said(self._meant({fact.word.name for fact in joints}, polygon), a, b, _SURE + doubt)
            facts += [Fact(a, _APART, b)] * bool({a, b} & loose and self.energy(Fact(a, _APART, b)) < _SURE)
        # An arc may have any shape, so a figure that has one is also known by its proportions.
        curved = any(unit.kind == "Arc" for unit in self.units) and len(self.units) > 1
        return facts + ([*self._orders(["longer"]), *self._ends(range(len(self.units)))] if curved else [])

    @staticmethod
    def _meant(joints: set[str], polygon: bool) -> Sequence[str]:
        """Name what a hand may mean by two strokes. A polygon's corners may be any, unless they are right angles."""
        if "meets" in joints:
            return _CORNERS[:1] if polygon else _CORNERS
        return "from_centre", "centred_on", *(("perpendicular",) if joints else ("faces", "parallel", "inside"))

    def _ends(self, numbers: Iterable[int]) -> list[Fact]:
        """Say of each of some strokes that it is loose, or that it is not."""
        word = self.known.get("loose")
        own = (n for n in numbers if word and word.arity == 1 and word.applies_to(self.units[n].kind))
        facts = (Fact(n, Word("loose", negated), n) for n in own for negated in (False, True))
        return [fact for fact in facts if self.energy(fact) < _LIKELY]

    def _orders(self, names: Sequence[str]) -> list[Fact]:
        facts = (Fact(a, Word(name), b) for a, b in permutations(range(len(self.units)), 2) for name in names)
        return [fact for fact in facts if self.energy(fact) < _LIKELY]

    def upright(self) -> list[Fact]:
        if self._square:
            return [fact for fact in super().upright() if fact.word.name not in _AT_ANY_ANGLE]
        own = self.listed(self.known[name] for name in _DIRECTIONS if name in self.known)
        added = self.listed(word for word in self.scene.model.added.values() if "turn" not in word.survives)
        return own + self._orders(_ORDERS) + added

    def shortened(self, facts: Sequence[Fact]) -> list[Fact]:
        facts = without_implied(facts, self.known)
        orders = {name: nx.DiGraph(fact[::2] for fact in facts if fact.word == Word(name)) for name in _ORDERS}
        needed = {
            name: nx.transitive_reduction(own) if nx.is_directed_acyclic_graph(own) else own
            for name, own in orders.items()
        }
        facing = {frozenset(fact[::2]) for fact in facts if fact.word == Word("faces")}

        def follows(a: int, word: Word, b: int) -> bool:
            if word.name in needed and not word.negated:
                return not needed[word.name].has_edge(a, b)
            return word == _APART and frozenset((a, b)) in facing

        facts = [fact for fact in facts if not follows(*fact)]
        return super().shortened(facts) if self._square else facts

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        return super().role(number, facts) if self._square or self.units[number].kind != "Line" else "line"

    def rank(self, name: str) -> int:
        return super().rank(name) if self._square else _ORDER.index(name) if name in _ORDER else len(_ORDER)
