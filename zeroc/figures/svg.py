"""Pictures and graphs as inline SVG. All text is escaped here."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from PIL import Image

from zeroc.figures.diagram import FONT, LEADING, Arrow, Box, Diagram, Label

#: The longer side of a picture on the page, in pixels; and the pixels to a point of a graph.
SIDE, _ZOOM = 280, 1.35


def _points(*points: np.ndarray) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)


def _box(box: Box) -> str:
    width, height = 2 * box.half
    corners = 0 if box.counted else 4
    return "".join(
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" rx="{corners}" '
        f'fill="{box.fill}" stroke="{edge}" stroke-width="{weight}"/>'
        for (x, y), edge, weight in box.cards()
    )


def _arrow(arrow: Arrow) -> str:
    along = (arrow.end - arrow.start) / max(1e-9, float(np.hypot(*arrow.end - arrow.start)))
    across, dashes = 2.5 * along[::-1] * (1, -1), ' stroke-dasharray="4 2"' * arrow.dashed
    heads = (
        f'<polygon points="{_points(tip, tip + back + across, tip + back - across)}" fill="{arrow.colour}"/>'
        for tip, back, drawn in zip((arrow.start, arrow.end), (6 * along, -6 * along), arrow.heads, strict=True)
        if drawn
    )
    return f'<polyline points="{_points(arrow.start, arrow.end)}" stroke="{arrow.colour}"{dashes}/>{"".join(heads)}'


def _label(label: Label) -> str:
    x, y = label.centre - (0, LEADING * (len(label.lines) - 1) / 2)
    return "".join(
        f'<text x="{x:.0f}" y="{y + LEADING * number:.0f}" fill="{label.colour}">{escape(line)}</text>'
        for number, line in enumerate(label.lines)
    )


def graph(diagram: Diagram) -> str:
    """Draw a concept's graph."""
    width, height = diagram.size
    marks = (
        _box(mark) if isinstance(mark, Box) else _arrow(mark) if isinstance(mark, Arrow) else _label(mark)
        for mark in diagram.marks
    )
    return (
        f'<svg class="graph" width="{_ZOOM * width:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" font-size="{FONT}">'
        f"{''.join(marks)}</svg>"
    )


def picture(
    colours: np.ndarray, shape: Sequence[int], boxes: Iterable[tuple[str, str, Sequence[int]]] = (), side: int = SIDE
) -> str:
    """Show red, green and blue out of 1, which stand for an image of ``shape``; and outline labelled boxes in that."""
    is_grid, zoom = len(shape) == 2, side / max(shape[:2])
    image = Image.fromarray((255 * colours).round().astype(np.uint8))
    image.thumbnail((3 * side // 2,) * 2)
    packed, kind = io.BytesIO(), "png" if is_grid else "jpeg"
    image.save(packed, kind, quality=85)
    size, marks = f'width="{zoom * shape[1]:.0f}" height="{zoom * shape[0]:.0f}"', []
    for colour, text, (top, left, bottom, right) in boxes:
        low, high = zoom * np.array([left, top]), zoom * np.array([right + 1, bottom + 1])
        corners = _points(low, np.array([high[0], low[1]]), high, np.array([low[0], high[1]]))
        half = np.array([3.4 * len(text) + 2, 6])
        tag = low + half
        marks += [f'<polygon points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>']
        marks += [_box(Box(tag, half, "white", colour)), _label(Label(tag, [text], "black"))]
    source = f"data:image/{kind};base64,{base64.b64encode(packed.getvalue()).decode()}"
    style = ' class="grid"' * is_grid
    view = f"0 0 {zoom * shape[1]:.0f} {zoom * shape[0]:.0f}"
    return f'<svg {size} viewBox="{view}" font-size="10"><image {size}{style} href="{source}"/>{"".join(marks)}</svg>'
