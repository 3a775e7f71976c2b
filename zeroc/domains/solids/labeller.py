"""Lessons on pictures of solids."""

import numpy as np

from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.media import Image
from zeroc.domains.solids.domain import Solids
from zeroc.domains.solids.figures import BAR, figures_of_paint
from zeroc.domains.solids.windows import StagedPicture
from zeroc.domains.solids.words import WORDS
from zeroc.domains.strokes.tracing.traces import resampled
from zeroc.training.labellers import GuessLabeller

#: The pixels to a cell in a closer look, where the bars are of a usual width.
_TO_A_CELL = 2.0


class SolidLabeller(GuessLabeller):
    """A staged example says what its paints, its scale and its centre lines are."""

    serves = Solids
    domain: Solids

    def field(self, example: Example) -> Field:
        """Knowing the paints spares the search for the figures."""
        if "paints" not in example.notes:
            return super().field(example)
        render = StagedPicture.of(example)
        zoom = float(np.clip(_TO_A_CELL, BAR[0] / render.width, BAR[1] / render.width)) / render.scale
        figures = []
        for paint in np.unique(render.paints)[1:]:
            figures += figures_of_paint(self.domain.finder, render.picture, render.paints == paint, zoom)
        return self.domain.field_of(Image("", example.image), render.paints.shape, figures, (0, 0, 0))

    def true_cells(self, field: Field, example: Example) -> tuple[np.ndarray, np.ndarray]:
        """A part has the cells near its centre line, hidden or not, in the one figure that has most of them."""
        cells, notes = field.cells, example.notes
        if "lines" not in notes or not len(cells):
            return super().true_cells(field, example)
        points = cells.position @ [1j, 1]
        lines = [resampled(np.array(line) @ [1, 1j], 120) for line in notes["lines"]]
        gaps = np.array([np.abs(points[:, None] - line).min(1) for line in lines])
        under = gaps < 1.2 * cells.pitch + 0.15 * notes["width"] * abs(complex(*notes["scale"]))
        for own in under:
            own &= cells.region == np.bincount(cells.region, own).argmax()
        least = np.where(under, gaps, np.inf).min(0)
        named = np.isin([part.primitive for part in example.parts], [word.name for word in WORDS])
        under &= named[:, None]
        return under, under & (gaps < least + 0.3 * cells.pitch)
