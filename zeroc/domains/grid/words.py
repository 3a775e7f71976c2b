"""The words for grids: those for lines, two outlines that a model may learn as primitives, and those for objects."""

from functools import partial

from zeroc.core.predicate import CHANGES, Predicate, Vocabulary, by_key
from zeroc.domains.boxes import words as boxes
from zeroc.domains.lines import words as lines

WORDS = (*lines.WORDS, Predicate("Rect", proposes=True, wordings=("rectangle",)), Predicate("Eshape", proposes=True))

#: ARC's colours, by their numbers.
COLOURS = ("black", "blue", "red", "green", "yellow", "gray", "magenta", "orange", "azure", "maroon")
_rigid = partial(Predicate, survives=CHANGES - {"stretch"})

#: The words that a formula decides.
COMPUTED = (
    *(Predicate(name, proposes=True, on_demand=True) for name in ("object", "cluster", "hole")),
    *map(boxes.colour, COLOURS),
    _rigid("pixel"),
    Predicate("solid", wordings=("filled",)),
    _rigid("square"),
    Predicate("hollow"),
    _rigid("symmetric", wordings=("symmetrical",)),
    Predicate("on_border", wordings=("on the border", "on the edge")),
    _rigid("largest", wordings=("biggest",)),
    _rigid("smallest"),
    boxes.TOUCHES,
    _rigid("same_shape", 2, symmetric=True),
    _rigid("congruent", 2, symmetric=True, wordings=("congruent to", "congruent with")),
    _rigid("same_size", 2, symmetric=True),
    boxes.LARGER,
    *(Predicate(f"same_{line}", 2, symmetric=True, survives=CHANGES - {"turn"}) for line in ("row", "col")),
    boxes.COLLINEAR,
)
COMPUTED_MODELS = (Vocabulary("exact", by_key([*lines.WORDS, *COMPUTED])),)
