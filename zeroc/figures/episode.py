"""The transfer figure: demonstration, graph, 3D picture and 3D masks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from zeroc.figures.graph import draw_graph
from zeroc.figures.panels import draw_image, draw_parts, save
from zeroc.search.acquisition import Acquisition
from zeroc.search.results import Detection

_ROWS = 5


def draw_episode(acquired: Sequence[Acquisition], picked: Sequence[Detection], path: Path) -> None:
    """Draw a row for each of the first concepts of an episode."""
    rows = list(zip(acquired, picked, strict=True))[:_ROWS]
    figure = Figure((12.5, 3.2 * len(rows)), layout="constrained")
    for axes, (flat, solid) in zip(
        figure.subplots(len(rows), 4, squeeze=False, width_ratios=(1, 1.3, 1, 1)), rows, strict=True
    ):
        draw_image(axes[0], flat.image, f"one demonstration of {flat.concept.name}")
        draw_graph(axes[1], flat.concept)
        axes[1].set_title("the acquired graph", fontsize=9)
        draw_image(axes[2], solid.image, "the picture that it picks")
        draw_parts(axes[3], solid.image, solid.background, solid.instances[:1], "its parts there")
        if len(pixels := solid.instances[0].pixels):
            (row, column), reach = (pixels.min(0) + pixels.max(0)) / 2, 0.65 * np.ptp(pixels, axis=0).max() + 1
            axes[3].set(xlim=(column - reach, column + reach), ylim=(row + reach, row - reach))
            axes[3].axhspan(row - reach, row + reach, color="black", zorder=-1)
    save(figure, path)
