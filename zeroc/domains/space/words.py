"""The words for shapes in space: those for strokes, said of bars; and ``Plate``, for which its plane counts."""

from dataclasses import replace

from zeroc.core.predicate import CHANGES, Predicate
from zeroc.domains.strokes import words as strokes

#: The words for strokes that plates have too.
_OF_PLATES = (
    *("horizontal", "vertical", "slanted", "parallel", "faces", "perpendicular", "same_length"),
    *("meets", "perp_edge", "acute", "obtuse", "ends_on", "perp_mid", "spans", "crosses"),
)

WORDS = (
    *(word for word in strokes.WORDS if word.proposes),
    Predicate("Plate", proposes=True, secondary=True, wordings=("panel", "slab", "board")),
    Predicate("grounded", survives=CHANGES - {"turn"}, wordings=("on the ground", "on the floor")),
    *(
        replace(word, on=(*word.on, "Plate")) if word.name in _OF_PLATES else word
        for word in strokes.WORDS
        if not word.proposes
    ),
)
