"""The transfer figure: each demonstration, its graph, the image that the graph picks, and its parts there."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from zeroc.concepts.concept import Concept
from zeroc.core.solid import Solid
from zeroc.figures.diagram import diagram
from zeroc.figures.graph import draw_graph
from zeroc.figures.outline import outline
from zeroc.figures.panels import draw_image, draw_parts
from zeroc.match.results import Detection

_WRONG = "#d62728"
#: The most classes whose confusion matrix has room for its numbers.
_COUNTED = 25


class Pick(NamedTuple):
    """One concept of an episode. It lacks a graph if none was acquired, and a detection if that picked nothing."""

    name: str
    demonstration: np.ndarray | Solid | None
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


def _row(axes: Sequence[Axes], pick: Pick, right: str, mistaken: str) -> None:
    """The third panel has one of two titles."""
    for each in axes:
        each.axis("off")
    if pick.demonstration is not None:
        draw_image(axes[0], pick.demonstration, f"one demonstration of {pick.name}")
    if pick.graph:
        draw_graph(axes[1], diagram(outline(pick.graph)))
    origin = f"the file of {pick.name}" if pick.demonstration is None else "the acquired graph"
    axes[1].set_title(origin if pick.graph else "no graph was acquired", fontsize=9, parse_math=False)
    wrong = pick.picked != pick.name
    title = f"{mistaken} {pick.picked}" if wrong else right
    if found := pick.found:
        draw_image(axes[2], found.shown)
        draw_parts(axes[3], found.shown, found.background, found.instances[:1], "its parts there")
        for each in () if found.solid else axes[2:]:
            each.set(**_window(found))
    axes[2].set_title(title, fontsize=9, color=_WRONG if wrong else "black", parse_math=False)
    if wrong:
        axes[2].add_patch(Rectangle((0, 0), 1, 1, transform=axes[2].transAxes, fill=False, color=_WRONG, linewidth=7))


def _rows(place: Figure | SubFigure, picks: Sequence[Pick], right: str, mistaken: str) -> None:
    rows = place.subplots(len(picks), 4, squeeze=False, width_ratios=(1, 1.3, 1, 1))
    for axes, pick in zip(rows, picks, strict=True):
        _row(axes, pick, right, mistaken)


def episode_figure(picks: Sequence[Pick], title: str) -> Figure:
    """Draw a row for each concept of an episode."""
    figure = Figure((12.5, 0.3 + 3.2 * len(picks)), layout="constrained")
    figure.suptitle(title, fontsize=11, parse_math=False)
    _rows(figure, picks, "the image that it picks", "wrong: it picks")
    return figure


def _confusion(axes: Axes, pairs: Sequence[tuple[str, str]], labels: Sequence[str]) -> None:
    counts = Counter(pairs)
    columns = list(dict.fromkeys([*labels, *(named for _, named in pairs)]))
    table = np.array([[counts[true, named] for named in columns] for true in labels])
    shares = table / table.sum(1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1.15)
    for row, column in np.argwhere(table) if len(labels) <= _COUNTED else ():
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(table[row, column]), ha="center", va="center", fontsize=9, color=colour)
    axes.set_xticks(range(len(columns)), columns, fontsize=8, rotation=40, ha="right", parse_math=False)
    axes.set_yticks(range(len(labels)), labels, fontsize=8, parse_math=False)
    axes.set(xlabel="is named", ylabel="a test of")


def recognition_figure(
    picks: Sequence[Pick], pairs: Sequence[tuple[str, str]], labels: Sequence[str], title: str
) -> Figure:
    """Draw how often each label was given to the tests of each, and then a row for each of some tests."""
    heights = (min(8, 2 + 0.3 * len(labels)), 3.2 * len(picks))
    figure = Figure((12.5, 0.3 + sum(heights)), layout="constrained")
    figure.suptitle(title, fontsize=11, parse_math=False)
    above, below = figure.subfigures(2, squeeze=False, height_ratios=heights)[:, 0]
    _confusion(above.subplots(), pairs, labels)
    _rows(below, picks, "a test, rightly named", "a test, wrongly named")
    return figure
