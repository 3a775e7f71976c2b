"""The energy of a ``where`` line, on whole arrays of placements at once."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zeroc.concepts.expressions import Comparison, Measurement, estimate, nodes
from zeroc.concepts.shortfalls import shortfall
from zeroc.core.estimates import Estimate
from zeroc.core.gauge import Gauge
from zeroc.core.tables import FAILED, MISSING, UNKNOWN, energy_of

#: A line that fails by little costs up to this much less than ``FAILED``, so that the nearest match is the nearest.
_NEARLY = 1.0
#: A box is in whole pixels, and may lie this far within the centre lines.
_ROUNDED = 2.0


def subjects_of(gauge: Gauge, named: Sequence[Sequence[tuple[int, ...]]]) -> np.ndarray:
    """Given the candidates of each thing that a name stands for in each placement, return (placements, 2).

    Those are the subject of them all, or ``MISSING`` if any is; and how many things there are.
    """
    rows = []
    for things in named:
        candidates = [candidate for own in things for candidate in own]
        rows.append((MISSING if MISSING in candidates else gauge.subject(candidates), len(things)))
    return np.array(rows, int).reshape(-1, 2)


def within_reach(
    gauge: Gauge, line: Comparison, placed: Mapping[str, int], name: str, others: np.ndarray
) -> np.ndarray:
    """Mark the candidates for one name that a line may allow, if it bounds their distance from a ``placed`` one.

    That takes only their boxes, so a part that has no joint is not scored against a whole page.
    """
    keep = np.ones(len(others), bool)
    for sign, pair in zip(line.operators, pairwise(line.sides), strict=True):
        less, more = pair if sign in ("<", "<=") else pair[::-1]
        if sign in ("==", "!=") or not isinstance(less, Measurement) or less.measure != "distance":
            continue
        taken = [node for node in nodes(more) if isinstance(node, Measurement)]
        is_known = all(each.measure != "count" and placed.keys() >= set(each.parts) for each in taken)
        if is_known and name in less.parts and (anchors := placed.keys() & less.parts):
            most = estimate(more, lambda each: gauge.take(each.measure, *map(placed.__getitem__, each.parts))).value
            keep &= gauge.gaps(placed[anchors.pop()], others) <= most + _ROUNDED
    return keep


class Outcome(NamedTuple):
    """How one line fares in one placement."""

    #: The value of each side. One that has none is not finite.
    sides: tuple[float, ...]
    #: Why it fails, if it does.
    shortfall: str


class Evaluation:
    """A line, on what ``subjects_of`` gives for each of its names. The axes before the last broadcast."""

    def __init__(self, gauge: Gauge, line: Comparison, subjects: Mapping[str, np.ndarray]) -> None:
        self.line = line
        #: ``MISSING`` where a part is, and otherwise 0.
        self.absent: np.ndarray = reduce(np.minimum, (each[..., 0].clip(max=0) for each in subjects.values()))
        present = {
            name: np.where(each[..., 0] == MISSING, gauge.subject(()), each[..., 0]) for name, each in subjects.items()
        }

        def take(wanted: Measurement) -> Estimate:
            if wanted.measure == "count":
                return Estimate(subjects[wanted.parts[0]][..., 1].astype(float))
            return gauge.take(wanted.measure, *map(present.__getitem__, wanted.parts))

        with np.errstate(all="ignore"):
            self._taken = {each: take(each) for each in line.measurements}
            sides = line.estimates(self._taken.__getitem__)
            self._sides = np.array([each.value + np.zeros(self.absent.shape) for each in sides])
            logits = [each + np.zeros(self.absent.shape) for each in line.logits(sides)]
            self._logits = np.nan_to_num(logits, nan=-np.inf)
            sizes = np.abs(self._sides)
            missed = np.nan_to_num(np.abs(np.diff(self._sides, axis=0)) / (sizes[1:] + sizes[:-1] + 1), nan=1.0)
        energy = np.minimum(energy_of(self._logits), FAILED - _NEARLY * (1 - missed)).max(0)
        self.energy = np.where(self.absent == MISSING, UNKNOWN, energy)

    def outcome(self, row: int) -> Outcome | None:
        """Spell out one of a flat list of placements, unless it lacks a part."""
        if self.absent[row] == MISSING:
            return None
        sides, logits = tuple(self._sides[:, row].tolist()), self._logits[:, row]
        if logits.min() >= 0:
            return Outcome(sides, "")
        taken = {each: float(estimate.value[row]) for each, estimate in self._taken.items()}
        return Outcome(sides, shortfall(self.line, int(logits.argmin()), sides, taken))
