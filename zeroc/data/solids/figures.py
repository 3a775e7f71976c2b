"""Test scenes: one whole figure on a stage. No model trains on them."""

from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import Field

from zeroc.core.errors import UndrawableError
from zeroc.core.examples import Example
from zeroc.core.settings import Span
from zeroc.data.solids.bodies import SweptBody
from zeroc.data.solids.stage import Staged
from zeroc.data.strokes.doodles import Subject
from zeroc.data.strokes.shapes import extent_of, turned
from zeroc.domains.strokes.definitions import Figure
from zeroc.domains.strokes.tracing.skeleton import length_of

#: The cells across a figure.
_EXTENT = 40


def _room(figure: Figure) -> float:
    """Return the widest that a figure's bars can be, and still be told apart."""
    gaps = (np.abs(one.path[:, None] - other.path).min() for one, other in combinations(figure, 2))
    shortest = min(length_of(each.path) / (2 if each.kind == "Circle" else 1) for each in figure)
    return float(min(0.3 * shortest, 0.45 * min((gap for gap in gaps if gap > 0.02 * _EXTENT), default=np.inf)))


class SolidFigures(Staged):
    """One of the figures that ``doodles`` has, or of any concepts over the words for strokes."""

    generator: Literal["solids"] = "solids"
    concepts: tuple[str, ...] = Field(default=("Eshape", "Fshape", "Ashape"), min_length=1)
    library: tuple[str, ...] = ()
    #: The width of a bar over the figure's extent, if there is room for that; and its depth over its width.
    thickness: Span = (0.03, 0.13)
    depth: Span = (0.7, 1.3)

    def draw(self, rng: np.random.Generator) -> Example:
        return self.show(self.concepts[rng.integers(len(self.concepts))], rng)

    def show(self, label: str, rng: np.random.Generator) -> Example:
        """Stage a given figure or concept."""
        return self.staged(Subject.of(label, self.library, rng), rng)

    def staged(self, subject: Subject, rng: np.random.Generator) -> Example:
        """Give strokes a section and stage them. What must not be turned is seen from its foot."""
        if subject.sized:
            raise UndrawableError(subject.name, "it has a size in pixels, which a camera does not keep; state a ratio")
        figure = turned(subject.figure, _EXTENT / extent_of(subject.figure))
        width = min(_EXTENT * rng.uniform(*self.thickness), _room(figure))
        is_round = rng.random() < self.round
        body = SweptBody(figure, width, width * (1 if is_round else rng.uniform(*self.depth)), is_round, 0)
        stage = self.model_copy(update={"azimuth": (-4, 4), "roll": (-2, 2)}) if subject.upright else self
        example = stage.shoot(rng, [body])
        mask = np.any([part.mask for part in example.parts[: len(figure)]], 0)
        return replace(example, concept=subject.name, mask=mask, names=subject.names)
