"""Scoring masks, and summarising a trial's examples with bootstrap intervals."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

#: Reported as they are; the rest are percentages.
PLAIN = ("edit distance", "F1", "minutes", "seconds", "milliseconds", "files", "peak MB")
#: Measures that start with this are each one class's accuracy, and are reported as their mean.
BY_CLASS = "accuracy on "
#: Measures that start with this are each the hits, the false and the missed of one thing, and are reported as F1.
F1_OF = "F1 of "
#: An example has a measure that starts with this when the measure of the rest of that name is only an upper bound.
BOUND = "bound on "
#: This entry is no measure. It maps each concept of an episode to the one whose image it picked.
PICKS = "picks"
#: Nor is this. It says why each concept that was left out of an example could not be drawn.
UNDRAWN = "undrawn"
#: In a confusion matrix: the column of what was given no answer.
NOTHING = "nothing"
#: The accuracy of the baseline for solids.
CHAMFER = "Chamfer"
#: The share of answers that are given with a high confidence.
SURE = "sure"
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


def moments(one: np.ndarray, other: np.ndarray) -> list[float]:
    """Return the sums from which a correlation over several examples is pooled."""
    x, y = one.astype(float), other.astype(float)
    return [float(each.sum()) for each in (np.ones_like(x), x, y, x * x, y * y, x * y)]


def _correlation(*sums: np.ndarray, axis: int = -1) -> np.ndarray:
    n, x, y, xx, yy, xy = (each.sum(axis) for each in sums)
    return (n * xy - x * y) / np.sqrt(((n * xx - x * x) * (n * yy - y * y)).clip(1e-30))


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


def _balanced(classes: Sequence[np.ndarray], seed: int) -> tuple[float, float, float]:
    """Return the mean of some classes' accuracies and its 95% interval, resampling within each class."""
    rng = np.random.default_rng(seed)
    resampled = np.mean([rng.choice(each, (2000, len(each))).mean(1) for each in classes], 0)
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return float(np.mean([each.mean() for each in classes])), low, high


def summarise(examples: Sequence[Mapping[str, Any]], seed: int) -> dict[str, dict[str, float]]:
    """Average each measure over the examples that have it; instance counts become F1, and moments a correlation."""
    names = dict.fromkeys(name for example in examples for name in example if name not in (PICKS, UNDRAWN))
    columns = {name: np.array([each[name] for each in examples if name in each], float) for name in names}
    found: dict[str, tuple[float, ...]] = {}
    bounds = {name.removeprefix(BOUND): columns.pop(name) for name in names if name.startswith(BOUND)}
    classes = [columns.pop(name) for name in names if name.startswith(BY_CLASS)]
    if "hits" in columns:
        counts = [columns.pop(name) for name in _COUNTS]
        found["F1"] = (*_interval(counts, _f1, seed), len(counts[0]))
    if classes:
        found["accuracy"] = (*_balanced(classes, seed), sum(map(len, classes)))
    pooled = [name for name, column in columns.items() if column.ndim == 2]
    for name, column in columns.items():
        if name in pooled:
            statistic = _f1 if name.startswith(F1_OF) else _correlation
            found[name] = (*_interval(list(column.T), statistic, seed), len(column))
        else:
            found[name] = (*_interval([column], np.mean, seed, share=name not in PLAIN), len(column))
    summary = {}
    for name, (*numbers, count) in found.items():
        scale, digits = (1, 3) if name in (*PLAIN, *pooled) else (100, 1)
        value, low, high = (round(scale * number, digits) for number in numbers)
        summary[name] = {"value": value, "low": low, "high": high, "n": count}
        if name in bounds and bounds[name].any():
            summary[name]["bound"] = True
    return summary


def outcomes(examples: Sequence[Mapping[str, Any]], seed: int) -> dict[str, Any]:
    """For episodes: return each concept's accuracy, and how often it picked the image of each."""
    if not (episodes := [each[PICKS] for each in examples if PICKS in each]):
        return {}
    right = [{name: float(name == picked) for name, picked in each.items()} for each in episodes]
    names = dict.fromkeys(name for each in episodes for name in each)
    confusion = {name: dict(sorted(Counter(each[name] for each in episodes if name in each).items())) for name in names}
    return {"concepts": summarise(right, seed), "confusion": confusion}
