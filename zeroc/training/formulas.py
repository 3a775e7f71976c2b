"""The formula of each term of the objective, on energies. ``sources/`` holds the masks that they are applied to.

``contrast``, ``kl``, ``pos_std``, ``em`` and ``neg`` are the terms of ZeroC's objective.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

#: The energy of a true instance. Any other mask lies higher, the further it is from one.
TRUE_LEVEL = -1.5
#: The weight of the penalty on squared energies.
SQUARES = 0.1


def mean(values: Tensor, weight: Tensor) -> Tensor:
    """Return the weighted mean, or 0 if nothing has weight. A Boolean weight marks the values that count."""
    return (values * weight).sum() / weight.sum().clamp(min=1e-6)


def contrast(positive: Tensor, negative: Tensor, counted: Tensor) -> Tensor:
    """Return the mean of E+ - E- + a (E+^2 + E-^2), over the negatives that are counted."""
    return mean(positive - negative + SQUARES * (positive**2 + negative**2), counted.float())


def pos_std(positive: Tensor, counted: Tensor) -> Tensor:
    """Return the standard deviation of the counted E+."""
    weight = counted.float()
    return (mean((positive - mean(positive, weight)) ** 2, weight) + 1e-6).sqrt()


def em(empty: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """Return |E(empty) - (E+ + E-) / 2|, given the two means. Only the empty mask is moved."""
    return (empty - (positive + negative).detach() / 2).abs()


def last_step(energy: Callable[[Tensor], Tensor], masks: Tensor, step_size: Tensor, through: bool) -> Tensor:
    """Return clamp(m - step_size * dE/dm). With ``through``, that can be differentiated by the weights of E.

    ``kl`` is the energy of the result under fixed weights, so it asks the sampler for a step that goes further down.
    """
    with torch.enable_grad():
        point = masks.detach().requires_grad_()
        (slope,) = torch.autograd.grad(energy(point).sum(), point, create_graph=through)
    return (point.detach() - step_size * slope).clamp(0, 1)


def graded(energy: Tensor, height: Tensor, weight: Tensor) -> Tensor:
    """Return the mean of (E - TRUE_LEVEL - height)^2, weighted most for the masks that are near the truth."""
    return mean((energy - TRUE_LEVEL - height) ** 2, weight / (1 + height))


def margin(energy: Tensor, true: Tensor, below: float, above: float) -> Tensor:
    """Return how far each true mask lies over the height ``below``, and each other under the height ``above``."""
    height = energy - TRUE_LEVEL
    return (height - below).where(true, above - height).relu()


def cross_entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    """Return KL(sigmoid(wanted) || sigmoid(logits)) for each entry. It is 0 where NaN says that there is no label."""
    known = wanted.nan_to_num()
    chance = known.sigmoid().expand(2, *known.shape)
    found, least = F.binary_cross_entropy_with_logits(torch.stack([logits, known]), chance, reduction="none")
    return (found - least) * ~wanted.isnan()
