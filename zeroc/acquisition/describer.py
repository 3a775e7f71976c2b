"""Writing chosen parts up as a concept: which words to state, and what to call each part."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, combinations, permutations
from typing import NamedTuple

import networkx as nx
import numpy as np

from zeroc.acquisition.explanations import Unit
from zeroc.concepts.concept import Concept, Edge
from zeroc.core.names import key
from zeroc.core.predicate import CHANGES, Predicate, Word
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS


class Fact(NamedTuple):
    """A relation between two units, by their numbers; or an attribute, with the same unit twice."""

    first: int
    word: Word
    second: int

    def negated(self) -> "Fact":
        """Return its denial."""
        return self._replace(word=Word(self.word.name, True))


def scoring_words(words: Iterable[Predicate]) -> list[Predicate]:
    """Keep the attributes and the relations, and of a relation and its converse the first."""
    kept: dict[str, Predicate] = {}
    for word in words:
        if not word.proposes and key(word.converse or "") not in kept:
            kept[key(word.name)] = word
    return list(kept.values())


def without_implied(facts: Sequence[Fact], known: Mapping[str, Predicate]) -> list[Fact]:
    """Drop the facts that others imply, and "the same colour" between parts whose colours are stated."""
    implied, answered = set(), set()
    for first, word, second in (fact for fact in facts if not fact.word.negated):
        implied |= {(frozenset((first, second)), other) for other in known[key(word.name)].implies}
        answered |= {(first, known[key(word.name)].category)} if first == second else set()

    def follows(first: int, name: str, second: int) -> bool:
        category = known[name].category
        compared = first != second and category is not None and {(first, category), (second, category)} <= answered
        return compared or (frozenset((first, second)), name) in implied

    return [fact for fact in facts if fact.word.negated or not follows(fact.first, key(fact.word.name), fact.second)]


class Describer:
    """Reads facts about some units off a scene's scores, knowing words by their signatures alone.

    A domain may subclass it, to leave out what its own geometry implies and to name parts for their roles.
    """

    def __init__(self, scene: Scene, units: Sequence[Unit]) -> None:
        self.scene, self.units, self.known = scene, units, scene.model.vocabulary.predicates
        self.operands = [scene.union(unit.leaves) for unit in units]
        self._tables: dict[Word, np.ndarray] = {}

    def energy(self, fact: Fact) -> float:
        """Return a fact's energy; one in a word that the model lacks never holds."""
        if key(fact.word.name) not in self.known:
            return np.inf
        if fact.first == fact.second:
            return self.scene.term(fact.word, [self.operands[fact.first]])
        if fact.word not in self._tables:
            operands = np.array(self.operands)
            self._tables[fact.word] = self.scene.relation(fact.word, operands[:, None], operands)
        return float(self._tables[fact.word][fact.first, fact.second])

    def holds(self, fact: Fact) -> bool:
        """Tell whether a fact scores 0.5 or more."""
        return self.energy(fact) <= HOLDS

    def is_joint(self, fact: Fact) -> bool:
        """Tell whether a fact ties two parts into one figure."""
        return not fact.word.negated and self.known[key(fact.word.name)].joint

    def is_coincidence(self, fact: Fact) -> bool:
        """Tell whether a fact is so seldom true by chance that one example without it was more likely misread."""
        return False

    def is_accident(self, fact: Fact) -> bool:
        """Tell whether a fact is so often true by chance that a few examples cannot show it to be meant."""
        return False

    def widened(self, concept: Concept) -> Concept:
        """Allow what several examples leave open, though none of them shows it."""
        return concept

    def listed(self, words: Iterable[Predicate]) -> list[Fact]:
        """Give each unit, or each pair, each of ``words`` that holds."""
        facts = []
        for word in words:
            numbers = [number for number, unit in enumerate(self.units) if word.applies_to(unit.kind)]
            ways = (combinations if word.symmetric else permutations)(numbers, word.arity)
            facts += [Fact(way[0], Word(word.name), way[-1]) for way in ways]
        return [fact for fact in facts if self.holds(fact)]

    def lasting(self, among: Collection[str] | None = None) -> list[Fact]:
        """Return all that holds and survives turning, mirroring, stretching and recolouring."""
        words = (word for name, word in self.known.items() if among is None or name in among)
        return self.listed(scoring_words(word for word in words if word.survives == CHANGES))

    def upright(self) -> list[Fact]:
        """Return all that holds and does not survive a turn."""
        return self.listed(scoring_words(word for word in self.known.values() if "turn" not in word.survives))

    def shortened(self, facts: Sequence[Fact]) -> list[Fact]:
        """Drop what follows from the rest."""
        return without_implied(facts, self.known)

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        """Name a unit."""
        return self.units[number].kind.lower()

    def rank(self, name: str) -> int:
        """Place a relation in the order of a file."""
        return 0

    def write_up(self, name: str, facts: Sequence[Fact]) -> tuple[Concept, list[Unit]]:
        """Name the parts for their roles and order the relations; also return the units in that order."""
        units, ties = self.units, [(fact.first, fact.second) for fact in facts if self.is_joint(fact)]
        degree, roles = Counter(chain(*ties)), [self.role(number, facts) for number in range(len(units))]
        # Walking the joints from a loose end numbers a chain of parts in order.
        joints = nx.empty_graph(sorted(range(len(units)), key=degree.__getitem__))
        joints.add_edges_from(ties)
        order = sorted(nx.dfs_preorder_nodes(joints), key=lambda n: (-degree[n], roles[n]))
        total, seen, names = Counter(roles), Counter[str](), {}
        for n in order:
            seen[roles[n]] += 1
            names[n] = f"{roles[n]}{seen[roles[n]]}" if total[roles[n]] > 1 else roles[n]

        def place(fact: Fact) -> tuple[bool, int, int, int]:
            return fact.word.negated, self.rank(fact.word.name), order.index(fact.first), order.index(fact.second)

        def facing(fact: Fact) -> Fact:
            # A joint reads better from the lesser part to the greater; elsewhere the earlier part leads.
            if not self.known[key(fact.word.name)].symmetric:
                return fact
            first, second = sorted((fact.first, fact.second), key=order.index, reverse=self.is_joint(fact))
            return Fact(first, fact.word, second)

        related = sorted((facing(fact) for fact in facts if fact.first != fact.second), key=place)
        parts = {
            names[n]: (Word(units[n].kind), *(fact.word for fact in facts if fact.first == fact.second == n))
            for n in order
        }
        edges = tuple(Edge(names[first], word, names[second]) for first, word, second in related)
        return Concept(name, parts, edges), [units[n] for n in order]


def describer_of(scene: Scene, units: Sequence[Unit]) -> Describer:
    """Return the describer that suits a scene's domain."""
    return (scene.model.domain.describer() or Describer)(scene, units)
