"""A page as a phone sees it: perhaps on squared paper, at a slant, on a desk, under a shadow, and with noise."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter
from scipy.special import expit

from zeroc.data.strokes.shapes import spin


def _squared(rng: np.random.Generator, page: np.ndarray, square: float) -> np.ndarray:
    """Print pale rules under the ink."""
    rows, columns = (np.abs((np.arange(size) + rng.uniform(0, square)) % square - 1) for size in page.shape[:2])
    rules = (1 - np.minimum.outer(rows, columns)).clip(0)[..., None]
    return (page * (1 - rules * rng.uniform(0.2, 0.4) * np.array([1, 0.85, 0.6]))).astype(np.uint8)


def snapshot(
    rng: np.random.Generator, page: np.ndarray, square: float
) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Photograph a page whose squares, if it has any, are so many pixels wide.

    Returns the picture, and a function that carries the page's complex points into it.
    """
    page = _squared(rng, page, square) if rng.random() < 0.6 else page
    size = np.array(page.shape[1::-1])
    margin = 0.11 * size.max()
    frame = (size + 2 * margin).astype(int)
    turn = np.radians(rng.uniform(-7, 7))
    view = np.array([[np.cos(turn), -np.sin(turn), 0], [np.sin(turn), np.cos(turn), 0], [0, 0, 1]])
    view[2, :2] = rng.uniform(-0.1, 0.1, 2) / size
    centred, placed = np.eye(3), np.eye(3)
    centred[:2, 2], placed[:2, 2] = -size / 2, frame / 2
    forward = placed @ view @ centred
    backward = np.linalg.inv(forward)

    def moved(points: np.ndarray) -> np.ndarray:
        across, down, depth = forward @ np.stack([points.real, points.imag, np.ones(len(points))])
        return (across + 1j * down) / depth

    desk = tuple(int(each) for each in rng.uniform(40, 150) * np.array([1.2, 0.95, 0.7]))
    coefficients = (backward / backward[2, 2]).ravel()[:8].tolist()
    seen = Image.fromarray(page).transform(
        tuple(frame), Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR, fillcolor=desk
    )
    seen = seen.filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.6)))
    places = np.add.outer(1j * np.linspace(-1, 1, frame[1]), np.linspace(-1, 1, frame[0]))
    edge = ((places * spin(rng)).real - rng.uniform(-0.2, 0.7)) / rng.uniform(0.02, 0.2)
    light = rng.uniform(0.75, 0.95) * (1 - rng.uniform(0.1, 0.45) * expit(edge)) * (1 - 0.08 * np.abs(places) ** 2)
    tint = 1 - rng.uniform(0, 0.1) * np.array([0, 0.4, 1])
    noise = rng.normal(0, rng.uniform(1, 6), light.shape)
    picture = np.asarray(seen) * light[..., None] * tint + noise[..., None]
    return picture.clip(0, 255).astype(np.uint8), moved
