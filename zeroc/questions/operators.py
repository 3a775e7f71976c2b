"""The soft operators: NeSyCoCo's, on scores in [0, 1], and LEFT's, on logits.

Objects lie along the last axis wherever an operator reduces.
"""

import torch
from torch import Tensor


def _comparison(name: str, first: Tensor, second: Tensor) -> Tensor:
    """Return the logit of a comparison of soft counts: the paper's formulas with tau = 4 and gamma = 1/2."""
    difference = second - first if name == "less_than" else first - second
    return 4 - 8 * difference.abs() if name == "equal" else 4 * difference - 2


class NeSyCoCo:
    """and = product, or = exists = max, not = 1 - a, count = sum."""

    true, false = 1.0, 0.0

    def __init__(self, training: bool = False) -> None:
        self.training = training

    def score(self, logits: Tensor) -> Tensor:
        """Turn a predicate's logits into truth values."""
        return logits.sigmoid()

    def probability(self, value: Tensor) -> Tensor:
        """Turn truth values into numbers in [0, 1]."""
        return value

    def both(self, one: Tensor, other: Tensor) -> Tensor:
        """Conjoin."""
        return one * other

    def negate(self, value: Tensor) -> Tensor:
        """Negate."""
        return 1 - value

    def iota(self, value: Tensor) -> Tensor:
        """Weigh the objects that "the" may mean. In evaluation the best gets 1, unless nothing fits at all."""
        return value if self.training else value / value.amax(-1, keepdim=True).clamp(min=1e-3)

    def select(self, value: Tensor, weight: Tensor) -> Tensor:
        """Read a predicate at the object that an iota means."""
        return (value * weight).amax(-1)

    def count(self, value: Tensor) -> Tensor:
        """Count softly."""
        return value.sum(-1)

    def compare(self, name: str, first: Tensor, second: Tensor) -> Tensor:
        """Compare two counts."""
        return self.score(_comparison(name, first, second))


class LEFT(NeSyCoCo):
    """The baseline: and = min, not = negation, iota = softmax, all on raw logits."""

    true, false = 10.0, -10.0

    def score(self, logits: Tensor) -> Tensor:
        return logits.nan_to_num(posinf=self.true, neginf=self.false)

    def probability(self, value: Tensor) -> Tensor:
        return value.sigmoid()

    def both(self, one: Tensor, other: Tensor) -> Tensor:
        return torch.minimum(one, other)

    def negate(self, value: Tensor) -> Tensor:
        return -value

    def iota(self, value: Tensor) -> Tensor:
        return value.softmax(-1)

    def select(self, value: Tensor, weight: Tensor) -> Tensor:
        return (value * weight).sum(-1)

    def count(self, value: Tensor) -> Tensor:
        return (value.sigmoid() if self.training else (value > 0).float()).sum(-1)


OPERATORS = {"nesycoco": NeSyCoCo, "left": LEFT}
