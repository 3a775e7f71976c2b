"""Writing chosen parts up as a concept: which relations to state, and what to call each part.

Every decision reads the scene's scores; the rest is reasoning about the graph.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import networkx as nx
import numpy as np

from zeroc.graphs.concept import Concept, Edge, Word
from zeroc.inference.explaining import Unit
from zeroc.inference.scene import HOLDS, Scene
from zeroc.vocabulary import STANDARD, Predicate, Vocabulary

_JOINTS = ("perp_edge", "ends_on", "crosses")
_ORDER = (*_JOINTS, "perp_mid", "inside", "faces", "parallel", "non_overlap")


class Fact(NamedTuple):
    """A relation between two units, by their numbers."""

    first: int
    word: Word
    second: int

    @property
    def is_joint(self) -> bool:
        """Whether it says that two lines meet."""
        return self.word.name in _JOINTS and not self.word.negated


def _ways_to_meet(a: int, b: int) -> list[Fact]:
    return [
        Fact(a, Word("perp_edge"), b),
        Fact(a, Word("ends_on"), b),
        Fact(b, Word("ends_on"), a),
        Fact(a, Word("crosses"), b),
    ]


def _negated(fact: Fact) -> Fact:
    return fact._replace(word=Word(fact.word.name, True))


class Observer:
    """Reads facts about some units off a scene."""

    def __init__(self, scene: Scene, units: Sequence[Unit], vocabulary: Vocabulary) -> None:
        self.scene, self.units, self.known = scene, units, vocabulary.predicates
        self.operands = [scene.union(unit.leaves) for unit in units]

    def energy(self, fact: Fact) -> float:
        """Return a fact's energy; one in a word that the model lacks never holds."""
        if fact.word.name not in self.known:
            return np.inf
        return self.scene.term(fact.word, (self.operands[fact.first], self.operands[fact.second]))

    def holds(self, fact: Fact) -> bool:
        """Tell whether a fact scores 0.5 or more."""
        return self.energy(fact) <= HOLDS

    def listed(self, relations: Sequence[Predicate]) -> list[Fact]:
        """Give each pair each of ``relations`` that holds."""
        numbers = range(len(self.units))
        tried = (
            Fact(a, Word(relation.name), b)
            for relation in relations
            for a, b in (combinations(numbers, 2) if relation.symmetric else permutations(numbers, 2))
            if relation.on is None or relation.on == self.units[a].kind == self.units[b].kind
        )
        return [fact for fact in tried if self.holds(fact)]

    def lasting(self) -> list[Fact]:
        """Return all that holds and survives turning, mirroring, stretching and recolouring."""
        lines = [n for n, unit in enumerate(self.units) if unit.kind == "Line"]
        joints = nx.Graph()
        joints.add_nodes_from(range(len(self.units)))
        facts = []
        for a, b in combinations(lines, 2):
            ways = {fact: np.exp(-self.energy(fact)) for fact in _ways_to_meet(a, b)}
            # The four exclude each other, so their scores add up to the chance that the lines meet.
            if self.scene.region[self.operands[a]] == self.scene.region[self.operands[b]] and sum(ways.values()) >= 0.5:
                facts.append(max(ways, key=ways.__getitem__))
                joints.add_edge(a, b)
        steps = dict(nx.all_pairs_shortest_path_length(joints))
        figure = [self.scene.union([leaf for other in steps[n] for leaf in self.units[other].leaves]) for n in steps]
        for a, b in combinations(steps, 2):
            if b in steps[a]:
                # Each joint is a right angle, so an even number of them leads to the same direction.
                tried = (
                    self._side_by_side(a, b)
                    if steps[a][b] % 2 == 0
                    else []
                    if steps[a][b] == 1
                    else map(_negated, _ways_to_meet(a, b))
                )
            elif a in lines and b in lines:
                tried = self._apart(a, b, (figure[a], figure[b]), len(steps[a]) == len(steps[b]) == 1)
            else:
                tried = self._boxes(a, b)
            facts += [fact for fact in tried if self.holds(fact)]
        return facts

    def _side_by_side(self, a: int, b: int) -> list[Fact]:
        facts = [Fact(a, Word("faces"), b), Fact(a, Word("parallel"), b)]
        return [*facts, *map(_negated, facts)]

    def _apart(self, a: int, b: int, figures: tuple[int, int], alone: bool) -> list[Fact]:
        """Lines of separate figures face each other by accident, unless they are alone or nested."""
        nested = (
            "inside" in self.known
            and min(self.scene.term(Word("inside"), pair) for pair in (figures, figures[::-1])) <= HOLDS
        )
        facts = [Fact(a, Word("non_overlap"), b), *self._side_by_side(a, b)]
        return facts if alone else facts[:2] if nested else facts[:1]

    def _boxes(self, a: int, b: int) -> list[Fact]:
        facts = [Fact(a, Word("inside"), b), Fact(b, Word("inside"), a), Fact(a, Word("non_overlap"), b)]
        return [fact for fact in facts if self.holds(fact)] or list(map(_negated, facts))


def _ends_used(facts: Sequence[Fact]) -> Counter[int]:
    joints = [fact for fact in facts if fact.is_joint and fact.word.name != "crosses"]
    return Counter([fact.first for fact in joints] + [fact.second for fact in joints if fact.word.name == "perp_edge"])


def without_implied(facts: Sequence[Fact]) -> list[Fact]:
    """Drop what follows from the rest, such as the denial of a joint that a line has no end left for."""
    stated = {(frozenset((first, second)), str(word)) for first, word, second in facts}
    ends = _ends_used(facts)
    joined = [(fact.first, fact.second)[::way] for fact in facts if fact.is_joint for way in (1, -1)]

    def says(a: int, word: str, b: int) -> bool:
        return (frozenset((a, b)), word) in stated

    def cannot_pass(line: int, other: int) -> bool:
        # A line that ran past the other would face every line that meets the other.
        return any(
            says(line, "not faces", third) and says(line, "parallel", third) for one, third in joined if one == other
        )

    def implied(a: int, word: str, b: int) -> bool:
        return {
            "parallel": says(a, "faces", b),
            "non_overlap": says(a, "faces", b) or says(a, "parallel", b),
            "not faces": says(a, "not parallel", b),
            "not perp_edge": 2 in (ends[a], ends[b]),
            "not ends_on": ends[a] == 2 or cannot_pass(b, a),
            "not crosses": cannot_pass(a, b) or cannot_pass(b, a),
        }.get(word, False)

    return [fact for fact in facts if not implied(fact.first, str(fact.word), fact.second)]


def _roles(units: Sequence[Unit], facts: Sequence[Fact]) -> Iterator[str]:
    joints = [fact for fact in facts if fact.word.name in (*_JOINTS, "perp_mid") and not fact.word.negated]
    degree, ends = Counter(n for fact in joints for n in (fact.first, fact.second)), _ends_used(facts)
    for n, unit in enumerate(units):
        stems = sum(fact.first == n for fact in joints if fact.word.name == "ends_on")
        if unit.kind != "Line":
            twins = [
                fact
                for fact in facts
                if fact.word == Word("inside") and units[fact.first].kind == units[fact.second].kind
            ]
            where = (
                "outer_"
                if any(fact.second == n for fact in twins)
                else "inner_"
                if any(fact.first == n for fact in twins)
                else ""
            )
            yield where + unit.kind.lower()
        elif stems == 2:
            yield "bridge"
        elif degree[n] >= 2:
            yield "spine" if all(degree[n] > degree[other] for other in degree if other != n) else "side"
        else:
            yield "stem" if stems else "arm" if ends[n] else "bar" if degree[n] else "line"


def write_up(name: str, units: Sequence[Unit], facts: Sequence[Fact]) -> tuple[Concept, list[Unit]]:
    """Name the parts for their roles and order the relations, joints first; also return the units in that order."""
    degree = Counter(n for fact in facts if fact.is_joint for n in (fact.first, fact.second))
    roles = list(_roles(units, facts))
    # Walking the joints from a loose end numbers a chain of lines in order.
    joints = nx.empty_graph(sorted(range(len(units)), key=degree.__getitem__))
    joints.add_edges_from((fact.first, fact.second) for fact in facts if fact.is_joint)
    order = sorted(nx.dfs_preorder_nodes(joints), key=lambda n: (-degree[n], roles[n]))
    total, seen, names = Counter(roles), Counter[str](), {}
    for n in order:
        seen[roles[n]] += 1
        names[n] = f"{roles[n]}{seen[roles[n]]}" if total[roles[n]] > 1 else roles[n]

    def place(fact: Fact) -> tuple[bool, int, int, int]:
        rank = _ORDER.index(fact.word.name) if fact.word.name in _ORDER else len(_ORDER)
        return fact.word.negated, rank, order.index(fact.first), order.index(fact.second)

    def facing(fact: Fact) -> Fact:
        # "arm perp_edge spine" reads better than its mirror image; elsewhere the earlier part leads.
        if fact.word.name not in STANDARD or not STANDARD[fact.word.name].symmetric:
            return fact
        first, second = sorted((fact.first, fact.second), key=order.index, reverse=fact.is_joint)
        return Fact(first, fact.word, second)

    edges = tuple(
        Edge(names[first], word, names[second]) for first, word, second in sorted(map(facing, facts), key=place)
    )
    return Concept(name, {names[n]: (Word(units[n].kind),) for n in order}, edges), [units[n] for n in order]
