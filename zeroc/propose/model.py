"""A learned model: its networks propose the parts and score every predicate."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from torch import nn

from zeroc.core.errors import UsageError
from zeroc.core.field import Field
from zeroc.core.model import Model
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Scorer
from zeroc.core.proposer import Candidate, Proposer
from zeroc.core.scene import Scene
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.energy.scorers import HeadScorer, TaughtScorer, VectorScorer
from zeroc.propose.chains import LangevinProposer
from zeroc.propose.family import family_of
from zeroc.propose.parts import PartEnergy


class LearnedModel(Model):
    """Networks on a device, with their calibration."""

    def __init__(self, manifest: Manifest, networks: Networks, folder: Path | None = None) -> None:
        self.manifest, self.networks, self.folder = manifest, networks, folder
        self.family = family_of(manifest.domain, manifest.architecture)
        proposers: list[Proposer] = [self.family.proposer(networks, manifest)]
        words = [
            word if word.proposes else word.scored_by(HeadScorer(networks, manifest, word))
            for word in manifest.trained_words
        ]
        words += [word.scored_by(self._from_vector(word)) for word in manifest.read_words]
        for word, network in zip(manifest.taught_words, networks.taught, strict=True):
            if isinstance(network, Networks):
                own = self.family.of_taught(manifest, word.name)
                proposers.append(family_of(own.domain, own.architecture).taught_proposer(network, own))
            else:
                word = word.scored_by(TaughtScorer(cast(nn.Linear, network), manifest, word.name))
            words.append(word)
        super().__init__(
            manifest.name,
            manifest.domain.seeing(networks.finder),
            proposers,
            words,
            slack=manifest.slack,
            computed=manifest.domain.computed() if manifest.computed else None,
            ranking=manifest.ranking,
        )
        self.vocabulary = replace(self.vocabulary, open=bool(manifest.lexicon))

    @property
    def has_slopes(self) -> bool:
        return not self.networks.caveat

    def scenes(self, fields: Sequence[Field], seed: int = 0, wanted: Collection[str] | None = None) -> list[Scene]:
        found = super().scenes(fields, seed, wanted)
        self.family.batch(self.networks, found)
        return found

    def _from_vector(self, word: Predicate) -> Scorer:
        assert self.networks.reader is not None
        return VectorScorer(self.networks.reader, self.manifest, word)

    def scorer(self, name: str, arity: int) -> Scorer:
        """A model with word vectors scores any word."""
        if self.vocabulary.open and key(name) not in self.predicates:
            return self._from_vector(Predicate(name, arity))
        return super().scorer(name, arity)

    def part_energy(self, field: Field, name: str) -> PartEnergy:
        """Bind one primitive's energy to a field."""
        proposer = next(each for each in self.proposers[::-1] if any(word.name == name for word in each.primitives))
        kind = self.family.part_energy
        return field.once((proposer, name), lambda: kind(cast(LangevinProposer, proposer), field, name))

    def candidates(self, field: Field, masks: Sequence[np.ndarray], names: Sequence[str]) -> list[Candidate]:
        """Score supplied nonempty masks, each as an instance of the primitive of that name."""
        found: dict[int, Candidate] = {}
        for name in dict.fromkeys(names):
            own = [number for number, each in enumerate(names) if each == name]
            found.update(zip(own, self.part_energy(field, name).candidates([masks[n] for n in own]), strict=True))
        return [found[number] for number in range(len(masks))]


def with_energies(model: Model, what: str) -> LearnedModel:
    """Return a model if it has energies, or say that ``what`` needs them."""
    if not isinstance(model, LearnedModel):
        raise UsageError(f"{what} follows gradients, and {model.name} has none; use --method assign")
    return model
