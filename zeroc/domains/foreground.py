"""Telling a solid figure from its plain background."""

import numpy as np
from scipy import ndimage

_LEAST_CONTRAST = 5.0


def _backdrop(picture: np.ndarray, colour: tuple[int, ...] | None) -> tuple[np.ndarray, float]:
    """Fit a smooth background, starting from the border's median colour; also return its noise."""
    height, width = picture.shape[:2]
    y = np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    x = np.linspace(-1, 1, width, dtype=np.float32)
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    flat = np.median(border, 0) if colour is None else np.array(colour, np.float32)
    noise = 1.48 * float(np.median(np.abs(np.diff(border, axis=0)).mean(1))) / 2**0.5
    if colour is not None or np.quantile(np.abs(border - flat).max(1), 0.6) <= 2 + 3 * noise:
        return flat, noise
    # The border is not of one colour, so fit a gradient to the pixels that agree with it.
    basis = np.stack(np.broadcast_arrays(np.float32(1), y, x, y * x, y * y + x * x), -1)
    rim = np.concatenate([basis[0], basis[-1], basis[:, 0], basis[:, -1]])
    agrees = np.ones(len(rim), bool)
    for _ in range(4):
        fitted = np.linalg.lstsq(rim[agrees], border[agrees], rcond=None)[0]
        error = np.abs(rim @ fitted - border).max(1)
        agrees = error <= 1 + 2.5 * np.median(error)
    return basis @ fitted, max(noise, float(np.median(error)) / 2)


def foreground(picture: np.ndarray, colour: tuple[int, ...] | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels that differ from the background, and the background itself."""
    backdrop, noise = _backdrop(picture, colour)
    difference = picture - backdrop
    contrast = np.sqrt(np.einsum("yxc,yxc->yx", difference, difference))
    found = contrast > max(_LEAST_CONTRAST + 3.5 * noise, 0.04 * contrast.max())
    # An edge pixel counts from half covered. It is judged against its strongest neighbour, with room for shading.
    weak = contrast < 0.35 * ndimage.maximum_filter(contrast, 3)
    found &= ~(weak & ndimage.binary_dilation(~found))
    if noise > 1:
        crowd = ndimage.uniform_filter(found.astype(np.float32), 3)
        found = np.where(found, crowd > 0.25, crowd > 0.8)
    return found, backdrop


def plain_objects(found: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the 8-connected regions of a foreground from 1. Also list, from 0, those that are no specks."""
    labels = ndimage.label(found, np.ones((3, 3), bool))[0]
    areas = np.bincount(labels.ravel())[1:]
    return labels, np.flatnonzero(areas >= max(least, 0.004 * areas.max(initial=0)))
