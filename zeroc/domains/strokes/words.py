"""The words for strokes at any angle."""

from dataclasses import replace
from functools import partial

from zeroc.core.predicate import CHANGES, PROJECTION, Predicate, Swapped, by_key
from zeroc.domains.boxes import words as boxes
from zeroc.domains.lines import words as lines

_OPEN, _ANY = ("Line", "Arc"), ("Line", "Arc", "Circle")
_UPRIGHT, _RIGID = CHANGES - {"turn"}, CHANGES - {"stretch"}
_direction = partial(Predicate, on=("Line",), survives=_UPRIGHT)
_corner = partial(Predicate, arity=2, symmetric=True, on=_OPEN, joint=True, survives=_RIGID)
_offset = partial(Predicate, arity=2, one_way=True, survives=_UPRIGHT)

#: How the words for lines widen to curves.
_WIDER: dict[str, dict[str, object]] = {
    "meets": {"on": _OPEN},
    "ends_on": {"on": _ANY, "one_way": False},
    "spans": {"on": _ANY},
    "crosses": {"on": _ANY},
    "same_length": {"on": _ANY},
}

WORDS = (
    by_key(lines.WORDS)["line"],
    Predicate("Arc", proposes=True, secondary=True, wordings=("curve",)),
    Predicate("Circle", proposes=True, secondary=True, wordings=("ellipse", "oval")),
    *(
        replace(word, **_WIDER.get(word.name, {}))  # type: ignore[arg-type]
        for word in lines.WORDS
        if word.name not in ("Line", "same_color")
    ),
    _direction("slanted", wordings=("diagonal", "slanting")),
    *(_direction(name) for name in ("rising", "falling")),
    *(_direction(f"opens_{way}", on=("Arc",)) for way in ("up", "down", "left", "right")),
    Predicate("loose", on=_OPEN, survives=CHANGES | {PROJECTION}),
    _corner("acute"),
    _corner("obtuse"),
    boxes.TOUCHES,
    Predicate("centred_on", 2, on=_ANY, wordings=("centered on", "centred on")),
    Predicate("from_centre", 2, on=_ANY, wordings=("from the centre of", "from the center of")),
    _offset("higher", wordings=("higher than", Swapped("lower than"))),
    _offset("further_left", wordings=("further left than", Swapped("further right than"))),
)
_patch = partial(Predicate, proposes=True, on_demand=True, secondary=True)
_of_areas = partial(Predicate, on=("region", "outline"))
#: The words that a formula decides.
COMPUTED = (
    *map(boxes.colour, boxes.COLOURS),
    boxes.SAME_COLOR,
    boxes.COLLINEAR,
    _patch("region"),
    _patch("outline"),
    _of_areas("filled", wordings=("painted", "shaded")),
    _of_areas("convex"),
    _of_areas("balanced"),
    _of_areas("right_angled", survives=_RIGID),
    _of_areas("poised", survives=_UPRIGHT),
    _patch("text", wordings=("label",)),
    _patch("arrowhead"),
    _patch("shaft"),
    Predicate("dashed", wordings=("dotted",)),
    Predicate("leads_to", 2, one_way=True, wordings=("leading to",)),
    Predicate("points_at", 2, wordings=("point at", "pointing at", "point to", "points to", "pointing to")),
    Predicate("starts_at", 2, wordings=("start at", "starting at")),
)

#: What model folders and recipes call this domain.
KINDS = ("linework",)
