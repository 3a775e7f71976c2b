"""ReaSCAN's commands: what they mean in a world, and which split each belongs to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from zeroc.domains.clevr.world import Thing
from zeroc.domains.reascan.words import CATEGORIES

SPLITS = ("A1", "A2", "A3", "B1", "B2", "C1", "C2")
Scores = Mapping[str, np.ndarray]
_CLAUSES = {
    "same_row": "in the same row as",
    "same_col": "in the same column as",
    "same_color": "in the same color as",
    "same_shape": "in the same shape as",
    "same_size": "in the same size as",
    "inside": "inside of",
}
_VERBS = ("walk to", "push", "pull")
_ADVERBS = ("", " while zigzagging", " while spinning", " cautiously", " hesitantly")


def world_scores(things: Sequence[Thing]) -> dict[str, np.ndarray]:
    """Return every word's table of 0 and 1. A box's row and column are those of its top left cell."""
    row, column, size, colour, shape = (
        np.array([thing[name] for thing in things]) for name in ("row", "column", "size", "color", "shape")
    )
    scores = {word: colour == word for word in CATEGORIES["color"]}
    scores |= {word: shape == word for word in CATEGORIES["shape"]}
    pairs = {
        f"same_{name}": own[:, None] == own
        for name, own in (("row", row), ("col", column), ("size", size), ("color", colour), ("shape", shape))
    }
    offset = np.stack([row[:, None] - row, column[:, None] - column])
    pairs |= {"inside": ((offset >= 0) & (offset < size)).all(0) & scores["box"], "smaller": size[:, None] < size}
    scores |= {name: table & ~np.eye(len(things), dtype=bool) for name, table in pairs.items()}
    return {name: table.astype(np.float32) for name, table in scores.items()}


@dataclass(frozen=True)
class Phrase:
    """Such as "small red circle that is inside of a box". A word that is not said is empty."""

    size: str
    colour: str
    shape: str
    clauses: tuple[tuple[str, "Phrase"], ...] = ()

    def __str__(self) -> str:
        clauses = " and ".join(f"{_CLAUSES[relation]} a {other}" for relation, other in self.clauses)
        words = (self.size, self.colour, self.shape or "object", clauses and f"that is {clauses}")
        return " ".join(filter(None, words))

    def phrases(self) -> Iterator["Phrase"]:
        """Yield this phrase and every one within it."""
        yield self
        for _, other in self.clauses:
            yield from other.phrases()

    def fits(self, scores: Scores) -> np.ndarray:
        """Mark the objects that it describes. A small circle is smaller than some other circle."""
        fit: np.ndarray = np.ones(len(scores["box"]), np.float32)
        for word in filter(None, (self.colour, self.shape)):
            fit = fit * scores[word]
        if self.size:
            fit = fit * ((scores["smaller"] if self.size == "small" else scores["smaller"].T) @ fit)
        for relation, other in self.clauses:
            fit = fit * (scores[relation] @ other.fits(scores))
        return fit > 0

    def needs_each_clause(self, scores: Scores) -> bool:
        """Tell whether it would fit more objects without any one of its clauses."""
        shorter = (replace(self, clauses=self.clauses[:n] + self.clauses[n + 1 :]) for n in range(len(self.clauses)))
        return all(each.fits(scores).sum() > self.fits(scores).sum() for each in shorter)

    def command(self, rng: np.random.Generator) -> str:
        """Add a verb, and perhaps an adverb."""
        return f"{_VERBS[rng.integers(len(_VERBS))]} the {self}{_ADVERBS[rng.integers(len(_ADVERBS))]}"


def is_red_square(thing: Thing) -> bool:
    """Tell whether an object is of the kind that split A2 holds out as a target."""
    return (thing["color"], thing["shape"]) == ("red", "square")


def splits_of(phrase: Phrase, target: Thing) -> set[str]:
    """Name the test splits that hold such a command. Training may use those that are in none."""
    said = {(each.size, each.colour, each.shape) for each in phrase.phrases()}
    relations = [relation for relation, _ in phrase.clauses]
    held = {
        "A1": any(words[1:] == ("yellow", "square") for words in said),
        "A2": any(words[1:] == ("red", "square") for words in said) or is_red_square(target),
        "A3": any(words[::2] == ("small", "cylinder") for words in said),
        "B1": {("small", "red", "circle"), ("big", "blue", "square")} <= said,
        "B2": {"same_size", "inside"} <= set(relations),
        "C1": len(relations) > 2,
        "C2": any(other.clauses for _, other in phrase.clauses),
    }
    return {name for name, holds in held.items() if holds}


def describe(
    rng: np.random.Generator, things: Sequence[Thing], scores: Scores, number: int, clauses: int, split: str = ""
) -> Phrase:
    """Say something true of an object, with up to ``clauses`` clauses. ``split`` only makes that split likelier."""
    thing, nested = things[number], split == "C2"
    detail = 0.95 if split == "B1" else 0.7 - 0.13 * clauses
    colour = thing["color"] if rng.random() < detail else ""
    phrase = Phrase("", colour, thing["shape"] if rng.random() < detail or thing["shape"] == "box" else "")
    sized = replace(phrase, size=("small", "big")[rng.integers(2)])
    if rng.random() < detail + 0.2 and sized.fits(scores)[number]:
        phrase = sized
    names = list(_CLAUSES)[:2] if nested else ["same_size", "inside"] if split == "B2" else list(_CLAUSES)
    # As in ReaSCAN, a box is only ever what something is inside of, and a phrase never says a thing twice.
    anchors = {name: np.flatnonzero(scores[name][number] * ((name == "inside") == scores["box"])) for name in names}
    told = {"same_color": phrase.colour, "same_shape": phrase.shape, "same_size": phrase.size}
    usable = [name for name in names if len(anchors[name]) and not told.get(name)]
    found = []
    for name in map(str, rng.permutation(usable)[: min(clauses, 1) if nested else clauses]):
        anchor = anchors[name][rng.integers(len(anchors[name]))]
        other = describe(rng, things, scores, anchor, clauses - 1 if nested else 0, split)
        unsaid = {"same_color": {"colour": ""}, "same_shape": {"shape": ""}, "same_size": {"size": ""}}.get(name, {})
        found.append((name, replace(other, **unsaid)))  # type: ignore[arg-type]
    return replace(phrase, clauses=tuple(found))
