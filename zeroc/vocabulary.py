"""What a predicate declares about itself, and the declarations of the standard words."""

from collections.abc import Callable
from dataclasses import dataclass


def key(name: str) -> str:
    """Return the form in which names are compared: case is ignored, and - equals _."""
    return name.strip().casefold().replace("-", "_")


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
    #: The group of networks that scores it. A word in a new head leaves the others as they were.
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
TABLETOP = {
    predicate.name: predicate
    for predicate in (
        Predicate("object", proposes=True),
        *(Predicate(word, head=WORD_HEAD) for words in CATEGORIES.values() for word in words),
        *(Predicate(word, 2, head=WORD_HEAD) for word in ("left", "right", "front", "behind")),
        *(Predicate(f"same_{category}", 2, symmetric=True, head=WORD_HEAD) for category in CATEGORIES),
    )
}
