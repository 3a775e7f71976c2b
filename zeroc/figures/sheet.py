"""A contact sheet: a row for each mined concept, with some of its uses."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from zeroc.acquisition.miner import Mined, Use
from zeroc.concepts.formats import in_a_line
from zeroc.core.parts import Region
from zeroc.figures.panels import draw_image
from zeroc.figures.solids import portrait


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
    """Lay the concepts out in one column, or in two if there are many."""
    columns = 1 + (len(mined) > 8)
    rows, width = -(-len(mined) // columns), 1 + max(len(each.uses) for each in mined)
    figure = Figure((columns * (0.95 * width + 0.8), 0.95 * rows), layout="constrained")
    grid = figure.subplots(rows, columns * width, squeeze=False, width_ratios=([1.9] + [1] * (width - 1)) * columns)
    for axes in grid.flat:
        axes.axis("off")
    for number, each in enumerate(mined):
        label, *panels = grid[number % rows, number // rows * width :][:width]
        concept = each.concept
        said = textwrap.wrap(in_a_line(concept), 30) if len(concept.parts) <= 2 else [f"{len(concept.parts)} parts"]
        text = "\n".join([concept.name, *said, f"{each.count} uses, saves {each.saving}"])
        label.text(0.05, 0.5, text, va="center", fontsize=8, parse_math=False)
        for axes, use in zip(panels, each.uses, strict=False):
            draw_image(axes, _cropped(use))
    return figure
