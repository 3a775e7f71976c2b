"""Lessons on drawings."""

import numpy as np

from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.media import Image
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.inking.ink import ink_of
from zeroc.domains.strokes.inking.windows import pieces_with
from zeroc.training.labellers import GuessLabeller

#: A mark of fewer pixels is dust.
_LEAST_MARK = 4


class LineworkLabeller(GuessLabeller):
    """A generated drawing that says what its pitch is counts as one figure."""

    serves = Linework
    domain: Linework

    def field(self, example: Example) -> Field:
        if "pitch" not in example.notes:
            return super().field(example)
        ink = ink_of(example.image)
        figure = pieces_with(ink > 0.5, ink > 0.5, _LEAST_MARK)
        image, white = Image("", example.image), (255, 255, 255)
        return self.domain.field_of(image, ink, figure.astype(np.int32), white, example.notes["pitch"])
