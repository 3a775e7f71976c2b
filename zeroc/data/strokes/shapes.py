"""Ideal strokes, and pairs of them. Points are complex, in cells. ``free`` is 0 for ruler and compass."""

from itertools import product

import numpy as np

from zeroc.domains.strokes.definitions import Figure, Stroke, Tolerances
from zeroc.domains.strokes.tracing.skeleton import length_of
from zeroc.domains.strokes.tracing.traces import resampled

POINTS = 65
_ALONG = np.linspace(0, 1, POINTS)
_ELLIPSE, _BOWL, _CROOK, _SPIRAL = range(4)
#: How two strokes are put together: by two ends, an end and a middle, two middles, apart, or by both ends of one.
_CORNER, _TEE, _CROSS, _APART, _SPAN = range(5)


def spin(rng: np.random.Generator) -> complex:
    """Draw a turn."""
    return complex(np.exp(2j * np.pi * rng.random()))


def extent_of(figure: Figure) -> float:
    """Return the longer side of a figure's box."""
    points = np.concatenate([each.path for each in figure])
    return float(max(np.ptp(points.real), np.ptp(points.imag)))


def turned(figure: Figure, turn: complex) -> Figure:
    """Turn and scale a figure about its centre."""
    centre = np.mean([each.path.mean() for each in figure])
    return [Stroke(kind, (path - centre) * turn) for kind, path in figure]


def _scaled(path: np.ndarray, size: float) -> np.ndarray:
    path = resampled(path, POINTS)
    return (path - path.mean()) * size / np.abs(path[::4, None] - path[::4]).max()


def _line(rng: np.random.Generator, free: float) -> np.ndarray:
    bow = np.clip(free * 0.035 * rng.standard_t(5), -0.115, 0.115)
    wave = np.clip(rng.normal(0, 0.014 * free), -0.04, 0.04)
    return _ALONG + 1j * (bow * np.sin(np.pi * _ALONG ** rng.uniform(0.7, 1.4)) + wave * np.sin(2 * np.pi * _ALONG))


def _arc(rng: np.random.Generator, free: float) -> np.ndarray:
    """Part of an ellipse, a bowl with straight sides, a crook, or a spiral."""
    form = rng.choice(4, p=[0.6, 0.22, 0.1, 0.08]) if free else _ELLIPSE
    turns = rng.uniform((58 if free else 30, 150, 110, 220), (305, 215, 200, 450))
    turn = np.radians(turns[form])
    if form == _ELLIPSE:
        angle = rng.uniform(0, 7) + turn * _ALONG
        stretch = 1 + bool(free) * rng.exponential(0.3)
        return np.cos(angle) + 1j * np.sin(angle) * stretch ** min(1, turn / 3)
    # The shares of its length that are straight, before the bend and after it.
    sides = (rng.uniform(0.08, 0.33) + rng.normal(0, 0.04, 2)).clip(0)
    shaft = rng.uniform(0.3, 0.68)
    before, after = sides if form == _BOWL else (shaft if form == _CROOK else 0, 0)
    share = ((_ALONG - before) / (1 - before - after)).clip(0, 1)
    if form == _SPIRAL:
        share = share ** rng.uniform(1.5, 2.2)
    else:
        share = share - rng.uniform(-0.02, 0.05) * np.sin(4 * np.pi * share)
    return np.cumsum(np.exp(1j * turn * share))


def _circle(rng: np.random.Generator, free: float, size: float) -> np.ndarray:
    """An ellipse. A hand makes it lumpy, and stops short of its start or runs past it."""
    past = rng.choice([0, rng.uniform(-0.6, 0), rng.uniform(0, 1.0)], p=[0.5, 0.22, 0.28]) * min(1, 1.5 * free)
    angle = rng.uniform(0, 7) + (2 * np.pi + past) * _ALONG
    lumps = sum(
        rng.normal(0, free * share) * np.cos(n * angle + rng.uniform(0, 7))
        for n, share in ((3, 0.03), (4, 0.012), (5, 0.009))
    )
    drift = rng.normal(0, 0.1 * free) * bool(past) * (np.abs(2 * _ALONG - 1) ** 3) * np.sign(_ALONG - 0.5)
    peak = free * rng.choice([0, 0, rng.uniform(0, 0.25)]) * np.exp(-np.minimum(_ALONG, 1 - _ALONG) / 0.06)
    ring = (1 + lumps + drift + peak) * np.exp(1j * angle)
    flat = np.exp(-rng.exponential(0.55)) if free and rng.random() < 0.8 else 1.0
    return ring.real + 1j * ring.imag * max(flat, min(1, 4.5 / size), 0.11)


def stroke(rng: np.random.Generator, kind: str, size: float, free: float) -> Stroke:
    """Draw one stroke, about the origin, ``size`` across."""
    size = max(size, {"Line": 0, "Arc": 6, "Circle": 5}[kind])
    path = _line(rng, free) if kind == "Line" else _arc(rng, free) if kind == "Arc" else _circle(rng, free, size)
    path = _scaled(path.conj() if rng.random() < 0.5 else path, size)
    return Stroke(kind, path[:: rng.choice([-1, 1])])


def _heading(own: Stroke, place: int) -> complex:
    reach = POINTS if own.kind == "Line" else 3
    way = own.path[min(POINTS - 1, place + reach)] - own.path[max(0, place - reach)]
    return complex(way / abs(way))


def _anchor(rng: np.random.Generator, own: Stroke, at_end: bool) -> tuple[complex, complex]:
    """Choose a point of a stroke, or a circle's centre, and the stroke's heading there."""
    if own.kind == "Circle" and rng.random() < 0.3:
        return complex(own.path.real.max() + own.path.real.min(), own.path.imag.max() + own.path.imag.min()) / 2, 1
    place = 0 if at_end else int(POINTS * rng.uniform(0.04, 0.96))
    return complex(own.path[place]), _heading(own, place)


def joined(rng: np.random.Generator, one: Stroke, other: Stroke, tolerances: Tolerances) -> Stroke:
    """Place a second stroke so that some word holds of the two, or nearly holds."""
    way = rng.choice(5, p=[0.36, 0.3, 0.1, 0.12, 0.12])
    reach = tolerances.reach_of(min(length_of(one.path), length_of(other.path)))
    path = other.path
    if rng.random() < 0.25:
        path = path * length_of(one.path) / length_of(path)
        path = path * np.exp(rng.normal(0, tolerances.length) * rng.choice([0, 1.5]))
    both_lines = one.kind == other.kind == "Line"
    if way == _SPAN and other.kind != "Circle" and not both_lines:
        first = one.path[rng.choice([0, int(rng.integers(24))])]
        last = one.path[rng.choice([-1, int(rng.integers(30, POINTS))])]
        last += rng.choice([0, 0, reach]) * rng.normal() * spin(rng)
        return Stroke(other.kind, first + (path - path[0]) * (last - first) / (path[-1] - path[0]))
    target, along = _anchor(rng, one, way == _CORNER)
    source, heading = _anchor(rng, Stroke(other.kind, path), way in (_CORNER, _TEE))
    stray = np.radians(tolerances.angle) * rng.normal() * rng.choice([0, 0.5, 1.3])
    beside = way == _APART and rng.random() < 0.75
    # The chances that it runs across the first, along it, and any way.
    chance = [0, 1, 0] if beside else [0.33, 0 if both_lines else 0.14, 0.6]
    turn = rng.choice([1j * np.exp(1j * stray), np.exp(1j * stray), spin(rng)], p=np.divide(chance, sum(chance)))
    turn *= rng.choice([-1, 1]) * along
    miss = rng.choice([0, turn, along, spin(rng)], p=[0.52, 0.2, 0.14, 0.14]) * rng.normal(0, 0.9 * reach)
    if way == _APART:
        miss = (1j * along if beside else spin(rng)) * rng.choice([-1, 1]) * rng.uniform(2, 8) ** rng.uniform(1, 1.6)
    return Stroke(other.kind, target + miss + (path - source) * turn / heading)


def are_two(one: Stroke, other: Stroke, pen: float, free: float) -> bool:
    """Tell whether a reader could see two strokes: neither hides the other, nor merely carries it on."""
    apart = np.abs(one.path[:, None] - other.path)
    if max((apart.min(axis) < 0.8 * pen + 0.5).mean() for axis in (0, 1)) > 0.45:
        return False
    if "Circle" in (one.kind, other.kind):
        return True
    least = 0.15 if not free else 0.45 if one.kind == other.kind == "Line" else 0.7
    for a, b in product((one.path, one.path[::-1]), (other.path, other.path[::-1])):
        if abs(a[0] - b[0]) >= 4 + pen:
            continue
        ways = [path[32 if own.kind == "Line" else 6] - path[0] for path, own in ((a, one), (b, other))]
        swerve = abs(np.angle(-ways[0] / ways[1]))
        bends = [np.angle((path[40] - path[20]) / (path[20] - path[0])) for path in (a, b)]
        winding = one.kind == other.kind == "Arc" and bends[0] * bends[1] > 0
        if swerve < least and not winding:
            return False
    return True
