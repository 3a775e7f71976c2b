"""Taking the printed rules off lined or squared paper."""

import numpy as np
from scipy import ndimage

#: The columns in which rules are looked for, and the slopes that are tried: a page may lie three degrees askew.
_COLUMNS, _SLOPE = 48, 0.055
#: The least contrast of a rule with the paper beside it, in grey levels.
_FAINTEST = 7


def _rules(ridge: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the strength of any thin line that runs right across at each row, those lines' rows, and their slope."""
    height, width = ridge.shape
    columns = np.linspace(0.02 * width, 0.98 * width - 1, _COLUMNS).astype(int)
    slopes = np.linspace(-_SLOPE, _SLOPE, 2 * int(_SLOPE * width / 2) + 1) if width > 40 else np.zeros(1)
    strips = np.pad(ndimage.maximum_filter1d(ridge[:, columns], 3, 0), ((0, 1), (0, 0)))
    best = (-1.0, ridge[:, 0], 0.0)
    for slope in sorted(slopes.tolist(), key=abs):
        rows = np.arange(height)[:, None] + (slope * (columns - width / 2)).round().astype(int)
        seen = strips[np.where((rows >= 0) & (rows < height), rows, height), np.arange(_COLUMNS)]
        profile = np.partition(seen, _COLUMNS // 12, 1)[:, _COLUMNS // 12].astype(np.float32)
        best = max(best, (float(profile.var()), profile, slope), key=lambda each: each[0])
    _, profile, slope = best
    low, usual = np.quantile(profile, [0.1, 0.5])  # Noise has ridges too.
    profile = profile - usual
    runs = ndimage.find_objects(ndimage.label(profile > max(_FAINTEST, 5 * (usual - low), 0.3 * profile.max()))[0])
    return profile, np.array([(run.start, run.stop) for (run,) in runs]).reshape(-1, 2), slope


def _is_ruling(profile: np.ndarray, runs: np.ndarray, darkest: float) -> bool:
    """Rules are evenly spaced. They are also fainter than the ink, or else many, thin and all over the page."""
    if len(runs) < 2:
        return False
    gaps, thick = np.diff(runs.mean(1)), np.median(runs[:, 1] - runs[:, 0])
    usual = np.median(gaps)
    even = np.mean(np.abs(gaps - usual) < 2 + 0.1 * usual) > 0.7 and usual > 2.5 * thick
    all_over = len(runs) >= 6 and usual * (len(runs) + 4) > len(profile) and runs[0, 0] + len(profile) - runs[-1, 1] > 4
    return bool(even and (profile.max() < 0.7 * darkest or all_over))


def without_rules(picture: np.ndarray) -> np.ndarray:
    """Paint evenly spaced lines that cross the whole page in the paper's colour, and a margin's line with them.

    Ink stays where it is darker than a rule, and where it passes through one.
    """
    grey = np.minimum(np.minimum(picture[..., 0], picture[..., 1]), picture[..., 2])
    grey = grey if np.median(grey[::4, ::4]) > 110 else 255 - picture[..., 1]
    reach = 2 * max(3, max(grey.shape) // 200) + 1
    darkest = float(np.median(grey[::4, ::4])) - float(np.quantile(grey, 0.0005))

    def ridge(layer: np.ndarray) -> np.ndarray:
        return ndimage.grey_closing(layer, (reach, 1)) - layer

    # Most pictures have no row that is marked at both margins, and are passed over at once.
    edges = [ridge(grey[:, [int(share * (grey.shape[1] - 1))]]) > _FAINTEST for share in (0.03, 0.97)]
    if min(grey.shape) < 24 or any(ndimage.label(edge)[1] < 2 for edge in edges):
        return picture
    found = [_rules(ridge(layer)) for layer in (grey, grey.T)]
    if not _is_ruling(*found[0][:2], darkest):
        return picture
    ruled = np.zeros(grey.shape, bool)
    for marked, layer, (_, runs, slope) in zip((ruled, ruled.T), (grey, grey.T), found, strict=True):
        height, width = layer.shape
        dark = ndimage.grey_closing(layer, (4 * reach, 4 * reach)).astype(np.float32) - layer
        for start, stop in runs.tolist():
            rows = np.arange(start - 2, stop + 2)[:, None] + (slope * (np.arange(width) - width / 2)).round().astype(
                int
            )
            band = rows.clip(0, height - 1), np.arange(width)
            level = float(np.quantile(dark[band].max(0), 0.5))
            inked = dark[band] > (level + darkest) / 2 if level < 0.7 * darkest else _passing(dark[band] > level / 2)
            marked[band] |= ~inked
    paper = ndimage.grey_closing(grey, (4 * reach, 4 * reach)).astype(np.float32)
    shade = (paper / max(1.0, float(np.median(paper[::4, ::4]))))[ruled, None]
    cleaned = picture.copy()
    cleaned[ruled] = (shade * np.median(picture[::4, ::4], (0, 1))).clip(0, 255)
    return cleaned


def _passing(inked: np.ndarray) -> np.ndarray:
    """In a band along a rule as dark as the pen, keep the columns at which ink enters or leaves."""
    return inked & ndimage.binary_closing(np.pad(inked[0] | inked[-1], 6), np.ones(7, bool))[6:-6]
