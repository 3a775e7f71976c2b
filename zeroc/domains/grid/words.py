"""The words for grids: those for lines, and two outlines that a model may learn as primitives."""

from zeroc.core.predicate import Predicate
from zeroc.domains.lines import words as lines

WORDS = (*lines.WORDS, Predicate("Rect", proposes=True, wordings=("rectangle",)), Predicate("Eshape", proposes=True))
COMPUTED_MODELS = {"exact": lines.WORDS}
