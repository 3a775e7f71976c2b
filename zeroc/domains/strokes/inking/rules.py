"""The printed lines that run right across a page: a margin's, a major grid's, and rules as dark as the pen."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

#: The columns in which lines are looked for, and the slopes that are tried: a page may lie three degrees askew.
_COLUMNS, _SLOPE = 48, 0.055


def _crossing(marked: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the first and last rows of the straight lines that run right across, and their slope."""
    height, width = marked.shape
    columns = np.linspace(0.01 * width, 0.99 * width - 1, _COLUMNS).astype(int)
    strips = np.pad(ndimage.maximum_filter1d(marked[:, columns], 3, 0), ((0, 1), (0, 0)))
    best, chosen = np.zeros(height, bool), 0.0
    if strips[:, 0].any() and strips[:, -1].any():
        for slope in sorted(np.linspace(-_SLOPE, _SLOPE, 2 * int(_SLOPE * width / 2) + 1).tolist(), key=abs):
            rows = np.arange(height)[:, None] + (slope * (columns - width / 2)).round().astype(int)
            seen = strips[np.where((rows >= 0) & (rows < height), rows, height), np.arange(_COLUMNS)]
            full = seen.mean(1) > 0.92
            best, chosen = (full, slope) if full.sum() > best.sum() else (best, chosen)
    return np.flatnonzero(np.diff(best, prepend=False, append=False)).reshape(-1, 2), chosen


def _is_ruling(runs: np.ndarray, height: int) -> bool:
    """Rules are many, thin, evenly spaced and all over the page."""
    if len(runs) < 6:
        return False
    gaps, thick = np.diff(runs.mean(1)), np.median(runs[:, 1] - runs[:, 0])
    usual = np.median(gaps)
    even = np.mean(np.abs(gaps - usual) < 2 + 0.1 * usual) > 0.7 and usual > 2.5 * thick
    return bool(even and usual * (len(runs) + 4) > height and runs[0, 0] + height - runs[-1, 1] > 4)


def _bands(marked: np.ndarray, runs: np.ndarray, slope: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the pixels along each line, with a margin."""
    height, width = marked.shape
    drift = (slope * (np.arange(width) - width / 2)).round().astype(int)
    for start, stop in runs.tolist():
        yield (np.arange(start - 2, stop + 2)[:, None] + drift).clip(0, height - 1), np.arange(width)


def printed_lines(depth: np.ndarray, marked: np.ndarray, hidden: np.ndarray, deepest: float) -> np.ndarray:
    """Return the depth of the lines that cross the whole page, and are fainter than ``deepest``, along each.

    They may be ``hidden`` on the way.
    """
    found = np.zeros_like(depth)
    for own, layer, seen, under in ((found, depth, marked, hidden), (found.T, depth.T, marked.T, hidden.T)):
        for band in _bands(seen, *_crossing(seen | under)):
            shown = layer[band].max(0)[~under[band].any(0)]
            level = np.quantile(shown, 0.15) if len(shown) else deepest  # The pen may have gone over most of it.
            if level < deepest:
                own[band] = np.maximum(own[band], level)
    return found


def without_rules(ink: np.ndarray) -> np.ndarray:
    """Clear a ruling that is as strong as the pen. Ink stays where it passes through a rule."""
    marked = ink > 0.5
    level = _crossing(marked)
    if not _is_ruling(level[0], len(ink)):
        return ink
    cleared = ink.copy()
    for own, layer, lines in ((cleared, marked, level), (cleared.T, marked.T, _crossing(marked.T))):
        for band in _bands(layer, *lines):
            own[band] *= _passing(layer[band])
    return cleared


def _passing(inked: np.ndarray) -> np.ndarray:
    """In a band along a rule, keep the columns at which ink enters or leaves."""
    return inked & ndimage.binary_closing(np.pad(inked[0] | inked[-1], 6), np.ones(7, bool))[6:-6]
