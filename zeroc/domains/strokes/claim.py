"""Which inputs choose ``sketch``: ink on paper, flat shapes, and files of lines."""

from zeroc.core.claims import Claim, Strength
from zeroc.core.media import PICTURES, Image

_LEAST_SIDE = 16


def _strength(image: Image) -> Strength:
    from zeroc.domains.strokes.inking.looks import Looks

    if image.is_vector:
        return Strength.SURE
    if image.array.ndim != 3 or max(image.array.shape[:2]) < _LEAST_SIDE:
        return Strength.NONE
    return Strength.LIKELY if Looks.of(image.array).is_drawn else Strength.NONE


CLAIM = Claim("sketch", "ink on paper", PICTURES, _strength)
