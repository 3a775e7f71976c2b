"""Least squares on many tries at once."""

from collections.abc import Callable, Iterable

import numpy as np

_NUDGE = 1e-5


def descended(
    misses: Callable[[np.ndarray], Iterable[np.ndarray]], tries: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Take Levenberg-Marquardt steps on (tries, parts, numbers). Return them with their costs, the best first."""
    count, size = len(tries), tries[0].size
    nudges = _NUDGE * np.eye(size + 1, size, -1).reshape(-1, *tries.shape[1:])

    def missed(own: np.ndarray) -> np.ndarray:
        return np.stack(list(misses(own)), 1)

    damping = np.full(count, 0.05)
    cost = (missed(tries) ** 2).sum(1)
    for _ in range(steps):
        nudged = (tries[:, None] + nudges).reshape(-1, *tries.shape[1:])
        found = missed(nudged).reshape(count, size + 1, -1)
        slopes = ((found[:, 1:] - found[:, :1]) / _NUDGE).clip(-20, 20)
        normal = slopes @ slopes.swapaxes(1, 2) + damping[:, None, None] * np.eye(size)
        moved = tries - np.linalg.solve(normal, slopes @ found[:, 0, :, None]).reshape(tries.shape)
        after = (missed(moved) ** 2).sum(1)
        better = after < cost
        tries = np.where(better[:, None, None], moved, tries)
        cost = np.where(better, after, cost)
        damping *= np.where(better, 0.4, 5)
    return tries[np.argsort(cost)], np.sort(cost)
