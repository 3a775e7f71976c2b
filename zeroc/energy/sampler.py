"""Stochastic gradient Langevin dynamics. The sampler knows a callable and nothing else."""

from collections.abc import Callable, Sequence

import torch
from torch import Generator, Tensor

#: One generator, or several that each serve a run of entries along the first axis.
Randomness = Generator | Sequence[tuple[Generator, int]]
#: A value at each time t, which runs from 0 at the first step to 1 at the last.
Schedule = Callable[[float], float | Tensor]
#: Maps the gradient at a time t to a direction of the same shape. It is fixed: it reads no mask and no network.
Preconditioner = Callable[[Tensor, float], Tensor]


def identity(gradient: Tensor, time: float) -> Tensor:
    """Leave the gradient as it is."""
    return gradient


def langevin(
    energy: Callable[[Tensor], Tensor],
    start: Tensor,
    *,
    steps: int,
    step_size: float | Tensor | Schedule,
    noise: float | Schedule,
    generator: Randomness,
    momentum: float = 0.0,
    precondition: Preconditioner = identity,
    anneal: bool = True,
    bounds: tuple[float, float] = (0.0, 1.0),
    free: Tensor | None = None,
    watch: Callable[[Tensor, Tensor], None] | None = None,
) -> Tensor:
    """Repeat v <- momentum * v + precondition(dE/dx), x <- clamp(x - step_size * v + noise * N(0, 1)); return x.

    ``energy`` maps a state like ``start`` to one energy for each chain; chains must not interact.
    With ``anneal``, a noise that is a number falls linearly to zero at the last step. All noise is drawn on the
    CPU before the first step, so a seed means the same on every device and no step waits for the host.
    Only entries at which ``free`` is 1 move. ``watch`` is shown the state before each step, with its energies.
    """
    streams = [(generator, len(start))] if isinstance(generator, Generator) else generator
    kicks = torch.cat([torch.randn(steps, count, *start.shape[1:], generator=source) for source, count in streams], 1)
    state = start.detach()
    velocity = torch.zeros_like(state)
    for step, kick in enumerate(kicks.to(start)):
        with torch.enable_grad():
            state.requires_grad_()
            energies = energy(state)
            (gradient,) = torch.autograd.grad(energies.sum(), state)
        state = state.detach()
        if watch:
            watch(state, energies.detach())
        time = step / max(steps - 1, 1)
        cooling = 1 - (step + 1) / steps if anneal else 1
        scale = noise(time) if callable(noise) else noise * cooling
        length = step_size(time) if callable(step_size) else step_size
        velocity = precondition(gradient, time).add(velocity, alpha=momentum)
        moved = (state - length * velocity + scale * kick).clamp(*bounds)
        state = moved if free is None else state.lerp(moved, free)
    return state
