"""Plain figures as a paint program makes them: filled, touching, linked, thin, rounded and dashed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Pen = ImageDraw.ImageDraw
_PINK, _BLUE = (255, 214, 220), (200, 225, 250)


class PlainShape(NamedTuple):
    """What draws a figure on 480 x 320 pixels with a pen of some width; and how many of each concept it holds."""

    paint: Callable[[Pen, int], object]
    counts: dict[str, int]

    def picture(self, width: int) -> np.ndarray:
        """Draw it."""
        page = Image.new("RGB", (480, 320), "white")
        self.paint(ImageDraw.Draw(page), width)
        return np.asarray(page)


def obtuse_ring(sides: int) -> dict[str, Any]:
    """Return the concept of so many lines that meet at obtuse corners, and close."""
    return {"format": 3, "name": f"Ring{sides}", "parts": {"sides": {"is": "Line", "count": sides, "ring": "obtuse"}}}


#: The concepts that the library lacks.
RINGS = {f"Ring{sides}": obtuse_ring(sides) for sides in (5, 6, 8)}


def _pastels(outline: str | None) -> Callable[[Pen, int], None]:
    def paint(pen: Pen, width: int) -> None:
        pen.rectangle((40, 100, 220, 210), _PINK, outline, width)
        pen.ellipse((290, 90, 430, 230), _BLUE, outline, width)

    return paint


def _linked(pen: Pen, width: int) -> None:
    pen.rectangle((30, 115, 170, 205), None, "black", width)
    pen.rectangle((310, 115, 450, 205), None, "black", width)
    pen.line((170, 160, 300, 160), "black", width)
    pen.polygon([(310, 160), (290, 151), (290, 169)], "black")


def _table(rows: int, columns: int) -> Callable[[Pen, int], None]:
    def paint(pen: Pen, width: int) -> None:
        for y in np.linspace(50, 270, rows + 1).round():
            pen.line((50, y, 430, y), "black", width)
        for x in np.linspace(50, 430, columns + 1).round():
            pen.line((x, 50, x, 270), "black", width)

    return paint


def _touching_boxes(pen: Pen, width: int) -> None:
    pen.rectangle((60, 60, 240 + width - 1, 190), None, "black", width)
    pen.rectangle((240, 120, 420, 260), None, "black", width)


def _touching_circles(pen: Pen, width: int) -> None:
    pen.ellipse((80, 80, 240 + width - 1, 240), None, "black", width)
    pen.ellipse((240, 80, 400, 240), None, "black", width)


def _labelled(pen: Pen, width: int) -> None:
    pen.rectangle((110, 100, 370, 220), None, "black", width)
    pen.text((240, 160), "Load order 80", "black", ImageFont.load_default(28), "mm")


def _dashed(pen: Pen, width: int) -> None:
    for x in range(110, 360, 20):
        pen.line((x, 90, x + 12, 90), "black", width)
        pen.line((x + 8, 230, x + 20, 230), "black", width)
    for y in range(90, 220, 20):
        pen.line((110, y + 8, 110, y + 20), "black", width)
        pen.line((370, y, 370, y + 12), "black", width)


def _outlined(*box: int) -> Callable[[Pen, int], None]:
    return lambda pen, width: pen.rectangle(box, None, "black", width)


def _regular(sides: int) -> PlainShape:
    def paint(pen: Pen, width: int) -> None:
        corners = 240 + 160j + 130j * np.exp(2j * np.pi * (np.arange(sides + 2) + 0.5) / sides)
        pen.line(corners.view(float).tolist(), "black", width, "curve")

    return PlainShape(paint, {f"Ring{sides}": 1, "Polygon": 1, "Circle": 0})


PLAIN_SHAPES = {
    "solid disc": PlainShape(lambda pen, _: pen.ellipse((150, 70, 330, 250), "black"), {"Circle": 1, "Rect": 0}),
    "solid block": PlainShape(lambda pen, _: pen.rectangle((120, 90, 360, 230), "black"), {"Rect": 1, "Circle": 0}),
    "solid triangle": PlainShape(
        lambda pen, _: pen.polygon([(130, 250), (350, 250), (240, 60)], "firebrick"), {"Triangle": 1, "Circle": 0}
    ),
    "pastel fills in outlines": PlainShape(_pastels("black"), {"Rect": 1, "Circle": 1, "Box": 1, "Oval": 1}),
    "pastel fills alone": PlainShape(_pastels(None), {"Rect": 1, "Circle": 1}),
    "two boxes and an arrow": PlainShape(_linked, {"Rect": 2, "Box": 2, "Link": 1}),
    "touching boxes": PlainShape(_touching_boxes, {"Rect": 2, "Box": 2}),
    "touching circles": PlainShape(_touching_circles, {"Circle": 2, "Oval": 2}),
    "2 x 2 table": PlainShape(_table(2, 2), {"Rect": 4, "Box": 4}),
    "3 x 4 table": PlainShape(_table(3, 4), {"Rect": 12, "Box": 12}),
    "rectangle of 10 to 1": PlainShape(_outlined(40, 140, 440, 180), {"Rect": 1, "Box": 1}),
    "rectangle of 25 to 1": PlainShape(_outlined(15, 150, 465, 168), {"Rect": 1, "Box": 1}),
    "rounded box": PlainShape(
        lambda pen, width: pen.rounded_rectangle((110, 90, 370, 230), 28, None, "black", width), {"Box": 1, "Oval": 0}
    ),
    "labelled box": PlainShape(_labelled, {"Rect": 1, "Box": 1, "Circle": 0, "Oval": 0}),
    "dashed box": PlainShape(_dashed, {"Rect": 1, "Box": 1}),
    "pentagon": _regular(5),
    "hexagon": _regular(6),
    "octagon": _regular(8),
}
