"""What ``zeroc learn`` says of a new word's quality."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zeroc.core.examples import MarkedImage

#: Below this held-out quality, a word is reported as needing more examples.
_ENOUGH = 0.8


@dataclass(frozen=True)
class Report:
    """How well the new word does on examples that it was not trained on, and on near misses."""

    summary: str
    too_few: bool
    warnings: tuple[str, ...] = ()


def _interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval. The share is a mean over each case's turns, so it need not be a whole number of cases."""
    spread = 1.96**2 / count
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return max(0, (share + spread / 2 - half) / (1 + spread)), (share + spread / 2 + half) / (1 + spread)


def f1_interval(f1: float, cases: int) -> list[float]:
    """F1 is no share of cases, but F1 / (2 - F1) is: the hits among hits, misses and false alarms."""
    return [2 * each / (1 + each) for each in _interval(f1 / (2 - f1), cases)]


def _of(passed: Sequence[bool] | np.ndarray) -> str:
    low, high = _interval(sum(passed) / len(passed), len(passed))
    return f"{sum(passed)} of {len(passed)} near misses ({low:.0%} to {high:.0%})"


def _few(name: str, too_few: bool) -> list[str]:
    return [f"the examples are too few, or too unlike each other, to settle {name}; add more"] if too_few else []


def of_relation(name: str, groups: Sequence[str], passed: float, fooled: float, moved: np.ndarray) -> Report:
    """Word a relation's report. A moved pair may still be an instance, so those give no warning."""
    low, high = _interval(passed, len(moved))
    too_few = passed < _ENOUGH or fooled > _ENOUGH
    summary = (
        f"it reads {' and '.join(groups)}, and holds of {passed:.0%} of held-out examples (95% interval {low:.0%} to "
        f"{high:.0%}), of {fooled:.0%} of chance pairs, and of {_of(moved)}, which are examples with one mask moved"
    )
    return Report(summary, too_few, tuple(_few(name, too_few)))


def of_primitive(name: str, f1: float, apart: Sequence[MarkedImage], fired: Sequence[tuple[str, bool]]) -> Report:
    """Word a primitive's report."""
    low, high = f1_interval(f1, sum(len(one.masks) for one in apart))
    summary = f"F1 {f1:.2f} (95% interval {low:.2f} to {high:.2f}) on {len(apart)} held-out image(s)"
    summary += ", before it was trained on those too"
    kinds = ", ".join(dict.fromkeys(kind for kind, taken in fired if taken))
    advice = f"{name} also fires on {kinds}; if those are not instances, add images of them with no mask"
    summary += f"; it fires on {_of([taken for _, taken in fired])}" if fired else ""
    warnings = _few(name, f1 < _ENOUGH)
    if kinds:
        warnings.append(advice)
    return Report(summary, f1 < _ENOUGH, tuple(warnings))
