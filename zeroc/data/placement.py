"""What generators share for putting things down at random."""

import numpy as np


def between(rng: np.random.Generator, span: tuple[int, int]) -> int:
    """Draw an integer from an inclusive range."""
    return int(rng.integers(span[0], span[1] + 1))


def log_uniform(rng: np.random.Generator, span: tuple[float, float]) -> float:
    """Draw a size whose logarithm is uniform."""
    return float(np.exp(rng.uniform(*np.log(span))))


def turned(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """Rotate and mirror a mask at random."""
    return np.rot90(mask[::-1] if rng.random() < 0.5 else mask, int(rng.integers(4)))


def placed(mask: np.ndarray, top: int, left: int, shape: tuple[int, ...]) -> np.ndarray:
    """Put a mask on an empty canvas."""
    canvas = np.zeros(shape, bool)
    canvas[top : top + mask.shape[0], left : left + mask.shape[1]] = mask
    return canvas
