"""CLEVR's words."""

from zeroc.core.predicate import CHANGES, Predicate, by_key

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
    "left": ("left of", "to the left of", "on the left side of", "on the left of"),
    "right": ("right of", "to the right of", "on the right side of", "on the right of"),
    "front": ("in front of",),
}
_CONVERSES = {"left": "right", "right": "left", "front": "behind", "behind": "front"}

WORDS = (
    Predicate("object", proposes=True),
    *(
        Predicate(word, category=category, wordings=_WORDINGS.get(word, ()))
        for category, words in CATEGORIES.items()
        for word in words
    ),
    *(
        Predicate(word, 2, converse=other, survives=CHANGES - {"turn"}, wordings=_WORDINGS.get(word, ()))
        for word, other in _CONVERSES.items()
    ),
    *(Predicate(f"same_{category}", 2, symmetric=True, category=category) for category in CATEGORIES),
)
TABLETOP = by_key(WORDS)
