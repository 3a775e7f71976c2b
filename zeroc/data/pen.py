"""The pen that every generator of drawings uses: an unsteady hand, its marks, ink, and the scanned page.

Paths are complex points. ``free`` is how unsteady the hand is, from 0 for a ruler; its lengths suit a figure about 32
across.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from zeroc.data.strokes.shapes import spin
from zeroc.domains.strokes.tracing.skeleton import length_of
from zeroc.domains.strokes.tracing.traces import resampled

#: The period and the height of each wave of a hand's tremor.
_TREMOR = ((30, 0.35), (30, 0.35), (14, 0.2), (14, 0.2), (7, 0.09), (7, 0.09), (4, 0.05))


def shaken(rng: np.random.Generator, paths: Sequence[np.ndarray], free: float) -> list[np.ndarray]:
    """Move every point by one smooth random field, so that joints stay joints."""
    points = np.concatenate(paths)
    field = np.zeros_like(points)
    for period, height in _TREMOR:
        way = spin(rng) * rng.uniform(0.6, 1.4) * 2 * np.pi / period
        shift = free * height * rng.normal() * spin(rng)
        field += shift * np.sin((points * way).real + rng.uniform(0, 7))
    return np.split(points + field, np.cumsum([len(path) for path in paths[:-1]], dtype=int))


def freehand(rng: np.random.Generator, paths: Sequence[np.ndarray], free: float, turn: complex = 1) -> list[np.ndarray]:
    """Copy a figure that lies about the origin: its ends slip, its strokes bow, and the whole leans and shakes."""
    lean = free * rng.normal(0, 0.06) * spin(rng)
    copies = []
    for path in paths:
        along = np.linspace(0, 1, len(path))
        first, last, bow = free * rng.normal(0, 0.55, (3, 2)) @ [1, 1j]
        bow *= min(1.5, abs(path[len(path) // 2] - path[0]) / 10)
        copy = path + first * (1 - along) + last * along + bow * np.sin(np.pi * along)
        copies.append(turn * (copy + lean * copy.conj()))
    return shaken(rng, copies, 1.3 * free)


def rounded(one: np.ndarray, other: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Round the corner at which two paths both start, over a share of the shorter. Each takes half the curve."""
    radius = share * min(length_of(one), length_of(other))
    kept = [path[int(np.ceil(len(path) * radius / length_of(path))) :] for path in (one, other)]
    t = np.linspace(0, 1, 9)
    curve = (1 - t) ** 2 * kept[0][0] + 2 * t * (1 - t) * one[0] + t**2 * kept[1][0]
    first, second = np.append(curve[4:0:-1], kept[0]), np.append(curve[4:-1], kept[1])
    return resampled(first, len(one)), resampled(second, len(other))


def _steps(headings: np.ndarray) -> np.ndarray:
    """Walk from the origin, one unit along each heading."""
    return np.append(0, np.cumsum(np.exp(1j * headings)))


def hook(rng: np.random.Generator, path: np.ndarray, share: float = 0.25) -> np.ndarray:
    """Draw the flick with which a pen leaves the end of a path, for up to a share of its length."""
    length = min(5.5, share * length_of(path)) * rng.uniform(0.25, 1)
    turn = rng.choice([-1, 1]) * rng.uniform(0.5, 2.2)
    progress = (np.arange(1, 6) / rng.uniform(1.5, 4)).clip(max=1)
    return path[-1] + _steps(np.angle(path[-1] - path[-3]) + turn * progress) * length / 5


def tail(rng: np.random.Generator, path: np.ndarray) -> np.ndarray:
    """Draw where a pen runs on after it has closed a ring, curling more or less than the ring does."""
    length = length_of(path) * rng.uniform(0.04, 0.24)
    bend = np.angle((path[12] - path[8]) / (path[4] - path[0])) * length / (length_of(path) / 8)
    turn = rng.normal(0, 0.2) + (bend * rng.uniform(0.1, 1.3) + rng.normal(0, 0.3)) * np.linspace(0, 1, 12)
    return path[-1] + _steps(np.angle(path[-1] - path[-3]) + turn) * length / 12


def tick(rng: np.random.Generator, start: complex, length: float, way: complex | None = None) -> np.ndarray:
    """Draw a short, bent mark, which sets out along a unit ``way`` or in any direction."""
    mark = _steps(rng.normal(0, 0.5) * np.linspace(0, 1, 6))
    return start + mark * (way or spin(rng)) * length / 6


def scribble(rng: np.random.Generator, side: float) -> np.ndarray:
    """Draw a wandering curve that bends both ways, and so is no stroke."""
    along = np.linspace(0, 1, 90)
    heading = sum(
        rng.uniform(0.4, 1.1) * np.sin(rng.uniform(low, 2 * low) * along + rng.uniform(0, 7)) for low in (3, 8)
    )
    path = np.cumsum(np.exp(1j * heading)) * spin(rng) * side * rng.uniform(0.8, 1.8) / 90
    return path - path.mean() + rng.normal(0, side / 6) * spin(rng)


def broken(rng: np.random.Generator, path: np.ndarray, gap: float) -> list[np.ndarray]:
    """Lift the pen for a moment."""
    path = resampled(path, 4 * len(path))
    start = int(len(path) * rng.uniform(0.2, 0.7))
    count = int(len(path) * min(0.15, gap / length_of(path)))
    return [path[:start], path[start + count :]]


def inked(paths: Sequence[np.ndarray], shape: tuple[int, int], width: float, square: bool = False) -> np.ndarray:
    """Return how much of each pixel some paths cover. Points are in pixels; ``square`` ends are those of type."""
    fine = 3 if width < 4 else 2
    canvas = Image.new("L", (fine * shape[1], fine * shape[0]))
    pen, half = ImageDraw.Draw(canvas), fine * width / 2
    for path in (fine * (each + 0.5 + 0.5j) - 0.5 - 0.5j for each in paths):
        if square:
            way = np.gradient(path)
            way = way / (np.abs(way) + 1e-9) * half
            path = np.concatenate([path[:1] - way[0], path[1:-1], path[-1:] + way[-1]])
            left, right = path + 1j * way, path - 1j * way
            for quad in np.stack([left[:-1], left[1:], right[1:], right[:-1]], 1):
                pen.polygon(quad.view(float).tolist(), 255)
        else:
            for point in resampled(path, 2 + int(length_of(path) / max(1, 0.6 * half))).tolist():
                pen.ellipse((point.real - half + 1, point.imag - half + 1, point.real + half, point.imag + half), 255)
    return np.asarray(canvas.reduce(fine), np.float32) / 255


def scanned(rng: np.random.Generator, ink: np.ndarray, noise: float) -> np.ndarray:
    """Put ink on paper, with blur and noise, or in black and white alone."""
    ink = ink > 0.45 if rng.random() < 0.25 else ndimage.gaussian_filter(ink, rng.uniform(0, 0.6))
    paper, pen = rng.uniform(200, 255), rng.uniform(0, 70)
    grey = paper + ink * (pen - paper) + (rng.normal(0, noise, ink.shape) if noise else 0)
    return np.dstack([grey.clip(0, 255).astype(np.uint8)] * 3)


def photographed(rng: np.random.Generator, page: np.ndarray) -> np.ndarray:
    """Tint a scanned page's ink and paper, light it unevenly, and one time in three make it light on dark."""
    colours = np.linspace(rng.uniform(-35, 45, 3), 255 - rng.uniform(0, 20, 3), 256, dtype=np.float32).clip(0)
    grey = 255 - page[..., 0] if rng.random() < 1 / 3 else page[..., 0]
    light = np.linspace(1, rng.uniform(0.85, 1), len(page), dtype=np.float32)
    return (colours.take(grey, 0) * light[:, None, None]).astype(np.uint8)


def framed(paths: Sequence[np.ndarray], zoom: float, margin: float) -> tuple[list[np.ndarray], tuple[int, int]]:
    """Scale paths to pixels, and return them with the shape of a picture that just holds them."""
    every = zoom * np.concatenate(paths)
    corner = complex(every.real.min() - margin, every.imag.min() - margin)
    shape = int(np.ptp(every.imag) + 2 * margin + 2), int(np.ptp(every.real) + 2 * margin + 2)
    return [zoom * path - corner for path in paths], shape
