"""ReaSCAN's words. It has no "small" or "big": they are comparisons, made with ``smaller``."""

from zeroc.core.predicate import CHANGES, Predicate, Swapped

CATEGORIES = {"color": ("red", "blue", "green", "yellow"), "shape": ("circle", "square", "cylinder", "box")}

WORDS = (
    Predicate("object", proposes=True),
    *(Predicate(word, category=category) for category, words in CATEGORIES.items() for word in words),
    *(Predicate(f"same_{line}", 2, symmetric=True, survives=CHANGES - {"turn"}) for line in ("row", "col")),
    *(Predicate(f"same_{category}", 2, symmetric=True, category=category) for category in (*CATEGORIES, "size")),
    Predicate("inside", 2, wordings=("inside of", "in", "within")),
    Predicate("smaller", 2, wordings=("smaller than", Swapped("bigger than"))),
)

#: What model folders and recipes call this domain.
KINDS = ("tileworld.placed",)
