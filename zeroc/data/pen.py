"""Putting ideal strokes on paper: with an unsteady hand, or in type; and then scanning the page."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from zeroc.data.strokes.shapes import spin
from zeroc.domains.strokes.skeleton import length_of
from zeroc.domains.strokes.traces import resampled


def shaken(rng: np.random.Generator, paths: Sequence[np.ndarray], free: float) -> list[np.ndarray]:
    """Move every point by one smooth random field, so that joints stay joints."""
    waves = [
        (
            spin(rng) * rng.uniform(0.6, 1.4) * 2 * np.pi / period,
            free * height * rng.normal() * spin(rng),
            rng.uniform(0, 7),
        )
        for period, height in ((30, 0.35), (30, 0.35), (14, 0.2), (14, 0.2), (7, 0.09), (7, 0.09), (4, 0.05))
    ]
    return [path + sum(shift * np.sin((path * way).real + phase) for way, shift, phase in waves) for path in paths]


def hook(rng: np.random.Generator, path: np.ndarray) -> np.ndarray:
    """Draw the flick with which a pen leaves the end of a path."""
    length = min(5.5, 0.25 * length_of(path)) * rng.uniform(0.25, 1)
    turn = rng.choice([-1, 1]) * rng.uniform(0.5, 2.2) * (np.arange(1, 6) / rng.uniform(1.5, 4)).clip(max=1)
    return path[-1] + np.append(0, np.cumsum(np.exp(1j * (np.angle(path[-1] - path[-3]) + turn)))) * length / 5


def tail(rng: np.random.Generator, path: np.ndarray) -> np.ndarray:
    """Draw where a pen runs on after it has closed a ring, curling more or less than the ring does."""
    length, way = length_of(path) * rng.uniform(0.04, 0.24), path[-1] - path[-3]
    bend = np.angle((path[12] - path[8]) / (path[4] - path[0])) * length / (length_of(path) / 8)
    turn = rng.normal(0, 0.2) + (bend * rng.uniform(0.1, 1.3) + rng.normal(0, 0.3)) * np.linspace(0, 1, 12)
    return path[-1] + np.append(0, np.cumsum(np.exp(1j * (np.angle(way) + turn)))) * length / 12


def tick(rng: np.random.Generator, start: complex, length: float) -> np.ndarray:
    """Draw a short, bent mark in any direction."""
    return (
        start + np.append(0, np.cumsum(np.exp(1j * rng.normal(0, 0.5) * np.linspace(0, 1, 6)))) * spin(rng) * length / 6
    )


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
    start, count = int(len(path) * rng.uniform(0.2, 0.7)), int(len(path) * min(0.15, gap / length_of(path)))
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
            for quad in np.stack(
                [(path + 1j * way)[:-1], (path + 1j * way)[1:], (path - 1j * way)[1:], (path - 1j * way)[:-1]], 1
            ):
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


def framed(paths: Sequence[np.ndarray], zoom: float, margin: float) -> tuple[list[np.ndarray], tuple[int, int]]:
    """Scale paths to pixels, and return them with the shape of a picture that just holds them."""
    every = zoom * np.concatenate(paths)
    corner = complex(every.real.min() - margin, every.imag.min() - margin)
    shape = int(np.ptp(every.imag) + 2 * margin + 2), int(np.ptp(every.real) + 2 * margin + 2)
    return [zoom * path - corner for path in paths], shape
