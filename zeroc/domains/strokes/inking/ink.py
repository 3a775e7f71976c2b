"""Telling ink from paper."""

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from zeroc.core.field import Field
from zeroc.domains.strokes.inking.windows import AROUND

_LEAST_CONTRAST = 16.0
#: The most of a drawing that is neither ink nor paper.
_SHADED = 0.04


def _split(values: np.ndarray) -> float:
    """Return Otsu's threshold, as the upper edge of the last bin below it."""
    counts, edges = np.histogram(values, 64)
    return float(threshold_otsu(hist=(counts, edges[1:])) if np.count_nonzero(counts) > 1 else edges[-1])


def _lit_evenly(tone: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """Subtract a quadratic surface, fitted to the paper's pixels on a coarse lattice."""
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in tone.shape)
    terms = [np.ones(1, np.float32), y[:, None], x, y[:, None] * x, y[:, None] ** 2, x**2]
    step = max(1, max(tone.shape) // 64)
    basis = np.stack([np.broadcast_to(term, tone.shape)[::step, ::step].ravel() for term in terms], 1)
    values, usable = tone[::step, ::step].ravel(), paper[::step, ::step].ravel()
    for _ in range(3):
        fitted = np.linalg.lstsq(basis[usable], values[usable], rcond=1e-4)[0]
        error = np.abs(values - basis @ fitted)
        usable = error <= 1 + 3 * np.median(error[usable]) if usable.any() else usable
    return tone - sum(weight * term for weight, term in zip(fitted, terms, strict=True))


def _spans(marked: np.ndarray) -> bool:
    """Tell whether one connected piece reaches all four sides, but for a faint last row or column."""
    places = ndimage.find_objects(ndimage.label(marked, AROUND)[0])
    return any(
        all(own.stop - own.start >= side - 2 for own, side in zip(place, marked.shape, strict=True)) for place in places
    )


def _is_ink_light(tone: np.ndarray, dark: np.ndarray) -> bool:
    """Decide which of two tones is the ink. ``tone`` rises with darkness."""
    rim = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]]).mean()
    if 0.22 < dark.mean() < 0.78 and 0.02 < rim < 0.98 and _spans(dark) != _spans(~dark):
        return _spans(~dark)  # A figure that is cropped tightly reaches every side.
    # A shadow can cover half a page, so the side that holds the far tail decides, where there is one.
    even = _lit_evenly(tone, np.ones_like(dark))
    low, high = np.abs(np.quantile(even, [0.002, 0.998]) - np.median(even))
    if max(low, high) > 2.5 * min(low, high) and not (rim in (0, 1) and 0.4 < abs(rim - dark.mean()) < 0.78):
        return bool(low > high)
    return bool(dark.mean() > 0.75 or (rim > 0.98 and dark.mean() > 0.22))


def ink_of(picture: np.ndarray, paper: tuple[int, ...] | None = None) -> np.ndarray:
    """Return how inked each pixel is, from 0 to 1."""
    colours = picture.astype(np.float32)
    if paper is not None:
        tone = np.linalg.norm(colours - np.array(paper, np.float32), axis=2) / 3**0.5
    else:
        sample = colours[:: max(1, len(colours) // 256)].reshape(-1, 3)
        axis = np.linalg.eigh(np.cov(sample.T, bias=True) + 0.1)[1][:, -1].astype(np.float32)
        tone = colours @ (axis * np.float32(-1 if axis.sum() > 0 else 1) / np.float32(3**0.5))
        dark = tone > _split(tone)
        if not dark.any():
            return np.zeros(tone.shape, np.float32)
        light_ink = _is_ink_light(tone, dark)
        tone = -tone if light_ink else tone
        tone = _lit_evenly(
            tone, tone <= np.quantile(tone, 0.3) if min(dark.mean(), 1 - dark.mean()) > 0.2 else dark == light_ink
        )
    noise = 1.05 * float(np.median(np.abs(np.diff(tone.ravel(), append=0))))
    if noise > 4:
        tone, noise = ndimage.gaussian_filter(tone, 0.8), noise / 2.5
    marked = tone[tone > _LEAST_CONTRAST + 4 * noise]
    level = float(np.quantile(marked, 0.7)) if len(marked) else np.inf
    return (tone / max(0.85 * level, _LEAST_CONTRAST + 4 * noise)).clip(0, 1).astype(np.float32)


def paper_of(picture: np.ndarray, ink: np.ndarray) -> tuple[int, ...]:
    """Return the colour of the bare paper."""
    bare = picture[::4, ::4][ink[::4, ::4] <= ink[::4, ::4].min() + 0.3]
    return tuple(int(value) for value in np.median(bare, 0))


def checked(field: Field, ink: np.ndarray) -> Field:
    """Doubt a picture that is shaded. A pen's soft edge is narrow, and does not survive the erosion."""
    grey = (ink > 0.15) & (ink < 0.85)
    shaded = ndimage.binary_erosion(grey, iterations=2).mean() if grey.mean() > _SHADED else 0.0
    return field.doubted(f"{shaded:.0%} of it is neither ink nor paper") if shaded > _SHADED else field
