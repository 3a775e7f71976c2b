"""CLEVR's extensions, worded after a scene's objects: referring expressions, puzzles, matrices and synonyms."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from zeroc.domains.clevr.words import CATEGORIES
from zeroc.domains.clevr.world import Thing, true_scores

#: CLEVR-SYN's substitutions. Nothing is ever trained on the words on the right.
SYNONYMS = {
    "cube": "box",
    "sphere": "ball",
    "large": "huge",
    "small": "little",
    "metal": "metallic",
    "rubber": "elastic",
    "red": "burgundy",
    "blue": "azure",
    "brown": "chocolate",
    "yellow": "mustard",
    "left": "left_of",
    "front": "front_of",
    "same_color": "matching_color",
    "same_material": "identical_material",
    "same_shape": "congruent_shape",
}
_RELATIONS = {"left": "left of", "right": "right of", "front": "in front of", "behind": "behind"}
_SAID = ("size", "color", "material", "shape")
Words = tuple[str, ...]


class _Wordings:
    """What can truly be said of a scene's objects."""

    def __init__(self, things: Sequence[Thing]) -> None:
        self.things = things
        self.scores = {name: table > 0 for name, table in true_scores(things).items()}

    def descriptions(self, number: int) -> list[Words]:
        """List every true description of an object, shortest first."""
        words = [self.things[number][category] for category in _SAID]
        return [chosen for count in range(5) for chosen in combinations(words, count)]

    def fits(self, words: Words) -> np.ndarray:
        return np.all([np.ones(len(self.things), bool), *(self.scores[word] for word in words)], 0)

    def name(self, number: int, among: np.ndarray | bool = True) -> str | None:
        """Return the shortest wording that singles an object out among some, if there is one."""
        for words in self.descriptions(number):
            if (self.fits(words) & among).sum() == 1:
                has_noun = words and words[-1] in CATEGORIES["shape"]
                return " ".join(["the", *words] if has_noun else ["the", *words, "object"])
        return None

    def relation(self, rng: np.random.Generator, one: int, other: int) -> str:
        return str(rng.choice([name for name in _RELATIONS if self.scores[name][one, other]]))


def referring_expression(rng: np.random.Generator, things: Sequence[Thing]) -> tuple[str, int] | None:
    """Word a request for one object: alone, by one anchor, by two, or by a chain of two. Return its number too."""
    table, pattern = _Wordings(things), rng.integers(4) if len(things) > 2 else 0
    for _ in range(1000):
        target, first, second = np.resize(rng.permutation(len(things)), 3).tolist()
        further = (first, second) if pattern == 3 else (target, second)
        links = [(target, first), further][:pattern]
        among, said = np.ones((len(things),) * 2, bool), []
        for one, other in links:
            said.append(table.relation(rng, one, other))
            among[one] &= table.scores[said[-1]][:, other]
        names = [table.name(number, among[number]) for number in (target, *(other for _, other in links))]
        if None not in names:
            clauses = [f"{_RELATIONS[relation]} {name}" for relation, name in zip(said, names[1:], strict=True)]
            rest = (" and " if pattern == 2 else " that is ").join(clauses)
            return f"Pick {names[0]}{rest and ' that is '}{rest}.", target
    return None


def puzzle(rng: np.random.Generator, things: Sequence[Thing]) -> tuple[str, bool] | None:
    """Write the program of a puzzle: four ambiguous descriptions and three relations, with one solution or none."""
    table = _Wordings(things)
    solvable = rng.random() < 0.5
    count = len(things)

    def solutions(slots: list[Words], links: list[tuple[int, str, int]]) -> int:
        ways = np.array(list(product(*(np.flatnonzero(table.fits(words)) for words in slots))))
        return int(np.all([table.scores[name][ways[:, a], ways[:, b]] for a, name, b in links], 0).sum())

    for _ in range(1000 if count >= 4 else 0):
        chosen = rng.permutation(count)[:4].tolist()
        options = [[words for words in table.descriptions(n) if words and table.fits(words).sum() >= 2] for n in chosen]
        if not all(options):
            continue
        slots = [each[rng.integers(len(each))] for each in options]
        pairs = rng.permutation(list(combinations(range(4), 2)))[:3].tolist()
        links = [(a, table.relation(rng, chosen[a], chosen[b]), b) for a, b in pairs]
        if solutions(slots, links) != 1:
            continue
        if not solvable:
            links[0] = (links[0][0], str(rng.choice(list(_RELATIONS))), links[0][2])
            if solutions(slots, links):
                continue
        terms = [f"{word}({name})" for name, words in zip("abcd", slots, strict=True) for word in words]
        terms += [f"{name}({'abcd'[a]}, {'abcd'[b]})" for a, name, b in links]
        return "".join(f"exists(Object, lambda {name}: " for name in "abcd") + " and ".join(terms) + ")" * 4, solvable
    return None


def matrix(rng: np.random.Generator, things: Sequence[Thing]) -> tuple[str, bool] | None:
    """Write the program that asks for the ninth cell of a matrix, whose rows and columns each vary one category."""
    table, present = _Wordings(things), rng.random() < 0.5
    for _ in range(1000):
        row, column = (str(rng.choice(CATEGORIES[category])) for category in rng.permutation(list(CATEGORIES))[:2])
        if table.fits((row, column)).any() == present:
            return f"exists(Object, lambda x: {row}(x) and {column}(x))", present
    return None
