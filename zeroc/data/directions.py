"""Vectors in space, along the last axis of an array."""

import numpy as np


def dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Multiply vectors along their last axis."""
    return np.einsum("...d,...d->...", one, other)


def norm(vectors: np.ndarray) -> np.ndarray:
    """Return the lengths of vectors."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors to the length 1."""
    return vectors / (norm(vectors)[..., None] + 1e-12)


def leaning(axis: np.ndarray, toward: np.ndarray, degrees: float) -> np.ndarray:
    """Turn a unit vector towards another."""
    aside = unit(toward - axis * (toward @ axis))
    angle = np.radians(degrees)
    return np.cos(angle) * axis + np.sin(angle) * aside
