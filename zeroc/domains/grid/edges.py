"""The straight edges of a picture: where, along one axis, its colour changes."""

from typing import NamedTuple

import numpy as np
import scipy

#: The edges along an axis are sought in about this many of the lines that run along it.
_LINES = 512
#: A change that is under this share of the strongest nearby is its ringing.
_RINGING = 0.45
#: The deepest frame, in pixels.
_FRAME = 5
#: Light counts for more than hue, which JPEG blurs.
_TONES = np.array([[0.299, 0.587, 0.114], [-0.135, -0.265, 0.4], [0.4, -0.335, -0.065]], np.float32).T


class Edges(NamedTuple):
    """Bands of change along one axis. A place is in pixels, counted from the outer side of the first."""

    centres: np.ndarray
    #: From a band's first change to its last: 0 for a sharp edge, and the width of a sharp rule.
    widths: np.ndarray
    length: int
    #: The depth of the bands that run along a side, as a frame does. They are not listed.
    rim: int


def changes(picture: np.ndarray, sharp: bool) -> np.ndarray:
    """Return how strongly each column of a picture differs from the next, where it differs most.

    In a ``sharp`` picture every difference counts, and counts alike.
    """
    if sharp:
        return (picture[:, 1:] != picture[:, :-1]).any(0).any(1).astype(float)
    tones = picture[:: max(1, len(picture) // _LINES)].astype(np.float32) @ _TONES
    rows = len(tones) // 3 * 3
    tones = (tones[0:rows:3] + tones[1:rows:3] + tones[2:rows:3]) / 3
    steps = np.diff(tones, axis=1)
    strength = np.sqrt(np.einsum("yxc,yxc->yx", steps, steps))
    strength[strength < _RINGING * scipy.ndimage.maximum_filter(strength, (5, 9))] = 0
    return strength.max(0, initial=0)


def edges_of(profile: np.ndarray, floor: float, gap: int) -> Edges:
    """Gather the changes above ``floor``. Those within ``gap`` pixels are one edge, as the sides of a rule are."""
    length, places = len(profile) + 1, np.flatnonzero(profile > floor) + 1
    if not len(places):
        return Edges(np.zeros(0), np.zeros(0), length, 0)
    starts = np.flatnonzero(np.diff(places, prepend=-np.inf) > gap)
    first, last = places[starts], np.maximum.reduceat(places, starts)
    weights = profile[places - 1]
    centres = np.add.reduceat(weights * places, starts) / np.add.reduceat(weights, starts)
    depths = np.minimum(last, length - first)
    inner = depths > min(gap, _FRAME)
    return Edges(centres[inner], (last - first)[inner], length, int(depths[~inner].max(initial=0)))
