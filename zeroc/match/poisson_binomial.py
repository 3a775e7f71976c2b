"""The law of a count: how many of some independent trials succeed. Counted parts, answers and training share it."""

from typing import Any

import numpy as np

#: A chance that is this near 0 or 1 is taken as that.
SURE = 1e-6


def count_distribution(chances: Any) -> Any:
    """Map the (..., n) chances of some trials to the (..., n + 1) chances of each number of successes.

    These are the coefficients of the product of (1 - p + p z). It takes n^2 steps, on an array or on a tensor,
    whose gradient is kept.

    >>> count_distribution(np.array([1.0, 0.5, 0.5])).tolist()
    [0.0, 0.25, 0.5, 0.25]
    """
    trials = chances.shape[-1]
    # Indexing alone makes the first row, and shifts each later one, alike in NumPy and in torch.
    law = 0 * chances.sum(-1)[..., None][..., np.zeros(trials + 1, int)]
    law[..., 0] = 1
    one_fewer = np.arange(-1, trials)  # It wraps round to the last entry, which is 0 until the last trial.
    for trial in range(trials):
        chance = chances[..., trial, None]
        law = (1 - chance) * law + chance * law[..., one_fewer]
    return law


def chance_of_count(chances: np.ndarray, least: int, most: int | None) -> float:
    """Return the chance that from ``least`` to ``most`` of (n,) trials succeed. Those that are sure cost no time."""
    sure = chances > 1 - SURE
    law = count_distribution(chances[(chances >= SURE) & ~sure])
    counts = np.count_nonzero(sure) + np.arange(len(law))
    allowed = (counts >= least) & (counts <= (len(chances) if most is None else most))
    return float(law[allowed].sum())
