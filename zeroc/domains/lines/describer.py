"""Describing a figure of lines. Every decision reads the scene's scores; the rest is reasoning about the graph."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import networkx as nx
import numpy as np

from zeroc.acquisition.describer import Fact
from zeroc.core.predicate import Word
from zeroc.core.tables import HOLDS
from zeroc.domains.boxes.describer import BoxDescriber

_JOINTS = ("perp_edge", "ends_on", "crosses")
_ORDER = (*_JOINTS, "perp_mid", "inside", "faces", "parallel", "non_overlap")


def _is_joint(fact: Fact) -> bool:
    return fact.word.name in _JOINTS and not fact.word.negated


def _ways_to_meet(a: int, b: int) -> list[Fact]:
    return [
        Fact(a, Word("perp_edge"), b),
        Fact(a, Word("ends_on"), b),
        Fact(b, Word("ends_on"), a),
        Fact(a, Word("crosses"), b),
    ]


def _ends_used(facts: Sequence[Fact]) -> Counter[int]:
    joints = [fact for fact in facts if _is_joint(fact) and fact.word.name != "crosses"]
    return Counter([fact.first for fact in joints] + [fact.second for fact in joints if fact.word.name == "perp_edge"])


class LineDescriber(BoxDescriber):
    """States how lines meet, and as little else as tells a figure from its look-alikes."""

    def is_joint(self, fact: Fact) -> bool:
        return _is_joint(fact)

    def geometry(self) -> list[Fact]:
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
                tried: Iterable[Fact] = (
                    self._side_by_side(a, b)
                    if steps[a][b] % 2 == 0
                    else []
                    if steps[a][b] == 1
                    else map(Fact.negated, _ways_to_meet(a, b))
                )
            elif a in lines and b in lines:
                tried = self._apart(a, b, (figure[a], figure[b]), len(steps[a]) == len(steps[b]) == 1)
            else:
                tried = self.boxes(a, b)
            facts += [fact for fact in tried if self.holds(fact)]
        return facts

    def _side_by_side(self, a: int, b: int) -> list[Fact]:
        facts = [Fact(a, Word("faces"), b), Fact(a, Word("parallel"), b)]
        return [*facts, *map(Fact.negated, facts)]

    def _apart(self, a: int, b: int, figures: tuple[int, int], alone: bool) -> list[Fact]:
        """Lines of separate figures face each other by accident, unless they are alone or nested."""
        nested = (
            "inside" in self.known
            and min(self.scene.term(Word("inside"), pair) for pair in (figures, figures[::-1])) <= HOLDS
        )
        facts = [Fact(a, Word("non_overlap"), b), *self._side_by_side(a, b)]
        return facts if alone else facts[:2] if nested else facts[:1]

    def shortened(self, facts: Sequence[Fact]) -> list[Fact]:
        """Drop what follows from the rest, such as the denial of a joint that a line has no end left for."""
        stated = {(frozenset((first, second)), str(word)) for first, word, second in facts}
        ends = _ends_used(facts)
        joined = [(fact.first, fact.second)[::way] for fact in facts if _is_joint(fact) for way in (1, -1)]

        def says(a: int, word: str, b: int) -> bool:
            return (frozenset((a, b)), word) in stated

        def cannot_pass(line: int, other: int) -> bool:
            # A line that ran past the other would face every line that meets the other.
            return any(
                says(line, "not faces", third) and says(line, "parallel", third)
                for one, third in joined
                if one == other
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

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        if self.units[number].kind != "Line":
            return super().role(number, facts)
        joints = [fact for fact in facts if fact.word.name in (*_JOINTS, "perp_mid") and not fact.word.negated]
        degree = Counter(n for fact in joints for n in (fact.first, fact.second))
        stems = sum(fact.first == number for fact in joints if fact.word.name == "ends_on")
        if stems == 2:
            return "bridge"
        if degree[number] >= 2:
            return "spine" if all(degree[number] > degree[other] for other in degree if other != number) else "side"
        return "stem" if stems else "arm" if _ends_used(facts)[number] else "bar" if degree[number] else "line"

    def rank(self, name: str) -> int:
        return _ORDER.index(name) if name in _ORDER else len(_ORDER)
