"""Describing a figure of lines. Every decision reads the scene's scores; the rest is reasoning about the graph."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import networkx as nx
import numpy as np

from zeroc.acquisition.facts import Fact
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


def _side_by_side(a: int, b: int) -> list[Fact]:
    facts = [Fact(a, Word("faces"), b), Fact(a, Word("parallel"), b)]
    return facts + [fact.negated() for fact in facts]


def _ends_used(facts: Sequence[Fact]) -> Counter[int]:
    """Count the ends of each line that its joints take up."""
    ends: Counter[int] = Counter()
    for first, word, second in facts:
        if word == Word("perp_edge"):
            ends.update((first, second))
        elif word == Word("ends_on"):
            ends[first] += 1
    return ends


class LineDescriber(BoxDescriber):
    """States how lines meet, and as little else as tells a figure from its look-alikes."""

    def is_joint(self, fact: Fact) -> bool:
        return _is_joint(fact)

    def on_one_object(self, a: int, b: int) -> bool:
        """Tell whether two units lie on the same object."""
        return bool(self.scene.region[self.operands[a]] == self.scene.region[self.operands[b]])

    def geometry(self) -> list[Fact]:
        lines = [number for number, unit in enumerate(self.units) if unit.kind == "Line"]
        facts = [fact for a, b in combinations(lines, 2) for fact in self._joint(a, b)]
        joints = nx.empty_graph(len(self.units))
        joints.add_edges_from((fact.first, fact.second) for fact in facts)
        steps = dict(nx.all_pairs_shortest_path_length(joints))
        figure = [self.scene.union([leaf for other in steps[n] for leaf in self.units[other].leaves]) for n in steps]
        for a, b in combinations(steps, 2):
            if steps[a].get(b) == 1:
                continue
            if b not in steps[a] and a in lines and b in lines:
                tried = self._apart(a, b, (figure[a], figure[b]), alone=len(steps[a]) == len(steps[b]) == 1)
            elif b not in steps[a]:
                tried = self.boxes(a, b)
            elif steps[a][b] % 2 == 0:  # Each joint is a right angle, so an even number leads to the same direction.
                tried = _side_by_side(a, b)
            else:
                tried = [fact.negated() for fact in _ways_to_meet(a, b)]
            facts += [fact for fact in tried if self.holds(fact)]
        return facts

    def _joint(self, a: int, b: int) -> list[Fact]:
        """Say how two lines meet, if they do. The four ways exclude each other, so their scores add up."""
        scores = {fact: np.exp(-self.energy(fact)) for fact in _ways_to_meet(a, b)}
        if self.on_one_object(a, b) and sum(scores.values()) >= 0.5:
            return [max(scores, key=scores.__getitem__)]
        return []

    def _apart(self, a: int, b: int, figures: tuple[int, int], alone: bool) -> list[Fact]:
        """Lines of separate figures face each other by accident, unless they are alone or nested."""
        clear = Fact(a, Word("non_overlap"), b)
        if alone:
            return [clear, *_side_by_side(a, b)]
        ways = (figures, figures[::-1]) if "inside" in self.known else ()
        if any(self.scene.term(Word("inside"), pair) <= HOLDS for pair in ways):
            return [clear, Fact(a, Word("faces"), b)]
        return [clear]

    def shortened(self, facts: Sequence[Fact]) -> list[Fact]:
        """Drop what follows from the rest, such as the denial of a joint that a line has no end left for."""
        stated = {(fact.parts, str(fact.word)) for fact in facts}
        ends = _ends_used(facts)
        joints = nx.empty_graph(len(self.units))
        joints.add_edges_from((fact.first, fact.second) for fact in facts if _is_joint(fact))

        def says(a: int, word: str, b: int) -> bool:
            return (frozenset((a, b)), word) in stated

        def cannot_pass(line: int, other: int) -> bool:
            # A line that ran past the other would face every line that meets the other.
            return any(says(line, "not faces", third) and says(line, "parallel", third) for third in joints[other])

        def implied(a: int, word: Word, b: int) -> bool:
            match str(word):
                case "parallel":
                    return says(a, "faces", b)
                case "non_overlap":
                    return says(a, "faces", b) or says(a, "parallel", b)
                case "not faces":
                    return says(a, "not parallel", b)
                case "not perp_edge":
                    return 2 in (ends[a], ends[b])
                case "not ends_on":
                    return ends[a] == 2 or cannot_pass(b, a)
                case "not crosses":
                    return cannot_pass(a, b) or cannot_pass(b, a)
            return False

        return [fact for fact in facts if not implied(*fact)]

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        if self.units[number].kind != "Line":
            return super().role(number, facts)
        joints = [fact for fact in facts if _is_joint(fact) or fact.word == Word("perp_mid")]
        degree = Counter(part for fact in joints for part in fact.parts)
        stems = sum(fact.first == number for fact in joints if fact.word.name == "ends_on")
        if stems == 2:
            return "bridge"
        if degree[number] >= 2:
            most_joined = all(degree[number] > degree[other] for other in degree if other != number)
            return "spine" if most_joined else "side"
        if stems:
            return "stem"
        if _ends_used(joints)[number]:
            return "arm"
        return "bar" if degree[number] else "line"

    def rank(self, name: str) -> int:
        return _ORDER.index(name) if name in _ORDER else len(_ORDER)
