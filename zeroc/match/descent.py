"""Langevin chains from noise, each on some of an image's cells. Those of many objects and images are one tensor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Generator, Tensor

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Cells, Sets
from zeroc.core.errors import InputError
from zeroc.core.field import Field
from zeroc.core.names import key
from zeroc.energy.layers import tensor
from zeroc.energy.sampler import langevin
from zeroc.energy.scorers import HeadScorer
from zeroc.energy.trace import ChainTrace, moments
from zeroc.match.composition import MAX_ENTRIES, chain_entries, overlap_energy
from zeroc.match.ends import Masks
from zeroc.match.graph_energy import GraphEnergy
from zeroc.match.stroke_terms import stated
from zeroc.propose.model import LearnedModel

#: Half of the chains start from uniform noise below this. The relations then choose each mask's place, not the noise.
_FAINT = 0.2
#: The others start from uniform noise to this power, and so reach the instances that those pass over.
_SPARSE = 4
#: The entries of one batch on a CPU. More would leave its cache, and run no faster.
_CPU_ENTRIES = 20_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """``count`` chains in one image, whose masks may turn on the same cells."""

    field: Field
    #: Its own, so that its noise does not depend on the batch that it falls in.
    generator: Generator
    #: The sorted cells of each part.
    windows: list[np.ndarray]
    count: int

    @cached_property
    def cells(self) -> np.ndarray:
        """The cells of any part."""
        return np.unique(np.concatenate(self.windows))

    @cached_property
    def sets(self) -> Sets:
        """The cells of each mask, chain by chain."""
        return Sets.of(self.windows * self.count)

    def noise(self) -> Tensor:
        """Draw a start for each entry of ``sets``."""
        uniform = torch.rand(self.count, len(self.sets.cell) // self.count, generator=self.generator)
        faint, sparse = uniform.tensor_split(2)
        return torch.cat([_FAINT * faint, sparse**_SPARSE]).flatten()


@dataclass(frozen=True, eq=False)
class Descent:
    """What an ensemble's chains did."""

    ensemble: Ensemble
    #: Where each chain ended.
    ends: list[Masks]
    #: (steps + 1, chains), and (steps + 1, entries). Both stay on the device.
    energies: Tensor
    states: Tensor

    def trace(self, plan: Plan, chain: int) -> ChainTrace:
        """Keep what a figure of one chain shows."""
        field, one = self.ensemble.field, Sets.of(self.ensemble.windows)
        steps = moments(len(self.states) - 1)
        values = self.states.unflatten(1, (self.ensemble.count, -1))[:, chain].cpu().numpy()
        states = np.zeros((len(steps), plan.size, len(field.cells)), np.float32)
        states[:, one.owner, one.cell] = values[steps]
        colours = [number for number, own in enumerate(plan.ranges()) for _ in own]
        return ChainTrace(colours, field.owner, self.energies.cpu().numpy(), chain, steps, states)


def reads_only_cells(plan: Plan, model: LearnedModel) -> bool:
    """Tell whether the shared heads score every term. Any other term may read more of its image."""
    if plan.where_terms:
        return False
    taught = {word.name for word in model.manifest.taught_words}
    atoms = (term._replace(word=word) for term in plan.terms for word in term.word.options)
    words = (model.predicates[key(stated(model, atom).word.name)] for atom in atoms)
    return all(word.name not in taught and (word.proposes or isinstance(word.scorer, HeadScorer)) for word in words)


def most_chains(plan: Plan, model: LearnedModel, cells: int) -> int:
    """Return how many chains on some cells fit within the limit on memory."""
    count = int(MAX_ENTRIES / chain_entries(plan, model, cells))
    if not count:
        raise InputError(
            f"a chain of {plan.size} parts on {cells} cells is over the limit for a composed energy; "
            "crop the image, or use --method assign"
        )
    return count


def _joined(model: LearnedModel, fields: list[Field]) -> Field:
    """Lay the cells of some fields end to end, with their features. Nothing else of the result means anything."""
    if len(fields) == 1:
        return fields[0]
    joined = replace(fields[0], cells=Cells.join([field.cells for field in fields]))
    joined.memo[model.networks] = torch.cat([model.networks.features(field) for field in fields])
    return joined


def _batches(plan: Plan, model: LearnedModel, ensembles: Sequence[Ensemble]) -> Iterator[list[Ensemble]]:
    """Group ensembles of like width, since ``overlap`` pads each to the widest."""
    on_cpu = model.networks.features(ensembles[0].field).is_cpu
    most = _CPU_ENTRIES if on_cpu else MAX_ENTRIES
    batch: list[Ensemble] = []
    chains = 0
    for ensemble in sorted(ensembles, key=lambda each: len(each.cells)):
        if batch and (chains + ensemble.count) * chain_entries(plan, model, len(ensemble.cells)) > most:
            yield batch
            batch, chains = [], 0
        batch.append(ensemble)
        chains += ensemble.count
    yield batch


def _descend(plan: Plan, model: LearnedModel, batch: list[Ensemble], steps: int) -> Iterator[Descent]:
    """Run some ensembles as one tensor. It goes to the device once, and their ends come back once."""
    fields = list(dict.fromkeys(each.field for each in batch))
    offset = dict(zip(fields, np.cumsum([0, *(len(field.cells) for field in fields)]), strict=False))
    field = _joined(model, fields)
    like = model.networks.features(field)
    sets = Sets.of([offset[each.field] + window for each in batch for window in each.windows * each.count])
    graph = GraphEnergy(plan, model, field, sets)
    shape = (graph.chains, plan.size, max(len(each.cells) for each in batch))
    column = np.concatenate([np.searchsorted(each.cells, each.sets.cell) for each in batch])
    spot = tensor(sets.owner * shape[2] + column, like)

    def energy(state: Tensor) -> Tensor:
        padded = state.new_zeros(shape).flatten().index_add(0, spot, state).view(shape)
        return graph(state) + overlap_energy(padded)

    sizes = [len(each.sets.cell) for each in batch]
    seen: list[tuple[Tensor, Tensor]] = []
    end = langevin(
        energy,
        torch.cat([each.noise() for each in batch]).to(like),
        **model.manifest.composing.dynamics(steps=steps),
        precondition=model.networks.preconditioner(field.cells, sets, like),
        generator=[(each.generator, size) for each, size in zip(batch, sizes, strict=True)],
        watch=lambda state, energies: seen.append((state, energies)),
    )
    seen.append((end, energy(end).detach()))
    states = torch.stack([state for state, _ in seen]).split(sizes, 1)
    energies = torch.stack([values for _, values in seen]).split([each.count for each in batch], 1)
    rounded = np.split((end > 0.5).cpu().numpy(), np.cumsum(sizes)[:-1])
    for ensemble, on, own_energies, own_states in zip(batch, rounded, energies, states, strict=True):
        masks = ensemble.sets.where(on).unpack()
        ends = [masks[first : first + plan.size] for first in range(0, len(masks), plan.size)]
        yield Descent(ensemble, ends, own_energies, own_states)


def descend(plan: Plan, model: LearnedModel, ensembles: Sequence[Ensemble], steps: int) -> Iterator[list[Descent]]:
    """Descend the sum of a plan's terms and ``overlap``, and yield each batch as it ends."""
    for batch in _batches(plan, model, ensembles):
        yield list(_descend(plan, model, batch, steps))
