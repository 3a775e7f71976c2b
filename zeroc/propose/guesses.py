"""Proposing parts: a family guesses masks, and the energies say what each is, if anything."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.names import key
from zeroc.core.progress import note
from zeroc.core.proposer import Candidate, Guess
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.propose.chains import DOUBTFUL, LangevinProposer
from zeroc.propose.parts import PartEnergy
from zeroc.propose.readings import precedence_of, readings

#: The most (mask, cell) entries in one pass.
_ENTRIES = 12_000


class ScoredGuesses(NamedTuple):
    """A field's guesses, their (guesses, primitives) logits, and which of them are doubtful and parted."""

    sets: Sets
    logits: np.ndarray
    doubtful: np.ndarray
    parted: np.ndarray

    @classmethod
    def of(cls, guesses: Sequence[Guess], logits: np.ndarray) -> "ScoredGuesses":
        """Pack some guesses."""
        doubtful = np.array([each.doubtful for each in guesses], bool)
        parted = np.array([each.parted for each in guesses], bool)
        return cls(Sets.of([each.cells for each in guesses]), logits, doubtful, parted)

    def candidates(self, field: Field, names: Sequence[str], merge: float, unrivalled: float) -> list[Candidate]:
        """Choose among the readings of each object. ``names`` are the primitives; the rest is as in ``readings``."""
        sets, logits, doubtful, parted = self
        guess, word = np.nonzero(logits > DOUBTFUL)
        masks, scores = sets.take(guess), logits[guess, word]
        objects = field.cells.region[masks.cell[masks.starts]]
        kept = readings(masks, objects, word, scores, doubtful[guess], parted[guess], merge, unrivalled)
        members = dict(zip(kept, masks.take(np.array(list(kept), int)).unpack(), strict=True))
        found = []
        for number, (original, *facts) in kept.items():
            variant_of = None if original is None else members[original]
            found.append(Candidate(names[word[number]], members[number], float(scores[number]), variant_of, *facts))
        return sorted(found, key=lambda candidate: (candidate.cells.tolist(), candidate.primitive))


class GuessProposer(LangevinProposer):
    """Scores every guess as every primitive. It draws nothing at random."""

    def __init__(
        self, networks: Networks, manifest: Manifest, guesses: Callable[[Field], list[Guess]], unrivalled: float
    ) -> None:
        super().__init__(networks, manifest)
        self.guesses, self.unrivalled = guesses, unrivalled

    def scored(self, field: Field) -> tuple[Sets, np.ndarray]:
        """Return a field's guesses, and the (guesses, primitives) order of merit in which chains start from them."""
        sets, logits, doubtful, _ = self._read(field)
        return sets, precedence_of(logits, doubtful[:, None])

    def _read(self, field: Field) -> ScoredGuesses:
        return field.once(self, lambda: self._scored(field))

    def _scored(self, field: Field) -> ScoredGuesses:
        networks, guesses = self.networks, self.guesses(field)
        sets = Sets.of([each.cells for each in guesses])
        features = networks.features(field)
        energies = [np.zeros((0, len(self.primitives)))]
        turn = sets.starts // _ENTRIES
        for own in (sets.take(np.flatnonzero(turn == number)) for number in np.unique(turn)):
            note("scoring guesses", sum(map(len, energies)), sets.count)
            bound = networks.as_primitives(field.cells, features, own)
            energies.append(bound(features.new_ones(len(own.cell))).cpu().numpy())
        logits = self.manifest.logits([word.name for word in self.primitives], np.concatenate(energies))
        return ScoredGuesses.of(guesses, logits)

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [self._candidates(field) if len(field.cells) else [] for field in fields]

    def _candidates(self, field: Field) -> list[Candidate]:
        scored, names = self._read(field), [word.name for word in self.primitives]
        taught = {key(word.name) for word in self.manifest.taught_words}  # A taught word wins over a later one.
        logits = np.where([key(name) in taught for name in names], -np.inf, scored.logits)
        return scored._replace(logits=logits).candidates(field, names, self.manifest.sampling.merge, self.unrivalled)


class GuessPartEnergy(PartEnergy):
    """Starts each chain at the best guess that holds its seed."""

    def __init__(self, proposer: LangevinProposer, field: Field, name: str) -> None:
        super().__init__(proposer, field, name)
        self._proposer, self._field = cast(GuessProposer, proposer), field

    @property
    def has_guesses(self) -> bool:
        return True

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        sets, logits = self._proposer.scored(self._field)
        best = np.full(len(self.cells), DOUBTFUL)
        np.maximum.at(best, sets.cell, logits[sets.owner, self.number])
        return self.cells.links, 1 / (1 + np.exp(-best[self.cells.links].min(1)))

    def starts(self, seeds: list[np.ndarray]) -> list[np.ndarray]:
        sets, logits = self._proposer.scored(self._field)
        members, found = sets.unpack(), []
        for seed in seeds:
            holding = np.flatnonzero(
                np.bincount(sets.owner[np.isin(sets.cell, seed)], minlength=sets.count) == len(seed)
            )
            found.append(members[holding[logits[holding, self.number].argmax()]] if len(holding) else seed)
        return found
