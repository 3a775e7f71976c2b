"""The words for lines."""

from functools import partial

from zeroc.core.predicate import CHANGES, PROJECTION, Predicate, Swapped
from zeroc.domains.boxes import words as boxes

_of_lines = partial(Predicate, on=("Line",))
_in_any_view = partial(_of_lines, survives=CHANGES | {PROJECTION})

WORDS = (
    Predicate("Line", proposes=True),
    _of_lines("horizontal", survives=CHANGES - {"turn"}),
    _of_lines("vertical", survives=CHANGES - {"turn"} | {PROJECTION}),
    _in_any_view("parallel", 2, symmetric=True, wordings=("parallel to",)),
    _of_lines("faces", 2, symmetric=True, wordings=("face", "facing")),
    _of_lines("perp_edge", 2, symmetric=True, joint=True),
    _in_any_view("ends_on", 2, joint=True, one_way=True, wordings=("end on", "ending on")),
    _of_lines("perp_mid", 2, symmetric=True, joint=True),
    _of_lines("crosses", 2, symmetric=True, joint=True, wordings=("cross", "crossing", Swapped("crossed by"))),
    *boxes.WORDS,
    _in_any_view("meets", 2, symmetric=True, joint=True, wordings=("meet", "meeting")),
    _in_any_view("spans", 2, joint=True, wordings=("span", "spanning"), ends_by=("ends_on", "meets")),
    _of_lines("perpendicular", 2, symmetric=True, wordings=("perpendicular to",)),
    _of_lines(
        "same_length", 2, symmetric=True, survives=CHANGES - {"stretch"}, wordings=("as long as", "the same length as")
    ),
)
