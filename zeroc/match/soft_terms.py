"""Terms that are computed from soft masks, and by no network. ``soft_term`` says which a plan has."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from zeroc.concepts.plan import Plan, Term
from zeroc.core.errors import ModelError
from zeroc.core.field import Field
from zeroc.core.functions import FunctionScorer
from zeroc.core.model import Model
from zeroc.core.names import key
from zeroc.core.parts import Region
from zeroc.core.scene import COMPOSITE
from zeroc.match.pixel_map import PixelMap

#: Maps (chains, parts, cells) masks in [0, 1] to (chains,) energies, with their slope.
SoftTerm = Callable[[Tensor], Tensor]
#: The least value of a soft mask on the foreground, so that a function may divide by its sum.
_FAINT = 1e-6
#: The least probability whose logarithm has a slope.
_TINY = 1e-30


class NoSlopeError(Exception):
    """Says why a word cannot be a term of a composed energy."""


@dataclass(frozen=True, eq=False)
class SoftPart:
    """What a predicate is given in place of a ``Part`` while chains run."""

    #: (height, width) in [0, 1], on the CPU. It alone has a gradient.
    mask: Tensor
    kind: str
    parts: dict[str, "SoftPart"]
    image: np.ndarray
    score: float = 1.0
    members: None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the mask."""
        return tuple(self.mask.shape)

    @cached_property
    def pixels(self) -> np.ndarray:
        """The (n, 2) rows and columns at which the mask has half its greatest value, or more."""
        values = self.mask.detach().numpy()
        return np.argwhere(values >= values.max() / 2)

    @property
    def box(self) -> tuple[float, ...] | None:
        """The box of those pixels, as a ``Part`` has it."""
        points = self.image[self.pixels[:, 0]] if len(self.shape) == 1 else None
        return Region(self.pixels, self.shape, surface=points).box


class _PredicateTerm:
    """-log p, or -log(1 - p) if it is negated, where p is a Python function of soft parts.

    The function is called on the CPU, once for each chain, as it is for finished masks.
    """

    def __init__(self, scorer: FunctionScorer, term: Term, plan: Plan, field: Field) -> None:
        self.scorer, self.term, self.image = scorer, term, field.image
        self.kinds = [word.name for _, word in plan.leaves]
        self.pixels = field.once(PixelMap, lambda: PixelMap.of(field, torch.zeros(())))

    def _parts(self, state: Tensor, operand: range) -> list[SoftPart]:
        """Return an operand in each chain."""
        masks = self.pixels.on_pixels(state[:, operand.start : operand.stop])
        if len(operand) == 1:
            return [SoftPart(mask, self.kinds[operand.start], {}, self.image) for mask in masks[:, 0]]
        found = []
        for union, own in zip(masks.amax(1), masks, strict=True):
            leaves = [SoftPart(mask, self.kinds[part], {}, self.image) for part, mask in zip(operand, own, strict=True)]
            found.append(SoftPart(union, COMPOSITE, {str(n): leaf for n, leaf in enumerate(leaves)}, self.image))
        return found

    def __call__(self, state: Tensor) -> Tensor:
        lifted = _FAINT + (1 - _FAINT) * state.cpu()
        operands = [self._parts(lifted, operand) for operand in self.term.operands]
        values = [self.scorer.probability(parts) for parts in zip(*operands, strict=True)]
        chance = torch.stack([torch.as_tensor(value, dtype=torch.float64) for value in values])
        chance = 1 - chance if self.term.word.negated else chance
        return -chance.clamp(min=_TINY).log().float().to(state)

    def check_slope(self) -> None:
        """Try the function on faint, noisy and full masks: autograd must lead from its value back to them."""
        with torch.inference_mode(False), torch.enable_grad(), warnings.catch_warnings(action="ignore"):
            noise = torch.rand(len(self.kinds), self.pixels.count, generator=torch.Generator().manual_seed(0))
            state = torch.stack([noise / self.pixels.count, noise, torch.ones_like(noise)]).requires_grad_()
            try:
                energies = self(state)
            except ModelError as error:  # It may be written for Boolean arrays, and be right for those.
                raise NoSlopeError(f"on a soft mask, {error}") from error
            if not energies.requires_grad or torch.autograd.grad(energies.sum(), state, allow_unused=True)[0] is None:
                raise NoSlopeError("its value is not computed by torch from a part's mask")


def soft_term(plan: Plan, model: Model, field: Field, term: Term) -> SoftTerm:
    """Return the energy of a term of one word that no network scores, or raise ``NoSlopeError``."""
    scorer = model.predicates[key(term.word.name)].scorer
    if not isinstance(scorer, FunctionScorer):
        raise NoSlopeError("the model scores it on whole parts")
    energy = _PredicateTerm(scorer, term, plan, field)
    energy.check_slope()
    return energy
