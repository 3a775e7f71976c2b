"""One primitive's energy on one field. A taught primitive has networks of its own, and may group cells otherwise."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from zeroc.core.cells import NO_PAIRS, Sets
from zeroc.core.field import Field
from zeroc.core.proposer import Candidate
from zeroc.energy.layers import tensor
from zeroc.propose.chains import LangevinProposer, guesses, primitive_logits, windows_for


class PartEnergy:
    """Takes and returns sets of the field's own cells."""

    def __init__(self, proposer: LangevinProposer, field: Field, name: str) -> None:
        self.networks, self.manifest, self.name = proposer.networks, proposer.manifest, name
        self.number = [word.name for word in proposer.primitives].index(name)
        self.cells, self.origin, self.features = proposer.view(field)
        self._place = np.argsort(self.origin)

    def _own(self, sets: Sets) -> tuple[Sets, np.ndarray]:
        """Renumber sets for its own cells; also say which entry each came from."""
        cell = self._place[sets.cell]
        order = np.lexsort((cell, sets.owner))
        return Sets(sets.owner, cell[order], sets.count), order

    @property
    def has_guesses(self) -> bool:
        """Whether a chain starts at a guess of a whole part."""
        return bool(self.networks.proposer)

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the (links, 2) cells that a chain may start on, and the guessed chance of an instance on each."""
        chance = self.networks.seeds(self.features)[:, self.number].sigmoid().cpu().numpy()
        return self.origin[self.cells.links], chance[self.cells.links].min(1)

    def starts(self, seeds: list[np.ndarray]) -> list[np.ndarray]:
        """Return where a chain from each seed starts: at the proposer's guess if there is one, or else at the seed."""
        if not self.networks.proposer:
            return seeds
        own, words = self._own(Sets.of(seeds))[0], np.full(len(seeds), self.number)
        guessed = guesses(self.networks, self.cells, self.features, own, words, self.manifest.sampling).unpack()
        return [np.sort(self.origin[cells]) if len(cells) else seed for cells, seed in zip(guessed, seeds, strict=True)]

    def windows(self, masks: list[np.ndarray]) -> list[np.ndarray]:
        """Return the cells that a chain from each nonempty mask may turn on."""
        reach = windows_for(self.networks, self.cells, self._own(Sets.of(masks))[0], self.manifest.sampling)
        return [np.sort(self.origin[cells]) for cells in reach.unpack()]

    def bind(self, sets: Sets) -> Callable[[Tensor], Tensor]:
        """Return the (sets,) energies as a function of one value for each entry."""
        own, order = self._own(sets)
        energies = self.networks.energies(self.cells, self.features, own, np.full(sets.count, self.number), NO_PAIRS)
        entry = tensor(order, self.features)
        return lambda masks: energies(masks.index_select(0, entry)).own

    def candidates(self, masks: list[np.ndarray]) -> list[Candidate]:
        """Score nonempty crisp masks."""
        own, words = self._own(Sets.of(masks))[0], np.full(len(masks), self.number)
        logits = primitive_logits(self.networks, self.manifest, self.cells, self.features, own, words)
        return [Candidate(self.name, cells, float(logit)) for cells, logit in zip(masks, logits, strict=True)]
