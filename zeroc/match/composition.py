"""What ``zeroc.compose`` returns: a concept's energy in one image, and plain Langevin dynamics on it."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, Self, cast

import numpy as np
import torch
from torch import Tensor

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Sets
from zeroc.core.errors import InputError, UsageError, hint, some_of
from zeroc.core.field import Field
from zeroc.core.functions import is_tensor
from zeroc.core.names import key
from zeroc.core.notebook import Drawable
from zeroc.core.settings import validate
from zeroc.core.solid import solid_of
from zeroc.energy.layers import tensor
from zeroc.energy.manifest import Composing
from zeroc.energy.sampler import Preconditioner, Schedule, identity, langevin
from zeroc.energy.trace import ChainTrace, moments
from zeroc.match.graph_energy import GraphEnergy, without_slope
from zeroc.match.pixel_map import MAX_VALUES, PixelMap
from zeroc.match.sums import Addend, EnergySum, Summand
from zeroc.propose.chains import Streams
from zeroc.propose.model import LearnedModel

#: The energy of two parts that have the same mask.
_OVERLAP = 8.0
OVERLAP = "overlap"
#: Chains start from uniform noise to this power. Sparse noise makes each part begin nearer a different instance.
_SPARSE = 4
#: The most (chain, part, cell) entries.
MAX_ENTRIES = 1_000_000


def chain_entries(plan: Plan, model: LearnedModel, cells: int) -> float:
    """Return the memory that one chain on some cells takes, in (part, cell) entries."""
    taught = {word.name for word in model.manifest.taught_words if word.arity == 2}
    compared = any(name in taught for term in plan.terms for name, _ in term.word.options)
    return cells * max(plan.size, len(plan.terms) / 4, compared * cells * len(plan.terms) / 40)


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

    def trace(self) -> ChainTrace:
        """Keep only what a figure shows: every energy, and the lowest chain's masks at some steps."""
        steps = moments(len(self.states) - 1)
        states = self.states[:, self.lowest].cpu().numpy()[steps]
        colours = [number for number, own in enumerate(self.energy.plan.ranges()) for _ in own]
        owner, solid = self.energy.pixels.owner, solid_of(self.energy.field)
        return ChainTrace(colours, owner, self.energies.cpu().numpy(), self.lowest, steps, states, solid)


class _Graph(Summand):
    """A plan's terms in one image, and ``overlap``."""

    def __init__(self, plan: Plan, model: LearnedModel, field: Field) -> None:
        self.plan, self.model, self.field = plan, model, field
        self.like = model.networks.features(field)
        self.pixels = PixelMap.of(field, self.like)
        self.left_out: dict[str, str] = without_slope(plan, model, field)
        terms = [term for term in plan.terms if not any(name in self.left_out for name, _ in term.word.options)]
        self.labels = [*(term.label for term in terms), *(term.label for term in plan.where_terms), OVERLAP]
        words = [[str(term.word), *(name for name, _ in term.word.options)] for term in terms]
        words += [[*(each.measure for each in term.line.measurements), "where"] for term in plan.where_terms]
        self.words = [*words, [OVERLAP]]
        #: The energy as it was last bound, to some number of chains.
        self._bound: GraphEnergy | None = None

    @property
    def most_chains(self) -> int:
        """How many chains fit within the limit on memory."""
        return int(MAX_ENTRIES / chain_entries(self.plan, self.model, len(self.field.cells)))

    def _sets(self, chains: int) -> Sets:
        cells, count = len(self.field.cells), chains * self.plan.size
        return Sets(np.repeat(np.arange(count), cells), np.tile(np.arange(cells), count), count)

    def bound(self, chains: int) -> GraphEnergy:
        """Bind the energy to some number of chains, in which each mask may turn on any cell."""
        if chains > self.most_chains:
            raise InputError(
                f"{chains} chains of {self.plan.size} parts on {len(self.field.cells)} cells are over the limit "
                "for a composed energy; crop the image, or use --method assign"
            )
        if self._bound is None or self._bound.chains != chains:
            self._bound = GraphEnergy(self.plan, self.model, self.field, self._sets(chains))
        return self._bound

    def preconditioner(self, chains: int) -> Preconditioner:
        """Return the model's, for (chains, parts, cells) gradients."""
        direction = self.model.networks.preconditioner(self.field.cells, self._sets(chains), self.like)
        return lambda gradient, time: direction(gradient.flatten(), time).view_as(gradient)

    def on_cells(self, state: Tensor) -> Tensor:
        """Map (chains, parts, cells) masks to (chains, labels) energies."""
        return torch.cat([self.bound(len(state)).itemised(state.flatten()), overlap_energy(state)[:, None]], 1)

    def itemised(self, masks: Tensor) -> Tensor:
        return self.on_cells(self.pixels.on_cells(masks.to(self.like))).to(masks)


def _scheduled(name: str, schedule: Schedule, time: float) -> float | Tensor:
    """Check a value of a user's schedule."""
    value = schedule(time)
    number = cast(Tensor, value).item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(number, Real) or not 0 <= float(number) < math.inf:
        raise UsageError(f"sample: {name} is {value!r:.40} at t = {time:.3g}; a schedule gives a number, 0 or more")
    return float(number)


class ComposedEnergy(EnergySum):
    """The sum of a graph's terms, and of ``overlap``, as a function of a soft mask for each primitive part.

    Masks are (chains, parts, height, width) in [0, 1]. A graph's terms read only the foreground. In a sum of
    several graphs, the first gives the parts their names and the sampler its defaults.
    """

    def __init__(self, plan: Plan, model: LearnedModel, field: Field) -> None:
        if not len(field.cells):
            raise InputError("the image is blank, so a mask has no cell to turn on")
        self.plan, self.model, self.field = plan, model, field
        #: The primitive parts' names, in the file's order. A nested one is dotted.
        self.parts = [name for name, _ in plan.leaves]
        self._first = _Graph(plan, model, field)
        #: The cells that chains move on.
        self.pixels = self._first.pixels
        super().__init__([Addend(self._first, (1.0,) * len(self._first.labels))])

    def __repr__(self) -> str:
        others = f", and {len(self.addends) - 1} more" if len(self.addends) > 1 else ""
        return f"<Energy of {self.plan.name} in {self.field.source}, by {self.model.name}{others}>"

    @property
    def _graphs(self) -> list[_Graph]:
        return [summand for summand, _ in self.addends if isinstance(summand, _Graph)]

    @property
    def shape(self) -> tuple[int, ...]:
        """The parts, the height and the width of one chain's masks."""
        return len(self.parts), *self.field.shape

    def _host(self, other: EnergySum) -> EnergySum:
        if isinstance(other, ComposedEnergy) and other.shape != self.shape:
            raise UsageError(
                "energies can be added only if their masks have one shape (parts, height, width): "
                f"{self.plan.name} has {self.shape}, and {other.plan.name} has {other.shape}"
            )
        return self

    def _with(self, addends: Sequence[Addend]) -> Self:
        changed = super()._with(addends)
        changed.pixels = self._first.pixels
        for graph in changed._graphs:
            changed.pixels = changed.pixels.refined(graph.pixels)
        return changed

    @property
    def warnings(self) -> list[str]:
        """Say which of its terms cannot steer a chain."""
        found = []
        for graph in self._graphs:
            for name, reason in graph.left_out.items():
                found.append(
                    f'"{name}" has no slope, so it is left out of the energy, and only judges finished masks: {reason}'
                )
            if caveat := graph.model.networks.caveat:
                found.append(f"{graph.model.name} has {caveat}")
        return list(dict.fromkeys(found))

    @property
    def most_chains(self) -> int:
        """How many chains fit within the limit on memory."""
        return min(graph.most_chains for graph in self._graphs)

    def checked(self, masks: Any) -> Tensor:
        """Refuse masks of another shape, and move them to the model's device."""
        given = torch.as_tensor(masks if is_tensor(masks) else np.array(masks))
        if tuple(given.shape[1:]) != self.shape or not len(given):
            raise UsageError(
                f"masks must have the shape (chains, {', '.join(map(str, self.shape))}), not {tuple(given.shape)}"
            )
        return given.to(self._first.like)

    def on_cells(self, masks: Any) -> Tensor:
        """Average masks over the pixels of each cell."""
        return self.pixels.on_cells(self.checked(masks))

    def on_pixels(self, state: Tensor) -> Tensor:
        """Give each pixel the value of its cell."""
        return self.pixels.on_pixels(state)

    def _of_state(self, state: Tensor) -> Tensor:
        """Itemise (chains, parts, cells) masks. They are spread on pixels only for a summand that needs them."""
        unrefined = self.pixels is self._first.pixels
        masks, columns = None, []
        for addend in self.addends:
            if unrefined and isinstance(addend.summand, _Graph):
                energies = addend.summand.on_cells(state.to(addend.summand.like)).to(state)
            else:
                masks = self.on_pixels(state) if masks is None else masks
                energies = addend.summand.itemised(masks)
            columns.append(addend.scaled(energies))
        return torch.cat(columns, 1)

    def _summed(self, state: Tensor) -> Tensor:
        return self._of_state(state).sum(1)

    def sample(
        self,
        chains: int | None = None,
        seed: int = 0,
        *,
        steps: int | None = None,
        start: Any = None,
        hold: Iterable[str] | str = (),
        step_size: float | Schedule | None = None,
        noise: float | Schedule | None = None,
        momentum: float | None = None,
    ) -> Sample:
        """Take Langevin steps, from noise or from ``start``. The parts named in ``hold`` keep their start.

        One start is shared by all the chains. ``step_size`` and ``noise`` may be functions of the time, which runs
        from 0 at the first step to 1 at the last. What is not given is as the model's ``composing`` says,
        with fewer chains if so many do not fit.
        """
        rates = {"step_size": step_size, "noise": noise}
        schedules = {name: partial(_scheduled, name, rate) for name, rate in rates.items() if callable(rate)}
        given = {"chains": chains, "steps": steps, "momentum": momentum, **rates}
        stated = {name: value for name, value in given.items() if value is not None and name not in schedules}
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
        shape, first = (count, self.plan.size, self.pixels.count), self._first
        for graph in self._graphs:
            graph.bound(count)
        if options.steps * math.prod(shape) > MAX_VALUES // 2:
            raise UsageError(
                f"{options.steps} steps of {math.prod(shape):,} values are over the limit; take them in stages"
            )
        if start is None:
            state = (torch.rand(shape, generator=generator) ** _SPARSE).to(first.like)
        seen: list[tuple[Tensor, Tensor]] = []
        end = langevin(
            self._summed,
            state.expand(shape),
            **options.dynamics(**schedules),
            precondition=first.preconditioner(count) if self.pixels is first.pixels else identity,
            generator=generator,
            free=tensor(~held[:, None], first.like),
            watch=lambda *step: seen.append(cast(tuple[Tensor, Tensor], step)),
        )
        states, energies = zip(*seen, (end, self._summed(end).detach()), strict=True)
        run = Sample(self, torch.stack(energies), torch.stack(states))
        self._check_finite(run)
        return run

    def _check_finite(self, run: Sample) -> None:
        """Name the terms that spoiled a run. This is done at its end, so that no step waits for the host."""
        spoiled = ~(run.energies.isfinite() & run.states.isfinite().flatten(2).all(2)).all(1)
        if not spoiled.any():
            return
        step = int(spoiled.nonzero()[0])
        if not run.states[step].isfinite().all():
            step -= 1
        names: list[str] = []
        with torch.enable_grad():
            state = run.states[max(step, 0)].clone().requires_grad_()
            for addend in self.addends:
                value = self._with([addend])._itemised(self.on_pixels(state)).sum()
                slopes = torch.autograd.grad(value, state, allow_unused=True) if value.requires_grad else ()
                if not all(each is None or each.isfinite().all() for each in (value, *slopes)):
                    names += addend.summand.labels
        cause = f"the value or the slope of {some_of(names)}" if step >= 0 and names else "the start or the energy"
        raise UsageError(f"sample: {cause} is not finite at step {max(step, 0)}")

    def trace(self) -> ChainTrace:
        """Run chains with the defaults, for ``zeroc.draw``."""
        return self.sample().trace()

    def _held(self, hold: Iterable[str] | str) -> np.ndarray:
        """Mark the parts that are named, or that lie in a sub-concept which is."""
        held = np.zeros(len(self.parts), bool)
        for name in [hold] if isinstance(hold, str) else hold:
            own = np.array([f"{key(part)}.".startswith(f"{key(name)}.") for part in self.parts])
            if not own.any():
                raise UsageError(f'hold: {self.plan.name} has no part "{name}"{hint(name, self.parts)}')
            held |= own
        return held
