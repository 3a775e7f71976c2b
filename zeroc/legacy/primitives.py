"""Format 1's energy of a mask as an instance of a primitive."""

import torch
from torch import Tensor

from zeroc.energy.completion import Completion, Windows, disagreement
from zeroc.energy.layers import WORD_SIZE, mlp

#: The weight of the disagreement between a mask and its completion.
SLOPE = 0.01


class RoundedPrimitiveEnergy(Completion):
    """E(x, m, c) = V + SLOPE * sum over cells of CE(m, sigmoid(l)).

    The network reads the image and the mask rounded to 0 and 1. It gives a completion ``l``, a
    logit for each cell of the nearest true instance, and a value ``V`` for the mask as a whole.
    E is piecewise linear in m, with gradient -SLOPE * l, so a Langevin step costs one forward
    pass and training needs no second derivatives. Everything is summed under the mask, so any size works.
    """

    def __init__(self, words: int, width: int) -> None:
        super().__init__(words, width)
        self.value = mlp(width + WORD_SIZE + 5, 2 * width, 1)

    def forward(self, windows: Windows, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (chains,) energies of (entries,) masks, and the (entries,) completion."""
        on = (masks > 0.5).float()
        logits, state = self.complete(windows, on)
        size = windows.sum(on).clamp(min=1)[:, None]
        word = self.vectors[windows.word]
        scale = (size / 20).tanh()
        inside = on[:, None].to(state.dtype)
        cost = disagreement(on, logits.detach())
        extra, missing = windows.sum(torch.stack([on * cost, (1 - on) * cost], 1)).split(1, 1)
        evidence = [extra.log1p(), missing.log1p(), SLOPE * (extra + missing), ((extra + missing) / size).tanh(), scale]
        value = self.value(torch.cat([windows.sum(inside * state).log1p(), word, *evidence], 1))[:, 0].float()
        return value + SLOPE * windows.sum(disagreement(masks, logits)), logits
