"""All that a rule may say of one part, scored on every part of its kind in every scene.

A condition is an attribute, or a number of other parts with a description and a relation to this one.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from zeroc.concepts.counts import Count
from zeroc.core.predicate import Predicate, Word
from zeroc.match.things import Survey

SOME, NONE = Count(1, None), Count(0, 0)
#: What a count, a "not" and a kind other than the first add to a rule's length, in words.
_COUNTS = {SOME: 0.0, NONE: 0.1} | dict.fromkeys(
    [Count(n, n) for n in (1, 2, 3, 4)] + [Count(2, None), Count(3, None)], 1.0
)
_NOT, OTHER_KIND = 0.25, 0.5
#: About the most scores that are held at once.
_SCORES = 30_000_000


class Condition(NamedTuple):
    """Without a ``number``, the part's own attributes. With one, the kind and the attributes of the other parts."""

    length: float
    words: tuple[Word, ...]
    number: Count | None = None
    #: How they are related to it, if at all, and whether it is the relation's first argument.
    relation: Word | None = None
    outward: bool = False


class Conditions:
    """The conditions in some words and kinds, on some surveys."""

    def __init__(self, surveys: Sequence[Survey], words: Sequence[Predicate], kinds: Sequence[str]) -> None:
        self.surveys, self.words = surveys, words
        self.starts = np.cumsum([0, *map(len, surveys)])
        #: For each kind that occurs, the (things,) probabilities over all the surveys.
        self.kinds = {kind: own for kind in kinds if (own := np.concatenate([s.kind(kind) for s in surveys])).any()}
        self._descriptions = {kind: self._described(kind) for kind in self.kinds}

    def _literals(self, kind: str) -> list[tuple[Condition, np.ndarray]]:
        """Return the attributes that tell some parts of a kind from others, plain and then negated."""
        found, members = [], self.kinds[kind] > 0
        for word in (word for word in self.words if word.arity == 1 and word.applies_to(kind)):
            scores = np.concatenate([survey.scores(word.name, 1) for survey in self.surveys])
            if 0 < (scores[members] > 0.5).sum() < members.sum():
                found.append((word.name, scores))
        plain = [(Condition(1, (Word(name),)), scores) for name, scores in found]
        return plain + [(Condition(1 + _NOT, (Word(name, True),)), 1 - scores) for name, scores in found]

    def attributes(self, kind: str) -> list[tuple[Condition, np.ndarray]]:
        """Return a kind's attributes, and each two of one category joined by "or", with (things,) scores."""
        literals, category = self._literals(kind), {Word(word.name): word.category for word in self.words}
        either = [
            (Condition(2 + _NOT, (Word.any_of(one.words + other.words),)), np.maximum(first, second))
            for (one, first), (other, second) in combinations(literals, 2)
            if category.get(one.words[0]) and category.get(one.words[0]) == category.get(other.words[0])
        ]
        return literals + either

    def _described(self, kind: str) -> list[tuple[Condition, np.ndarray]]:
        """Describe other parts with up to three attributes, shortest first. Only one of those may be negated."""
        literals, extra = self._literals(kind), OTHER_KIND * (kind != next(iter(self.kinds)))
        level = [(Condition(1 + extra, (Word(kind),)), self.kinds[kind], 0)]
        found = {(self.kinds[kind] > 0.5).tobytes(): level[0]}
        for size in (1, 2, 3):
            shorter, level = level, []
            for said, scores, start in shorter:
                for place, (literal, more) in enumerate(literals[start:], start + 1):
                    if literal.words[0].negated and (size == 3 or said.words[-1].negated):
                        break
                    both = scores * more
                    entry = Condition(said.length + literal.length, said.words + literal.words), both, place
                    if (both > 0.5).any() and found.setdefault((both > 0.5).tobytes(), entry) is entry:
                        level.append(entry)
        return sorted(((said, scores) for said, scores, _ in found.values()), key=lambda entry: entry[0].length)

    def _relations(self, kind: str | None, other: str) -> list[tuple[Word | None, bool]]:
        usable = [w for w in self.words if kind and w.arity == 2 and w.applies_to(kind) and w.applies_to(other)]
        ways = ((word, outward) for word in usable for outward in (False, True)[: 2 - word.symmetric])
        return [(None, False), *((Word(word.name, no), outward) for word, outward in ways for no in (False, True))]

    def _expected(
        self, rows: np.ndarray | None, relation: Word | None, outward: bool, others: np.ndarray
    ) -> np.ndarray:
        """Return the (rows, descriptions) expected numbers of other parts. Without rows, each scene is a row."""
        found = []
        for survey, low, high in zip(self.surveys, self.starts, self.starts[1:], strict=False):
            if rows is None:
                found.append(others[low:high].sum(0, keepdims=True))
                continue
            own = rows[(rows >= low) & (rows < high)] - low
            table = survey.scores(relation.name, 2) if relation else np.ones((len(survey),) * 2, np.float32)
            table = (table if outward else table.T)[own]
            table = 1 - table if relation and relation.negated else table
            table[np.arange(len(own)), own] = 0
            found.append(table @ others[low:high])
        return np.concatenate(found)

    def of_others(self, kind: str | None, rows: np.ndarray | None) -> Iterator[tuple[list[Condition], np.ndarray]]:
        """Yield conditions on other parts, with their (rows, conditions) scores. No kind means the whole image."""
        size = max(self.starts[-1], 1)
        for other, described in self._descriptions.items():
            relations = self._relations(kind, other)
            described = described[: max(40, _SCORES // (size * len(relations) * len(self.kinds)))]
            scores = np.stack([own for _, own in described], 1).astype(np.float32)
            brief = sum(len(said.words) <= 2 for said, _ in described)
            for relation, outward in relations:
                expected = self._expected(rows, relation, outward, scores)
                for count, price in _COUNTS.items():
                    number = expected if count in (SOME, NONE) or not relation else expected[:, :brief]
                    within = (number - count.least + 1).clip(0, 1)
                    within = within if count.most is None else np.minimum(within, (count.most + 1 - number).clip(0, 1))
                    price += bool(relation) + _NOT * bool(relation and relation.negated)
                    listed = [
                        Condition(said.length + price, said.words, count, relation, outward) for said, _ in described
                    ]
                    yield listed[: within.shape[1]], within
