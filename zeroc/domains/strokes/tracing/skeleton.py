"""Thinning one figure's ink to a graph of branches. Points are complex: x + iy, with y downwards."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from zeroc.core.cells import stretches


class Branch(NamedTuple):
    """A stretch of centre line from one node to another: an end or a junction. A loop has the same node twice."""

    start: int
    stop: int
    points: np.ndarray

    def reversed(self) -> "Branch":
        """Return it walked from the other end."""
        return Branch(self.stop, self.start, self.points[::-1])


def length_of(points: np.ndarray) -> float:
    """Measure a path."""
    return float(np.abs(points[1:] - points[:-1]).sum())


def spans_of(points: np.ndarray) -> np.ndarray:
    """Return how far some points reach along each of sixteen directions."""
    return np.ptp((points * np.exp(1j * np.pi * np.arange(16) / 16)[:, None]).real, axis=1)


def depths_of(mask: np.ndarray) -> np.ndarray:
    """Return each pixel's distance from the paper, in a mask with a blank border. The work follows the ink alone."""
    rows, columns = np.nonzero(mask)
    # How far the paper is along each row, from the runs of ink; and then by way of the rows above and below.
    starts = np.flatnonzero(~mask[rows, columns - 1])
    lengths = np.diff(starts, append=len(rows))
    along = np.arange(len(rows)) - np.repeat(starts, lengths)
    least = np.minimum(along + 1, np.repeat(lengths, lengths) - along) ** 2
    squares, pixels = np.zeros(mask.size), rows * mask.shape[1] + columns
    squares[pixels], step = least, 1
    going = np.flatnonzero(least > 1)
    while len(going):
        above, below = (squares[pixels[going] + way * step * mask.shape[1]] for way in (-1, 1))
        least[going] = np.minimum(least[going], step**2 + np.minimum(above, below))
        step += 1
        going = going[least[going] > step**2]
    squares[pixels] = np.sqrt(least)
    return squares.reshape(mask.shape)


def _neighbours(thin: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
    """List each pixel's neighbours. A diagonal step counts only where no two straight steps do the same."""
    width, flat = thin.shape[1], thin.ravel()
    pixels = np.flatnonzero(flat)
    rows, columns = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]).T
    around = pixels[:, None] + rows * width + columns
    linked = flat[around]
    linked[:, 4:] &= ~(flat[around[:, 4:] - columns[4:]] | flat[around[:, 4:] - rows[4:] * width])
    others: list[int] = pixels.searchsorted(around[linked]).tolist()
    return pixels % width + 1j * (pixels // width), stretches(others, linked.sum(1))


def _walked(thin: np.ndarray) -> list[Branch]:
    points, beside = _neighbours(thin)
    nodes = [pixel for pixel, others in enumerate(beside) if len(others) != 2]
    seen, arrived, branches = set(nodes), set(), []
    for start in [*nodes, *range(len(beside))]:
        if len(beside[start]) == 2 and start in seen:
            continue
        if not beside[start] and start not in arrived:
            arrived.add(start)
            branches.append(Branch(start, start, points[[start]]))
        for step in beside[start]:
            if (start, step) in arrived:
                continue
            path = [start, step]
            while len(beside[path[-1]]) == 2 and path[-1] != start:
                path.append(sum(beside[path[-1]]) - path[-2])
            seen.update(path)
            arrived |= {(start, step), (path[-1], path[-2])}
            branches.append(Branch(start, path[-1], points[path]))
    return branches


def degrees_of(branches: list[Branch]) -> Counter[int]:
    """Count the ends of branches at each node."""
    return Counter(node for branch in branches for node in branch[:2])


def _spliced(branches: list[Branch]) -> list[Branch]:
    """Join the two branches of each node that has only two."""
    kept, at = dict(enumerate(branches)), dict[int, list[int]]()
    for number, branch in kept.items():
        at.setdefault(branch.start, []).append(number)
        at.setdefault(branch.stop, []).append(number)
    for node, numbers in at.items():
        if len(numbers) == 2 and numbers[0] != numbers[1]:
            one, other = kept[numbers[0]], kept.pop(numbers[1])
            one = one if one.stop == node else one.reversed()
            other = other if other.start == node else other.reversed()
            kept[numbers[0]] = Branch(one.start, other.stop, np.concatenate([one.points, other.points[1:]]))
            at[other.stop][at[other.stop].index(numbers[1])] = numbers[0]
    return list(kept.values())


def _without_spurs(branches: list[Branch], radius: np.ndarray, spur: float) -> list[Branch]:
    """Drop the twigs that thinning grows into the corners of a broad stroke, and its tiny loops."""
    degree = degrees_of(branches)

    def is_spur(branch: Branch) -> bool:
        branch = branch if degree[branch.start] >= degree[branch.stop] else branch.reversed()
        if branch.start == branch.stop:
            return degree[branch.start] > 2 and len(branch.points) < 8
        if not degree[branch.stop] == 1 < degree[branch.start]:
            return False
        root, tip = (radius[int(point.imag), int(point.real)] for point in branch.points[[0, -1]])
        return length_of(branch.points) + tip < spur * root + 1

    return _spliced([branch for branch in branches if not is_spur(branch)]) or branches[:1]


def _contracted(branches: list[Branch], radius: np.ndarray, blot: float) -> list[Branch]:
    """Make one junction of those that lie in the same blot of ink, as the two of a crossing do."""
    degree = degrees_of(branches)
    place = {node: b.points[-end] for b in branches for end, node in enumerate((b.start, b.stop))}
    wide = {node: radius[int(point.imag), int(point.real)] for node, point in place.items()}
    group, kept = {node: [node] for node in place}, []
    for branch in sorted(branches, key=lambda branch: len(branch.points)):
        one, other = group[branch.start], group[branch.stop]
        span = max(length_of(branch.points), *(abs(place[a] - place[b]) for a in one for b in other))
        if min(degree[branch.start], degree[branch.stop]) < 3 or span > blot * (wide[branch.start] + wide[branch.stop]):
            kept.append(branch)
        elif one is not other:
            group.update(dict.fromkeys(one + other, one + other))
    centre = {node: place[node] if len(own) == 1 else np.mean([place[n] for n in own]) for node, own in group.items()}
    found = []
    for start, stop, points in kept:
        ends = [centre[start], centre[stop]]
        inner = points[1:-1]
        for node, end in zip((start, stop), ends, strict=True):  # Thinning bends a branch as it nears a junction.
            inner = inner[np.abs(inner - end) > wide[node]] if degree[node] > 2 else inner
        found.append(Branch(group[start][0], group[stop][0], np.concatenate([ends[:1], inner, ends[1:]])))
    return _spliced(found) or branches[:1]


def branches_of(mask: np.ndarray, blot: float = 0.55, spur: float = 1.9) -> tuple[list[Branch], np.ndarray]:
    """Return the branches of a nonempty mask with a blank border, and each pixel's distance from the paper.

    Two junctions are one if they are within ``blot`` times the ink's width there. A dead end is dropped unless it
    reaches ``spur`` times the ink's radius from its junction.
    """
    holes = ndimage.label(~mask)[0]
    pen = 2 * mask.sum() / max(1, np.count_nonzero(np.diff(mask)) + np.count_nonzero(np.diff(mask, axis=0)))
    mask = mask | (np.bincount(holes.ravel()) < min(0.4 * pen**2 + 2, 0.002 * mask.size))[holes]
    radius = depths_of(mask)
    thin = skeletonize(mask, method="lee") > 0
    branches = _walked(thin if thin.any() else radius == radius.max())
    return _contracted(_without_spurs(_without_spurs(branches, radius, spur), radius, spur), radius, blot), radius
