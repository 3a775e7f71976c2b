"""What ``zeroc.compose`` returns: a concept's energy in one image, and plain Langevin dynamics on it."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Sets
from zeroc.core.errors import InputError, UsageError, hint
from zeroc.core.field import Field
from zeroc.core.functions import is_tensor
from zeroc.core.names import key
from zeroc.core.notebook import Drawable
from zeroc.core.settings import validate
from zeroc.energy.layers import tensor, total
from zeroc.energy.manifest import Composing
from zeroc.energy.sampler import langevin
from zeroc.energy.trace import ChainTrace
from zeroc.match.graph_energy import GraphEnergy, without_slope
from zeroc.propose.chains import Streams
from zeroc.propose.model import LearnedModel

#: The energy of two parts that have the same mask.
_OVERLAP = 8.0
OVERLAP = "overlap"
#: Chains start from uniform noise to this power. Sparse noise makes each part begin nearer a different instance.
_SPARSE = 4
#: The most (chain, part, cell) entries, and the most values of any tensor that grows with the steps or the pixels.
MAX_ENTRIES, MAX_VALUES = 1_000_000, 2**28


def overlap_energy(masks: Tensor) -> Tensor:
    """Keep parts distinct: the sum over pairs of their squared soft IoU. A shared joint costs next to nothing.

    ``masks`` is (chains, parts, cells) in [0, 1].
    """
    shared, mass = masks @ masks.mT, masks.sum(2)
    union = mass[:, None] + mass[:, :, None] - shared
    return _OVERLAP * (shared / (union + 0.1)).triu(1).square().sum((1, 2))


@dataclass(frozen=True, eq=False)
class Sample(Drawable):
    """What some chains did. ``zeroc.draw`` shows the one that ends lowest."""

    energy: "ComposedEnergy" = dataclasses.field(repr=False)
    #: (steps + 1, chains): at the start, and after each step.
    energies: Tensor
    #: (steps + 1, chains, parts, cells)
    states: Tensor = dataclasses.field(repr=False)

    @property
    def masks(self) -> Tensor:
        """The ends, as (chains, parts, height, width)."""
        return self.energy.on_pixels(self.states[-1])

    @property
    def lowest(self) -> int:
        """The number of the chain that ends lowest."""
        return int(self.energies[-1].argmin())

    def trace(self, moments: int = 6) -> "ChainTrace":
        """Keep only what a figure shows: every energy, and the lowest chain's masks at some steps."""
        times = np.linspace(0, 1, moments) ** 1.7  # Most happens early.
        steps = np.unique((times * (len(self.states) - 1)).round().astype(int)).tolist()
        states = self.states[:, self.lowest].cpu().numpy()[steps]
        colours = [number for number, own in enumerate(self.energy.plan.ranges()) for _ in own]
        return ChainTrace(colours, self.energy.field.owner, self.energies.cpu().numpy(), self.lowest, steps, states)


class ComposedEnergy:
    """The sum of a graph's terms, and of ``overlap``, as a function of a soft mask for each primitive part.

    Masks are (chains, parts, height, width) in [0, 1]. Only the foreground counts.
    """

    def __init__(self, plan: Plan, model: LearnedModel, field: Field) -> None:
        if not len(field.cells):
            raise InputError("the image is blank, so a mask has no cell to turn on")
        self.plan, self.model, self.field = plan, model, field
        #: The primitive parts' names, in the file's order. A nested one is dotted.
        self.parts = [name for name, _ in plan.leaves]
        self._like = model.networks.features(field)
        #: The energy as it was last bound, to some number of chains.
        self._bound: GraphEnergy | None = None

    def __repr__(self) -> str:
        return f"<Energy of {self.plan.name} in {self.field.source}, by {self.model.name}>"

    @property
    def warnings(self) -> list[str]:
        """Say which of its terms cannot steer a chain."""
        found = [
            f'"{name}" has no slope, so it is left out of the energy, and only judges finished masks'
            for name in without_slope(self.plan, self.model)
        ]
        if caveat := self.model.networks.caveat:
            found.append(f"{self.model.name} has {caveat}")
        return found

    @cached_property
    def _owners(self) -> Tensor:
        """The cell of each pixel, or the number of cells where there is none."""
        field = self.field
        rows, columns = (
            (2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(field.shape, field.owner.shape, strict=True)
        )
        return tensor(field.owner[np.ix_(rows, columns)].ravel() % (len(field.cells) + 1), self._like)

    def on_cells(self, masks: Any) -> Tensor:
        """Average masks over the pixels of each cell."""
        given = torch.as_tensor(masks if is_tensor(masks) else np.array(masks))
        shape = (len(self.parts), *self.field.shape)
        if given.ndim != 4 or tuple(given.shape[1:]) != shape or not len(given):
            raise UsageError(
                f"masks must have the shape (chains, {', '.join(map(str, shape))}), not {tuple(given.shape)}"
            )
        pixels = given.to(self._like).flatten(2).movedim(2, 0)
        count = len(self.field.cells) + 1
        sizes = total(torch.ones_like(pixels[:, :1, :1]), self._owners, count).clamp(min=1)
        return (total(pixels, self._owners, count) / sizes)[:-1].movedim(0, 2)

    def on_pixels(self, state: Tensor) -> Tensor:
        """Give each pixel the value of its cell."""
        if state[..., 0].numel() * len(self._owners) > MAX_VALUES:
            raise UsageError(f"these masks would hold over {MAX_VALUES:,} values; use fewer chains or a smaller image")
        return F.pad(state, (0, 1)).index_select(-1, self._owners).unflatten(-1, self.field.shape)

    @cached_property
    def most_chains(self) -> int:
        """How many chains fit within the limit on memory."""
        cells, terms = len(self.field.cells), len(self.plan.terms)
        taught = {word.name for word in self.model.manifest.taught_words if word.arity == 2}
        compared = any(name in taught for term in self.plan.terms for name, _ in term.word.options)
        return int(MAX_ENTRIES / (cells * max(self.plan.size, terms / 4, compared * cells * terms / 40)))

    def _graph(self, chains: int) -> GraphEnergy:
        cells, count = len(self.field.cells), chains * self.plan.size
        if chains > self.most_chains:
            raise InputError(
                f"{chains} chains of {self.plan.size} parts on {cells} cells are over the limit for a composed energy; "
                "crop the image, or use --method assign"
            )
        if self._bound is None or self._bound.chains != chains:
            sets = Sets(np.repeat(np.arange(count), cells), np.tile(np.arange(cells), count), count)
            self._bound = GraphEnergy(self.plan, self.model, self.field, sets)
        return self._bound

    def _itemised(self, state: Tensor) -> Tensor:
        return torch.cat([self._graph(len(state)).itemised(state.flatten()), overlap_energy(state)[:, None]], 1)

    def _summed(self, state: Tensor) -> Tensor:
        return self._itemised(state).sum(1)

    def __call__(self, masks: Any) -> Tensor:
        """Return the (chains,) energies. They are differentiable in the masks."""
        return self._summed(self.on_cells(masks))

    def terms(self, masks: Any) -> dict[str, Tensor]:
        """Itemise the energies, under the labels that an instance's terms have."""
        state = self.on_cells(masks)
        labels = [*(term.label for term in self._graph(len(state)).terms), OVERLAP]
        return dict(zip(labels, self._itemised(state).unbind(1), strict=True))

    def sample(
        self,
        chains: int | None = None,
        seed: int = 0,
        *,
        steps: int | None = None,
        start: Any = None,
        hold: Iterable[str] | str = (),
        step_size: float | None = None,
        noise: float | None = None,
    ) -> Sample:
        """Take plain Langevin steps, from noise or from ``start``. The parts named in ``hold`` keep their start.

        One start is shared by all the chains. What is not given is as the model's ``composing`` says,
        with fewer chains if so many do not fit.
        """
        given = {"chains": chains, "steps": steps, "step_size": step_size, "noise": noise}
        stated = {name: value for name, value in given.items() if value is not None}
        options: Composing = validate(Composing, self.model.manifest.composing.model_dump() | stated, "sample")
        held = self._held(hold)
        if seed < 0:
            raise UsageError("the seed must not be negative")
        if start is None and held.any():
            raise UsageError("hold needs start=, the masks to hold")
        generator = Streams.seeded(self.field.entropy(seed)).noise
        count = options.chains if chains else max(1, min(options.chains, self.most_chains))
        if start is not None:
            state = self.on_cells(start[None] if getattr(start, "ndim", 4) == 3 else start).detach().clamp(0, 1)
            count = chains or len(state)
            if len(state) not in (1, count):
                raise UsageError(f"start has {len(state)} chains, but chains is {count}")
        shape = (count, self.plan.size, len(self.field.cells))
        self._graph(count)
        if options.steps * math.prod(shape) > MAX_VALUES // 2:
            raise UsageError(
                f"{options.steps} steps of {math.prod(shape):,} values are over the limit; take them in stages"
            )
        if start is None:
            state = (torch.rand(shape, generator=generator) ** _SPARSE).to(self._like)
        seen: list[tuple[Tensor, Tensor]] = []
        end = langevin(
            self._summed,
            state.expand(shape),
            steps=options.steps,
            step_size=options.step_size,
            noise=options.noise,
            generator=generator,
            free=tensor(~held[:, None], self._like),
            watch=lambda *step: seen.append(cast(tuple[Tensor, Tensor], step)),
        )
        states, energies = zip(*seen, (end, self._summed(end)), strict=True)
        return Sample(self, torch.stack(energies), torch.stack(states))

    def _held(self, hold: Iterable[str] | str) -> np.ndarray:
        """Mark the parts that are named, or that lie in a sub-concept which is."""
        held = np.zeros(len(self.parts), bool)
        for name in [hold] if isinstance(hold, str) else hold:
            own = np.array([f"{key(part)}.".startswith(f"{key(name)}.") for part in self.parts])
            if not own.any():
                raise UsageError(f'hold: {self.plan.name} has no part "{name}"{hint(name, self.parts)}')
            held |= own
        return held
