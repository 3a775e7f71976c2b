"""Scoring masks, and summarising a trial's examples with bootstrap intervals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

#: Reported as they are; the rest are percentages.
PLAIN = ("edit distance", "F1")
_COUNTS = ("hits", "false", "missed")


def iou(found: np.ndarray, true: np.ndarray) -> float:
    """Return intersection over union; two empty masks agree."""
    union = int((found | true).sum())
    return int((found & true).sum()) / union if union else 1.0


def count_instances(found: Iterable[np.ndarray], true: Iterable[np.ndarray]) -> dict[str, float]:
    """Count instances, given as (n, 2) pixels. Only an identical set of pixels is a hit."""
    ours, theirs = ([frozenset(map(tuple, np.asarray(pixels).tolist())) for pixels in side] for side in (found, true))
    hits = len(set(ours) & set(theirs))
    alarms = {} if theirs else {"false alarms": float(bool(ours))}
    return {"hits": hits, "false": len(ours) - hits, "missed": len(set(theirs)) - hits, **alarms}


def _f1(hits: np.ndarray, false: np.ndarray, missed: np.ndarray, axis: int = -1) -> np.ndarray:
    twice = 2 * hits.sum(axis)
    return twice / np.maximum(1, twice + false.sum(axis) + missed.sum(axis))


def _interval(
    columns: Sequence[np.ndarray], statistic: Callable[..., Any], seed: int, share: bool = False
) -> tuple[float, float, float]:
    """Return a statistic and its 95% interval."""
    value, count = float(statistic(*columns)), len(columns[0])
    if share and np.isin(columns[0], (0, 1)).all():
        # The bootstrap would claim certainty when every example is right.
        low, high = stats.binomtest(int(columns[0].sum()), count).proportion_ci(method="wilson")
    elif count < 2:
        low = high = value
    else:
        resampled = stats.bootstrap(
            columns, statistic, n_resamples=2000, paired=True, method="percentile", rng=np.random.default_rng(seed)
        )
        low, high = resampled.confidence_interval
    return value, float(low), float(high)


def summarise(examples: Sequence[Mapping[str, float]], seed: int) -> dict[str, dict[str, float]]:
    """Average each measure over the examples that have it; instance counts become F1."""
    names = dict.fromkeys(name for example in examples for name in example)
    columns = {name: np.array([each[name] for each in examples if name in each], float) for name in names}
    found = {}
    if "hits" in columns:
        counts = [columns.pop(name) for name in _COUNTS]
        found["F1"] = (*_interval(counts, _f1, seed), len(counts[0]))
    found |= {
        name: (*_interval([column], np.mean, seed, name not in PLAIN), len(column)) for name, column in columns.items()
    }
    summary = {}
    for name, (*numbers, count) in found.items():
        value, low, high = (round(number, 3) if name in PLAIN else round(100 * number, 1) for number in numbers)
        summary[name] = {"value": value, "low": low, "high": high, "n": count}
    return summary
