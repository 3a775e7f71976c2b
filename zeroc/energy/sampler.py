"""Stochastic gradient Langevin dynamics. The sampler knows a callable and nothing else."""

from collections.abc import Callable, Sequence

import torch
from torch import Generator, Tensor

#: One generator, or several that each serve a run of entries along the first axis.
Randomness = Generator | Sequence[tuple[Generator, int]]


def langevin(
    energy: Callable[[Tensor], Tensor],
    start: Tensor,
    *,
    steps: int,
    step_size: float | Tensor,
    noise: float,
    generator: Randomness,
    anneal: bool = True,
    bounds: tuple[float, float] = (0.0, 1.0),
    free: Tensor | None = None,
    watch: Callable[[Tensor, Tensor], None] | None = None,
) -> Tensor:
    """Repeat x <- clamp(x - step_size * dE/dx + noise * N(0, 1)) and return the last x.

    ``energy`` maps a state like ``start`` to one energy for each chain; chains must not interact.
    With ``anneal`` the noise falls linearly to zero at the last step. All noise is drawn on the
    CPU before the first step, so a seed means the same on every device and no step waits for the host.
    Only entries at which ``free`` is 1 move. ``watch`` is shown the state before each step, with its energies.
    """
    streams = [(generator, len(start))] if isinstance(generator, Generator) else generator
    kicks = torch.cat([torch.randn(steps, count, *start.shape[1:], generator=source) for source, count in streams], 1)
    state = start.detach()
    for step, kick in enumerate(kicks.to(start)):
        with torch.enable_grad():
            state.requires_grad_()
            energies = energy(state)
            (gradient,) = torch.autograd.grad(energies.sum(), state)
        state = state.detach()
        if watch:
            watch(state, energies.detach())
        scale = noise * (1 - (step + 1) / steps) if anneal else noise
        moved = (state - step_size * gradient + scale * kick).clamp(*bounds)
        state = moved if free is None else state.lerp(moved, free)
    return state
