"""Telling a solid figure from its plain background, and resampling it to cells."""

import numpy as np
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.domains.pictures import resample

_LEAST_CONTRAST = 5.0


def _backdrop(picture: np.ndarray, colour: tuple[int, ...] | None) -> tuple[np.ndarray, float]:
    """Fit a smooth background, starting from the border's median colour; also return its noise."""
    height, width = picture.shape[:2]
    y, x = np.linspace(-1, 1, height, dtype=np.float32)[:, None], np.linspace(-1, 1, width, dtype=np.float32)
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


def crop(picture: np.ndarray, mask: np.ndarray, pitch: float) -> tuple[Cells, np.ndarray]:
    """Resample one object to cells of side ``pitch``; also return the cell that owns each pixel.

    The planes are coverage, brightness relative to the object's own, and hue relative to the
    object's own, so neither its colour nor the background's matters.
    """
    shape = (int(np.ceil(mask.shape[0] / pitch)), int(np.ceil(mask.shape[1] / pitch)))
    margin = [(0, int(np.ceil(n * pitch)) - m + 1) for n, m in zip(shape, mask.shape, strict=True)]
    layers = np.pad(np.dstack([mask, picture * mask[..., None]]), [*margin, (0, 0)])
    box = (0, 0, shape[1] * pitch, shape[0] * pitch)
    coarse = np.stack([resample(layers[..., layer], box, shape) for layer in range(4)], -1)
    keep = coarse[..., 0] >= min(0.4, coarse[..., 0].max())
    lattice, coverage = np.argwhere(keep), coarse[keep][:, :1]
    colour = coarse[keep][:, 1:] / coverage
    brightness = colour.sum(1, keepdims=True)
    relative = np.minimum(brightness / (np.quantile(brightness, 0.9) + 1), 1.5)
    hue = (colour[:, :2] - colour[:, 2:]) / (brightness + 30)
    planes = np.concatenate(
        [coverage, 3 * relative - 2, 3 * np.sqrt(relative) - 2, 2 * (hue - np.median(hue, 0)) * relative], 1
    )
    number = np.cumsum(keep).reshape(shape) - 1
    nearest = number[tuple(ndimage.distance_transform_edt(~keep, return_distances=False, return_indices=True))]
    rows, columns = (
        ((np.arange(n) + 0.5) / pitch).astype(int).clip(max=m - 1) for n, m in zip(mask.shape, shape, strict=True)
    )
    zeros = np.zeros(len(lattice), np.float32)
    position = ((lattice + 0.5) * pitch - 0.5).astype(np.float32)
    cells = Cells(
        planes.astype(np.float32), lattice, zeros.astype(np.int64), position, zeros + np.float32(pitch), zeros
    )
    return cells, np.where(mask, nearest[np.ix_(rows, columns)], -1)
