"""Ideal strokes, and pairs of them. Points are complex, in cells. ``free`` is 0 for ruler and compass."""

import numpy as np

from zeroc.domains.strokes.definitions import Stroke, Tolerances
from zeroc.domains.strokes.skeleton import length_of
from zeroc.domains.strokes.traces import resampled

POINTS = 65
_ALONG = np.linspace(0, 1, POINTS)


def spin(rng: np.random.Generator) -> complex:
    """Draw a turn."""
    return complex(np.exp(2j * np.pi * rng.random()))


def _scaled(path: np.ndarray, size: float) -> np.ndarray:
    path = resampled(path, POINTS)
    return (path - path.mean()) * size / np.abs(path[::4, None] - path[::4]).max()


def _line(rng: np.random.Generator, free: float) -> np.ndarray:
    bow, wave = (
        np.clip(free * 0.035 * rng.standard_t(5), -0.115, 0.115),
        np.clip(rng.normal(0, 0.014 * free), -0.04, 0.04),
    )
    return _ALONG + 1j * (bow * np.sin(np.pi * _ALONG ** rng.uniform(0.7, 1.4)) + wave * np.sin(2 * np.pi * _ALONG))


def _arc(rng: np.random.Generator, free: float) -> np.ndarray:
    """Part of an ellipse, a bowl with straight sides, a crook, or a spiral."""
    form = rng.choice(4, p=[0.6, 0.22, 0.1, 0.08]) if free else 0
    turn = np.radians(
        [rng.uniform(58 if free else 30, 305), rng.uniform(150, 215), rng.uniform(110, 200), rng.uniform(220, 450)][
            form
        ]
    )
    if form == 0:
        angle = rng.uniform(0, 7) + turn * _ALONG
        return np.cos(angle) + 1j * np.sin(angle) * (1 + bool(free) * rng.exponential(0.3)) ** min(1, turn / 3)
    before, after = ((rng.uniform(0.08, 0.33) + rng.normal(0, 0.04, 2)).clip(0), (rng.uniform(0.3, 0.68), 0), (0, 0))[
        form - 1
    ]
    share = ((_ALONG - before) / (1 - before - after)).clip(0, 1)
    share = (
        share ** rng.uniform(1.5, 2.2) if form == 3 else share - rng.uniform(-0.02, 0.05) * np.sin(4 * np.pi * share)
    )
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
        path = (
            path
            * length_of(one.path)
            / length_of(path)
            * np.exp(rng.normal(0, tolerances.length) * rng.choice([0, 1.5]))
        )
    if way == 4 and other.kind != "Circle" and (one.kind, other.kind) != ("Line", "Line"):
        first, last = one.path[
            [rng.choice([0, int(rng.integers(24))]), rng.choice([-1, int(rng.integers(30, POINTS))])]
        ]
        last += rng.choice([0, 0, reach]) * rng.normal() * spin(rng)
        return Stroke(other.kind, first + (path - path[0]) * (last - first) / (path[-1] - path[0]))
    (target, along), (source, heading) = _anchor(rng, one, way == 0), _anchor(rng, Stroke(other.kind, path), way < 2)
    stray = np.radians(tolerances.angle) * rng.normal() * rng.choice([0, 0.5, 1.3])
    beside = way == 3 and rng.random() < 0.75
    chance = [0, 1, 0] if beside else [0.33, 0.14 * (other.kind != "Line" or one.kind != "Line"), 0.6]
    turn = rng.choice([1j * np.exp(1j * stray), np.exp(1j * stray), spin(rng)], p=np.divide(chance, sum(chance)))
    turn *= rng.choice([-1, 1]) * along
    miss = rng.choice([0, turn, along, spin(rng)], p=[0.52, 0.2, 0.14, 0.14]) * rng.normal(0, 0.9 * reach)
    if way == 3:
        miss = (1j * along if beside else spin(rng)) * rng.choice([-1, 1]) * rng.uniform(2, 8) ** rng.uniform(1, 1.6)
    return Stroke(other.kind, target + miss + (path - source) * turn / heading)


def rounded(one: Stroke, other: Stroke, share: float) -> tuple[Stroke, Stroke]:
    """Round the corner at which two strokes both start, over a share of the shorter."""
    radius = share * min(length_of(one.path), length_of(other.path))
    kept = [each.path[int(np.ceil(POINTS * radius / length_of(each.path))) :] for each in (one, other)]
    t = np.linspace(0, 1, 9)
    curve = (1 - t) ** 2 * kept[0][0] + 2 * t * (1 - t) * one.path[0] + t**2 * kept[1][0]
    halves = np.append(curve[4:0:-1], kept[0]), np.append(curve[4:-1], kept[1])
    return Stroke(one.kind, resampled(halves[0], POINTS)), Stroke(other.kind, resampled(halves[1], POINTS))


def are_two(one: Stroke, other: Stroke, pen: float, free: float) -> bool:
    """Tell whether a reader could see two strokes: neither hides the other, nor merely carries it on."""
    apart = np.abs(one.path[:, None] - other.path)
    if max((apart.min(axis) < 0.8 * pen + 0.5).mean() for axis in (0, 1)) > 0.45:
        return False
    for a in (one.path, one.path[::-1]) if "Circle" not in (one.kind, other.kind) else ():
        for b in (other.path, other.path[::-1]):
            ways = [path[32 if own.kind == "Line" else 6] - path[0] for path, own in ((a, one), (b, other))]
            swerve = abs(np.angle(-ways[0] / ways[1]))
            bends = [np.angle((path[40] - path[20]) / (path[20] - path[0])) for path in (a, b)]
            winding = one.kind == other.kind == "Arc" and bends[0] * bends[1] > 0
            least = 0.15 if not free else 0.45 if one.kind == other.kind == "Line" else 0.7
            if abs(a[0] - b[0]) < 4 + pen and swerve < least and not winding:
                return False
    return True
