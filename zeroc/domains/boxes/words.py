"""The words for boxes, which apply to parts of any kind."""

from dataclasses import replace
from functools import partial

from zeroc.core.predicate import CHANGES, Predicate, Swapped

_LEFT = ("to the left of", "on the left side of", "on the left of")
_RIGHT = ("right of", "to the right of", "on the right side of", "on the right of")
_BELOW = ("below", "under", "beneath", "underneath")
_ENCLOSES = ("enclose", "enclosing", "contain", "contains", "containing", "around", Swapped("enclosed by"))
_ON = ("on top of", "on the top of", "atop", "upon", "rest on", "rests on", "resting on")
_order = partial(Predicate, arity=2, one_way=True)

SAME_COLOR = Predicate("same_color", 2, symmetric=True, survives=CHANGES - {"recolouring"}, category="color")
_UPRIGHT = CHANGES - {"turn"}
_SHARED = (
    _order("inside", converse="encloses", wordings=("inside of", "in", "within")),
    _order("encloses", converse="inside", wordings=_ENCLOSES),
    Predicate("non_overlap", 2, symmetric=True, wordings=("clear of", "apart from")),
    _order("left_of", converse="right_of", survives=_UPRIGHT, wordings=(*_LEFT, *map(Swapped, _RIGHT))),
)
_ABOVE = _order("above", converse="below", survives=_UPRIGHT, wordings=tuple(map(Swapped, _BELOW)))
_LONGER = _order("longer", survives=CHANGES - {"stretch"}, wordings=("longer than", Swapped("shorter than")))

#: For the parts of grids and drawings.
WORDS = (*_SHARED, _ABOVE, SAME_COLOR, _LONGER)
#: For the things of a picture. There ``above`` and ``left_of`` go by centres, and "over" cannot mean "across".
OF_THINGS = (
    *_SHARED,
    replace(_ABOVE, wordings=(*_ABOVE.wordings, "over")),
    _LONGER,
    _order("on", survives=_UPRIGHT, wordings=_ON),
    Predicate("next_to", 2, symmetric=True, survives=_UPRIGHT, wordings=("alongside",)),
)

#: Words that several domains declare alike, and that each decides in its own way.
TOUCHES = Predicate("touches", 2, symmetric=True, wordings=("touch", "touching", Swapped("touched by")))
COLLINEAR = Predicate("collinear", 2, symmetric=True, on=("Line",), wordings=("collinear with", "in line with"))
LARGER = _order(
    "larger",
    survives=CHANGES - {"stretch"},
    wordings=("larger than", "bigger than", Swapped("smaller than")),
)

#: The colours that a picture's pixels are given.
COLOURS = ("black", "white", "gray", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")


def colour(name: str) -> Predicate:
    """Declare a colour that a formula decides."""
    wordings = ("grey",) if name == "gray" else ()
    return Predicate(name, category="color", survives=CHANGES - {"recolouring"}, wordings=wordings)
