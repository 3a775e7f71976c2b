"""The words for strokes at any angle."""

from dataclasses import replace
from functools import partial

from zeroc.core.predicate import CHANGES, Predicate, by_key
from zeroc.domains.lines import words as lines

_OPEN, _ANY = ("Line", "Arc"), ("Line", "Arc", "Circle")
_UPRIGHT, _RIGID = CHANGES - {"turn"}, CHANGES - {"stretch"}
_word = partial(Predicate, yields=True)
_direction = partial(_word, on=("Line",), survives=_UPRIGHT)
_corner = partial(_word, arity=2, symmetric=True, on=_OPEN, joint=True, survives=_RIGID, implies=("meets", "touches"))
_offset = partial(_word, arity=2, one_way=True, survives=_UPRIGHT, incidental=True)

#: How the words for lines widen to curves.
_WIDER: dict[str, dict[str, object]] = {
    "perp_edge": {"implies": ("meets", "perpendicular", "touches")},
    "meets": {"on": _OPEN, "implies": ("touches",)},
    "ends_on": {"on": _ANY, "one_way": False, "implies": ("touches",)},
    "spans": {"on": _ANY, "one_way": False, "implies": ("touches",)},
    "crosses": {"on": _ANY, "implies": ("touches",)},
    "faces": {"implies": ("parallel",)},
    "same_length": {"on": _ANY},
    "longer": {"yields": True},
}

WORDS = (
    by_key(lines.WORDS)["line"],
    _word("Arc", proposes=True, proposed=True, wordings=("curve",)),
    _word("Circle", proposes=True, proposed=True, wordings=("ellipse", "oval")),
    *(
        replace(word, **_WIDER.get(word.name, {}))  # type: ignore[arg-type]
        for word in lines.WORDS
        if word.name not in ("Line", "same_color")
    ),
    _direction("slanted", wordings=("diagonal", "slanting")),
    *(_direction(name, implies=("slanted",)) for name in ("rising", "falling")),
    *(_direction(f"opens_{way}", on=("Arc",)) for way in ("up", "down", "left", "right")),
    _word("loose", on=_OPEN),
    _corner("acute"),
    _corner("obtuse"),
    _word("touches", 2, symmetric=True, wordings=("touch", "touching"), swapped=("touched by",)),
    _word("centred_on", 2, on=_ANY, survives=CHANGES, wordings=("centered on", "centred on")),
    _word("from_centre", 2, on=_ANY, wordings=("from the centre of", "from the center of")),
    _offset("higher", wordings=("higher than",), swapped=("lower than",)),
    _offset("further_left", wordings=("further left than",), swapped=("further right than",)),
)

#: What model folders and recipes call this domain.
KINDS = ("linework",)
