"""The words for grids: those for lines, two outlines that a model may learn as primitives, and those for objects."""

from functools import partial

from zeroc.core.predicate import CHANGES, Predicate
from zeroc.domains.lines import words as lines

WORDS = (*lines.WORDS, Predicate("Rect", proposes=True, wordings=("rectangle",)), Predicate("Eshape", proposes=True))

#: ARC's colours, by their numbers.
COLOURS = ("black", "blue", "red", "green", "yellow", "gray", "magenta", "orange", "azure", "maroon")
_word = partial(Predicate, yields=True)
_rigid = partial(_word, survives=CHANGES - {"stretch"})
_colour = partial(_word, category="color", survives=CHANGES - {"recolouring"})
_LARGER = ("larger than", "bigger than")

#: The words that a formula decides.
COMPUTED = (
    *(_word(name, proposes=True) for name in ("object", "cluster", "hole")),
    *(_colour(name, wordings=("grey",) * (name == "gray")) for name in COLOURS),
    _rigid("pixel", implies=("solid", "square", "symmetric")),
    _word("solid", implies=("symmetric",), wordings=("filled",)),
    _rigid("square"),
    _word("hollow"),
    _rigid("symmetric", wordings=("symmetrical",)),
    _word("on_border", incidental=True, wordings=("on the border", "on the edge")),
    _rigid("largest", incidental=True, wordings=("biggest",)),
    _rigid("smallest", incidental=True),
    _word("touches", 2, symmetric=True, wordings=("touch", "touching"), swapped=("touched by",)),
    _rigid("same_shape", 2, symmetric=True, implies=("congruent", "same_size")),
    _rigid("congruent", 2, symmetric=True, implies=("same_size",), wordings=("congruent to", "congruent with")),
    _rigid("same_size", 2, symmetric=True),
    _rigid("larger", 2, one_way=True, incidental=True, wordings=_LARGER, swapped=("smaller than",)),
    *(_word(f"same_{line}", 2, symmetric=True, survives=CHANGES - {"turn"}) for line in ("row", "col")),
)
COMPUTED_MODELS = {"exact": (*lines.WORDS, *COMPUTED)}
