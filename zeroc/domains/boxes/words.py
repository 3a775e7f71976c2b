"""The words for boxes, which apply to parts of any kind."""

from zeroc.core.predicate import CHANGES, Predicate

_UPRIGHT = CHANGES - {"turn"}
_LEFT = ("to the left of", "on the left side of", "on the left of")
_RIGHT = ("right of", "to the right of", "on the right side of", "on the right of")
_ENCLOSES = ("enclose", "enclosing", "contain", "contains", "containing", "around")

WORDS = (
    Predicate("inside", 2, converse="encloses", one_way=True, wordings=("inside of", "in", "within")),
    Predicate("encloses", 2, converse="inside", one_way=True, wordings=_ENCLOSES, swapped=("enclosed by",)),
    Predicate("non_overlap", 2, symmetric=True, incidental=True, wordings=("clear of", "apart from")),
    Predicate("left_of", 2, one_way=True, survives=_UPRIGHT, wordings=_LEFT, swapped=_RIGHT),
    Predicate("above", 2, one_way=True, survives=_UPRIGHT, swapped=("below", "under", "beneath")),
    Predicate("same_color", 2, symmetric=True, survives=CHANGES - {"recolouring"}, category="color"),
    Predicate(
        "longer",
        2,
        one_way=True,
        incidental=True,
        survives=CHANGES - {"stretch"},
        wordings=("longer than",),
        swapped=("shorter than",),
    ),
)
