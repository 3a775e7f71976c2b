"""Muon for hidden matrices and AdamW for the rest, as the one optimizer that Lightning steps.

``torch.optim.Muon`` takes matrices only, and a second optimizer would cost Lightning's automatic loop.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.9, 0.03


def orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by five Newton-Schulz steps with Jordan's coefficients."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class MuonAdamW(torch.optim.AdamW):
    """Steps each matrix along its orthogonalised momentum, scaled to the size of an Adam step."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        super().__init__(list(parameters), rate, (0.9, 0.98), weight_decay=_DECAY, foreach=True)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update the matrices, then leave what still has a gradient to AdamW."""
        loss = closure() if closure else None
        (group,) = self.param_groups
        with torch.no_grad():
            for weight in group["params"]:
                if weight.grad is not None and weight.ndim >= 2 and min(shape := weight.flatten(1).shape) >= 16:
                    state = self.state[weight]
                    state.setdefault("step", torch.zeros(()))  # AdamW expects it when it loads a state.
                    momentum = state.setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 1 - _MOMENTUM)
                    update = orthogonalised(weight.grad.lerp(momentum, _MOMENTUM).flatten(1)).reshape(weight.shape)
                    weight.mul_(1 - group["lr"] * _DECAY).sub_(update, alpha=0.2 * group["lr"] * max(shape) ** 0.5)
                    weight.grad = None
        super().step()
        return loss
