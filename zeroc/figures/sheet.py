"""A contact sheet: a row for each mined concept, with some of its uses."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from zeroc.acquisition.miner import Mined, Use
from zeroc.concepts.formats import in_a_line
from zeroc.core.parts import Region
from zeroc.figures.panels import colours_of, paint
from zeroc.figures.solids import portrait

#: The inches between two panels' corners; and in those, a panel's side and a label's width.
_STEP, _SIDE, _LABEL = 0.95, 0.92, 1.85


def _cropped(use: Use) -> np.ndarray:
    """Cut a use out with a margin. On a grid, all else is blanked. A solid is shown whole."""
    if use.solid:
        return portrait(use.solid).picture([[Region(use.pixels, use.solid.shape, surface=use.surface)]])
    image, margin = use.image, 1 if use.image.ndim == 2 else 8
    if image.ndim == 2:
        own = image[tuple(use.pixels.T)]
        image = np.full_like(image, 0 if own.all() else 5)
        image[tuple(use.pixels.T)] = own
    top, left = (use.pixels.min(0) - margin).clip(0)
    bottom, right = use.pixels.max(0) + margin + 1
    return image[top:bottom, left:right]


def draw_sheet(mined: Sequence[Mined]) -> Figure:
    """Lay the concepts out in one column, or in two if there are many. All are on one axes, which is far quicker."""
    columns = 1 + (len(mined) > 8)
    rows, width = -(-len(mined) // columns), _LABEL + max(len(each.uses) for each in mined)
    figure = Figure((_STEP * columns * width, _STEP * rows))
    axes = figure.add_axes((0, 0, 1, 1))
    for number, each in enumerate(mined):
        left, middle = number // rows * width, number % rows + 0.5
        concept = each.concept
        said = textwrap.wrap(in_a_line(concept), 30) if len(concept.parts) <= 2 else [f"{len(concept.parts)} parts"]
        text = "\n".join([concept.name, *said, f"{each.count} uses, saves {each.saving}"])
        axes.text(left + 0.08, middle, text, va="center", fontsize=8, parse_math=False)
        for place, image in enumerate(map(_cropped, each.uses)):
            centre, pitch = complex(left + _LABEL + place + 0.5, middle), _SIDE / max(image.shape[:2])
            corner = centre - pitch * complex(image.shape[1], image.shape[0]) / 2
            paint(axes, colours_of(image), image.ndim == 2, corner, pitch)
    axes.set(xlim=(0, columns * width), ylim=(rows, 0))
    axes.axis("off")
    return figure
