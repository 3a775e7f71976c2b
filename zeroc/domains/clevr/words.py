"""CLEVR's words."""

from zeroc.core.predicate import CHANGES, Nickname, Predicate, by_key

#: The answers to "what colour?" and its like.
CATEGORIES = {
    "color": ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    "shape": ("cube", "sphere", "cylinder"),
    "material": ("rubber", "metal"),
    "size": ("small", "large"),
}
_WORDINGS = {
    "large": ("big",),
    "small": ("tiny",),
    "metal": ("metallic", "shiny"),
    "rubber": ("matte",),
    "gray": ("grey",),
    "cube": ("block",),
    "sphere": ("ball",),
    "left": ("left of", "to the left of", "on the left side of", "on the left of", "left to", "to the left side of"),
    "right": (
        "right of",
        "to the right of",
        "on the right side of",
        "on the right of",
        "right to",
        "to the right side of",
    ),
    "front": ("in front of", "infront of", "front of", "in the front of", "ahead of"),
    "behind": ("in back of", "in the back of", "at the back of", "behind of"),
}
_NICKNAMES = {
    "large": "giant",
    "small": "little|mini|miniature",
    "metal": "reflective|glossy|shining|polished|mirrored|shiney|shinny|shine|chrome|steel|gold|golden|bronze|copper",
    "rubber": "dull|mat|matt|matted|matter|plastic|rubbery|opaque|nonshiny|nonmetallic|nonmetal|nonreflective",
    "gray": "silver|silvery|steel|chrome",
    "red": "maroon|crimson",
    "blue": "dark blue|navy|navy blue|royal blue",
    "green": "dark green",
    "brown": "tan|beige|gold|golden|bronze|copper",
    "purple": "violet|lavender",
    "cyan": "teal|aqua|turquoise|aquamarine|light blue|sky blue|baby blue|blue green",
    "yellow": "gold|golden",
    "cube": "square|box|cubic|cubical|cubed|cuboid",
    "sphere": "round|circle|circular|spherical|orb|globe",
    "cylinder": "cylindrical|tube",
}
_CONVERSES = {"left": "right", "right": "left", "front": "behind", "behind": "front"}


def _attribute(name: str, category: str) -> Predicate:
    nicknames = map(Nickname, _NICKNAMES[name].split("|"))
    return Predicate(name, category=category, wordings=(*_WORDINGS.get(name, ()), *nicknames))


WORDS = (
    Predicate("object", proposes=True),
    *(_attribute(word, category) for category, words in CATEGORIES.items() for word in words),
    *(
        Predicate(word, 2, converse=other, survives=CHANGES - {"turn"}, wordings=_WORDINGS.get(word, ()))
        for word, other in _CONVERSES.items()
    ),
    *(Predicate(f"same_{category}", 2, symmetric=True, category=category) for category in CATEGORIES),
)
TABLETOP = by_key(WORDS)

#: What model folders and recipes call this domain.
KINDS = ("tabletop.outlined",)
