"""The peaks of a profile, and the corners of a path.

SciPy and scikit-image give the same answers, but both import ``scipy.signal``, which takes as long as torch does.
"""

import numpy as np


def peaks_of(profile: np.ndarray, height: float, prominence: float) -> np.ndarray:
    """Return the places of the local maxima that are this high and this prominent. That of a plateau is its middle."""
    slopes = np.diff(profile)
    steps = np.flatnonzero(slopes)
    rising = slopes[steps] > 0
    tops = np.flatnonzero(rising[:-1] & ~rising[1:])
    places = (steps[tops] + 1 + steps[tops + 1]) // 2
    places = places[profile[places] >= height]
    cols = [max(_col(profile[place::-1]), _col(profile[place:])) for place in places.tolist()]
    return places[profile[places] - cols >= prominence]


def _col(side: np.ndarray) -> float:
    """Return the lowest value of a profile before it first rises above its start."""
    return side[np.maximum.accumulate(side) <= side[0]].min()


def corners_of(path: np.ndarray, tolerance: float) -> np.ndarray:
    """Keep the complex points of a polygon that follows a path to within a tolerance, as Douglas and Peucker do."""
    kept, spans = [0, len(path) - 1], [(0, len(path) - 1)]
    while spans:
        start, end = spans.pop()
        gaps = _gaps(path[start + 1 : end], path[start], path[end])
        if gaps.max(initial=0) > tolerance:
            corner = start + 1 + int(gaps.argmax())
            kept.append(corner)
            spans += [(start, corner), (corner, end)]
    return path[np.unique(kept)]


def _gaps(points: np.ndarray, start: complex, end: complex) -> np.ndarray:
    """Measure how far some points are from a segment."""
    chord = end - start
    normal = -np.arctan2(chord.real, chord.imag)
    cosine, sine = np.cos(normal), np.sin(normal)
    from_line = np.abs(points.real * cosine + points.imag * sine - (start.real * cosine + start.imag * sine))
    ends = points - np.array([[start], [end]])
    along = ends.real * chord.real + ends.imag * chord.imag
    from_ends = np.sqrt(ends.real**2 + ends.imag**2).min(0)
    return np.where((along[0] > 0) & (along[1] < 0), from_line, from_ends)
