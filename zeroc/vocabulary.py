"""What a predicate declares about itself, and the declarations of the standard words."""

from collections.abc import Callable
from dataclasses import dataclass
from unicodedata import normalize


def key(name: str) -> str:
    """Return the form in which names are compared: case and the spelling of accents are ignored, and - is _."""
    return normalize("NFKC", name).strip().casefold().replace("-", "_")


@dataclass(frozen=True)
class Predicate:
    """A word that a model scores on one part or on an ordered pair of parts."""

    name: str
    arity: int = 1
    symmetric: bool = False
    #: Whether chains look for parts of this kind (Line), or it only scores parts (vertical).
    proposes: bool = False
    #: The primitive that its arguments must be. None allows any part, composites included.
    on: str | None = None
    #: Whether it needs parts of one object. Detection then never scores it across objects.
    joint: bool = False
    #: What scores it: "base", ``WORD_HEAD`` or ``TAUGHT_HEAD``.
    head: str = "base"


@dataclass(frozen=True)
class Vocabulary:
    """The predicates of one model, by ``key``."""

    model: str
    predicates: dict[str, Predicate]
    #: Names the other models that know a word, for the error when this one does not.
    elsewhere: Callable[[str], list[str]] = lambda word: []


STANDARD = {
    key(predicate.name): predicate
    for predicate in (
        Predicate("Line", proposes=True),
        Predicate("horizontal", on="Line"),
        Predicate("vertical", on="Line"),
        Predicate("parallel", 2, symmetric=True, on="Line"),
        Predicate("faces", 2, symmetric=True, on="Line"),
        Predicate("perp_edge", 2, symmetric=True, on="Line", joint=True),
        Predicate("ends_on", 2, on="Line", joint=True),
        Predicate("perp_mid", 2, symmetric=True, on="Line", joint=True),
        Predicate("crosses", 2, symmetric=True, on="Line", joint=True),
        Predicate("inside", 2),
        Predicate("encloses", 2),
        Predicate("non_overlap", 2, symmetric=True),
        Predicate("left_of", 2),
        Predicate("above", 2),
        Predicate("same_color", 2, symmetric=True),
        Predicate("longer", 2),
    )
}

#: Standard relations that cannot hold in both directions at once.
ONE_WAY = frozenset({"inside", "encloses", "left_of", "above", "longer", "ends_on"})

#: The answers to "what colour?" and its like. Models for pictures of objects know these words.
CATEGORIES = {
    "color": ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    "shape": ("cube", "sphere", "cylinder"),
    "material": ("rubber", "metal"),
    "size": ("small", "large"),
}
#: The head that scores a predicate from its word vector.
WORD_HEAD = "words"
#: The head of a word that ``zeroc learn`` added. Each such word has networks of its own.
TAUGHT_HEAD = "taught"
TABLETOP = {
    predicate.name: predicate
    for predicate in (
        Predicate("object", proposes=True),
        *(Predicate(word, head=WORD_HEAD) for words in CATEGORIES.values() for word in words),
        *(Predicate(word, 2, head=WORD_HEAD) for word in ("left", "right", "front", "behind")),
        *(Predicate(f"same_{category}", 2, symmetric=True, head=WORD_HEAD) for category in CATEGORIES),
    )
}

#: ReaSCAN's words. It has no "small" or "big": they are comparisons, made with ``smaller``.
GRID_WORLD_CATEGORIES = {"color": ("red", "blue", "green", "yellow"), "shape": ("circle", "square", "cylinder", "box")}
GRID_WORLD = {
    predicate.name: predicate
    for predicate in (
        Predicate("object", proposes=True),
        *(Predicate(word, head=WORD_HEAD) for words in GRID_WORLD_CATEGORIES.values() for word in words),
        *(Predicate(f"same_{what}", 2, True, head=WORD_HEAD) for what in ("row", "col", "color", "shape", "size")),
        *(Predicate(word, 2, head=WORD_HEAD) for word in ("inside", "smaller")),
    )
}


def words_of(category: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return the words of a category that a model knows."""
    every = dict.fromkeys(CATEGORIES[category] + GRID_WORLD_CATEGORIES.get(category, ()))
    return tuple(word for word in every if word in vocabulary.predicates)
