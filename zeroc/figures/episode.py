"""The transfer figure: each demonstration, its graph, the image that the graph picks, and its parts there."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from zeroc.concepts.concept import Concept
from zeroc.figures.diagram import diagram
from zeroc.figures.graph import draw_graph
from zeroc.figures.outline import outline
from zeroc.figures.panels import draw_image, draw_parts, save
from zeroc.match.results import Detection

_WRONG = "#d62728"


class Pick(NamedTuple):
    """One concept of an episode. It lacks a graph if none was acquired, and a detection if that picked nothing."""

    name: str
    demonstration: np.ndarray
    graph: Concept | None
    #: The concept that the picked image shows.
    picked: str
    found: Detection | None


def _window(found: Detection) -> dict[str, tuple[float, float]]:
    """Return the limits of a square about the first instance, kept within the image."""
    shape = np.array(found.image.shape[:2])
    pixels = found.instances[0].pixels if found.instances and len(found.instances[0].pixels) else [(0, 0), shape - 1]
    side = np.minimum(1.6 * np.ptp(pixels, axis=0).max() + 3, shape)
    top, left = ((np.min(pixels, 0) + np.max(pixels, 0) + 1 - side) / 2).clip(0, shape - side) - 0.5
    return {"xlim": (left, left + side[1]), "ylim": (top + side[0], top)}


def _row(axes: Sequence[Axes], pick: Pick) -> None:
    draw_image(axes[0], pick.demonstration, f"one demonstration of {pick.name}")
    for each in axes[1:]:
        each.axis("off")
    if pick.graph:
        draw_graph(axes[1], diagram(outline(pick.graph)))
    axes[1].set_title("the acquired graph" if pick.graph else "no graph was acquired", fontsize=9)
    wrong = pick.picked != pick.name
    title = f"wrong: it picks {pick.picked}" if wrong else "the image that it picks"
    if found := pick.found:
        draw_image(axes[2], found.image)
        draw_parts(axes[3], found.image, found.background, found.instances[:1], "its parts there")
        for each in axes[2:]:
            each.set(**_window(found))
    axes[2].set_title(title, fontsize=9, color=_WRONG if wrong else "black", parse_math=False)
    if wrong:
        axes[2].add_patch(Rectangle((0, 0), 1, 1, transform=axes[2].transAxes, fill=False, color=_WRONG, linewidth=7))


def episode_figure(picks: Sequence[Pick], title: str) -> Figure:
    """Draw a row for each concept of an episode."""
    figure = Figure((12.5, 0.3 + 3.2 * len(picks)), layout="constrained")
    figure.suptitle(title, fontsize=11, parse_math=False)
    rows = figure.subplots(len(picks), 4, squeeze=False, width_ratios=(1, 1.3, 1, 1))
    for axes, pick in zip(rows, picks, strict=True):
        _row(axes, pick)
    return figure


def draw_episode(picks: Sequence[Pick], title: str, path: Path) -> None:
    """Write an episode's figure."""
    save(episode_figure(picks, title), path)
