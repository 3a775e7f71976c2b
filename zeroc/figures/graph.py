"""Drawing a concept's graph with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.text import Text

from zeroc.figures.diagram import FONT, LEADING, Arrow, Box, Diagram

#: A graph is set in at least this many points, so that a small one is not blown up.
_LEAST = (270, 200)
_HEADS = {(False, False): "-", (False, True): "-|>", (True, False): "<|-", (True, True): "<|-|>"}


class _Scaled(Text):
    """Text that keeps its size beside the boxes, however large the axes turn out."""

    def draw(self, renderer: Any) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize(FONT * (right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def inches(graph: Diagram, least: tuple[int, int] = _LEAST) -> np.ndarray:
    """Return the width and the height of the axes in which a graph's type has its full size."""
    return np.maximum(graph.size, least) / 72


def _box(axes: Axes, box: Box, order: int) -> None:
    style = "square,pad=0" if box.counted or box.stroke == "none" else "round,pad=0,rounding_size=4"
    width, height = 2 * box.half
    for corner, edge, weight in box.cards():
        look: dict[str, Any] = {"fc": box.fill, "ec": edge, "lw": weight, "zorder": order, "clip_on": False}
        axes.add_patch(FancyBboxPatch(tuple(corner), width, height, style, **look))


def draw_graph(axes: Axes, graph: Diagram, least: tuple[int, int] = _LEAST) -> None:
    """Fill some axes with a graph."""
    for order, mark in enumerate(graph.marks):
        if isinstance(mark, Box):
            _box(axes, mark, order)
        elif isinstance(mark, Arrow):
            line: dict[str, Any] = {"color": mark.colour, "lw": 0.9, "linestyle": "--" if mark.dashed else "-"}
            line |= {"arrowstyle": _HEADS[mark.heads], "mutation_scale": 10, "shrinkA": 0, "shrinkB": 0}
            axes.add_patch(FancyArrowPatch(tuple(mark.start), tuple(mark.end), zorder=order, **line))
        else:
            text: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False, "in_layout": False}
            text |= {"color": mark.colour, "fontsize": FONT, "linespacing": LEADING / FONT - 0.1, "clip_on": False}
            axes.add_artist(_Scaled(mark.centre[0], mark.centre[1], "\n".join(mark.lines), zorder=order, **text))
    (left, top), (right, bottom) = graph.size / 2 + np.outer((-36, 36), inches(graph, least))
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.axis("off")
