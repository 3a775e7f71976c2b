"""Drawing images and the parts found in them."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from zeroc.core.errors import UsageError
from zeroc.core.files import whole_file
from zeroc.core.parts import Part
from zeroc.core.solid import Solid
from zeroc.figures.diagram import part_colour
from zeroc.figures.lettering import lettered
from zeroc.figures.pages import Highlight, highlighted, highlights, is_page
from zeroc.figures.solids import portrait
from zeroc.io.image import ARC_PALETTE
from zeroc.match.results import Instance

#: The pixels to an inch of a saved figure.
DPI = 110


def paint(axes: Axes, colours: np.ndarray, ruled: bool, corner: complex = -0.5 - 0.5j, pitch: float = 1) -> None:
    """Paint pixels from a ``corner`` of x + iy, at a ``pitch``. A grid is ``ruled`` unless its cells are too many."""
    height, width = colours.shape[:2]
    xs, ys = corner.real + pitch * np.arange(width + 1), corner.imag + pitch * np.arange(height + 1)
    axes.imshow(colours, interpolation="nearest", extent=(xs[0], xs[-1], ys[-1], ys[0]))
    if ruled and max(height, width) <= 64:
        rules = [[(xs[0], y), (xs[-1], y)] for y in ys] + [[(x, ys[0]), (x, ys[-1])] for x in xs]
        axes.add_collection(LineCollection(rules, colors="#555555", linewidths=0.4), autolim=False)


def _show(axes: Axes, colours: np.ndarray, ruled: bool, title: str) -> None:
    paint(axes, colours, ruled)
    axes.set_title(title, fontsize=9, parse_math=False)
    axes.axis("off")


def colours_of(image: np.ndarray) -> np.ndarray:
    """Return the red, green and blue, out of 1, of a picture or of a grid in the ARC palette."""
    if image.ndim == 3:
        return image / np.float32(255)
    arc = np.array([to_rgb(colour) for colour in ARC_PALETTE])[image % 10]
    return np.where(((image >= 0) & (image < 10))[..., None], arc, colormaps["tab20"](image % 20)[..., :3])


def draw_image(axes: Axes, image: np.ndarray | Solid, title: str = "") -> None:
    """Draw a grid in the ARC palette, a picture, or a solid."""
    image = portrait(image).picture() if isinstance(image, Solid) else image
    _show(axes, colours_of(image), image.ndim == 2, title)


def draw_page(axes: Axes, image: np.ndarray, marks: Sequence[Highlight], title: str = "") -> None:
    """Draw ink on paper with some marks on it, in the image's own coordinates."""
    height, width = image.shape[:2]
    axes.imshow(highlighted(image, marks), extent=(-0.5, width - 0.5, height - 0.5, -0.5))
    axes.set_title(title, fontsize=9, parse_math=False)
    axes.axis("off")


def _leaves(part: Part) -> list[Part]:
    return [leaf for inner in (*part.parts.values(), *(part.members or ())) for leaf in _leaves(inner)] or [part]


def _are_boxes(image: np.ndarray, parts: Sequence[Part]) -> bool:
    """Tell whether the parts of a picture are a detector's boxes, which paint would hide it behind."""
    sides = np.array([np.ptp(part.pixels, axis=0) + 1 for part in parts if len(part.pixels)]).reshape(-1, 2)
    filled = sides.prod(1).sum() == sum(len(part.pixels) for part in parts)
    return image.ndim == 3 and bool(filled) and sides.min(1).max(initial=0) > min(image.shape[:2]) / 20


def boxes_of(image: np.ndarray, instances: Sequence[Instance]) -> list[tuple[str, str, tuple[int, ...]]]:
    """Return the colour, the kind and the box of each part, if they are to be outlined rather than painted."""
    leaves = [
        (part_colour(number), leaf)
        for instance in instances
        for number, part in enumerate(instance.parts.values())
        for leaf in _leaves(part)
    ]
    outlined = _are_boxes(image, [leaf for _, leaf in leaves])
    return [(colour, leaf.kind, leaf.box) for colour, leaf in leaves if outlined and leaf.box]


def painted(image: np.ndarray, background: object, groups: Iterable[Iterable[Part]], stride: int = 1) -> np.ndarray:
    """Paint each part of each group in its colour, over every ``stride``-th pixel in grey. A joint is a blend."""
    image = image[::stride, ::stride]
    grey = 0.3 * (image != background) if image.ndim == 2 else 0.45 * image.max(2) / np.float32(255)
    paint, layers = np.zeros((*grey.shape, 3), np.float32), np.zeros(grey.shape, np.float32)
    for parts in groups:
        for number, part in enumerate(parts):
            paint[tuple(part.pixels.T // stride)] += to_rgb(part_colour(number))
            layers[tuple(part.pixels.T // stride)] += 1
    return np.where(layers[..., None] > 0, paint / layers.clip(1)[..., None], grey[..., None]).clip(0, 1)


def draw_parts(
    axes: Axes, image: np.ndarray | Solid, background: object, instances: Sequence[Instance], title: str = ""
) -> None:
    """Draw each part in its node's colour. Boxes are outlined, and what is on a page is highlighted."""
    if isinstance(image, Solid):
        draw_image(axes, portrait(image).picture(each.parts.values() for each in instances), title)
        return
    if is_page(image) and all(each.has_mask for each in instances):
        draw_page(axes, image, highlights(instances), title)
        return
    boxes = boxes_of(image, instances)
    if not boxes:
        groups = (each.parts.values() for each in instances)
        _show(axes, painted(image, background, groups), image.ndim == 2, title)
        return
    draw_image(axes, image, title)
    for colour, kind, (top, left, bottom, right) in boxes:
        corner, size = (left - 0.5, top - 0.5), (right - left + 1, bottom - top + 1)
        axes.add_patch(Rectangle(corner, *size, fill=False, edgecolor=colour, linewidth=2))
        label = {"boxstyle": "square,pad=0.1", "fc": "white", "ec": colour}
        axes.text(*corner, kind, va="top", fontsize=7, parse_math=False, bbox=label)


def check_suffix(path: Path) -> None:
    """Refuse a figure's path before any work is done."""
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise UsageError(
            f"{path}: a figure is saved as .png, .svg or .pdf; and what was found in a solid also as .glb or .ply"
        )


def rendered(figure: Figure, path: Path) -> bytes:
    """Return a figure's file, in the format that a path's suffix names."""
    check_suffix(path)
    packed = io.BytesIO()
    lettered(figure).savefig(packed, format=path.suffix[1:].lower(), dpi=DPI)
    return packed.getvalue()


def save(figure: Figure, path: Path) -> None:
    """Write a figure into a folder that has been claimed."""
    content = rendered(figure, path)
    with whole_file(path) as scratch:
        scratch.write_bytes(content)
