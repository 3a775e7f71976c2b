"""A learned model: its networks propose the parts and score every predicate."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from torch import nn

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.model import Model
from zeroc.core.predicate import Predicate, Scorer
from zeroc.core.proposer import Candidate, Proposer
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.energy.proposals import LangevinProposer, TaughtProposer, primitive_logits
from zeroc.energy.scorers import HeadScorer, TaughtScorer, VectorScorer
from zeroc.names import key


class LearnedModel(Model):
    """Networks on a device, with their calibration."""

    def __init__(self, manifest: Manifest, networks: Networks, folder: Path | None = None) -> None:
        self.manifest, self.networks, self.folder = manifest, networks, folder
        proposers: list[Proposer] = [LangevinProposer(networks, manifest)]
        words = [
            word if word.proposes else word.scored_by(HeadScorer(networks, manifest, word.name))
            for word in manifest.trained_words
        ]
        words += [word.scored_by(self._from_vector(word)) for word in manifest.read_words]
        for word, network in zip(manifest.taught_words, networks.taught, strict=True):
            if isinstance(network, Networks):
                proposers.append(TaughtProposer(network, manifest.of_taught(word.name)))
            else:
                word = word.scored_by(TaughtScorer(cast(nn.Linear, network), manifest, word.name))
            words.append(word)
        super().__init__(manifest.name, manifest.domain, proposers, words, slack=manifest.slack)
        self.vocabulary = replace(self.vocabulary, open=bool(manifest.lexicon))

    def _from_vector(self, word: Predicate) -> Scorer:
        assert self.networks.reader is not None
        return VectorScorer(self.networks.reader, self.manifest, word)

    def scorer(self, name: str, arity: int) -> Scorer:
        """A model with word vectors scores any word."""
        if self.vocabulary.open and key(name) not in self.predicates:
            return self._from_vector(Predicate(name, arity))
        return super().scorer(name, arity)

    def candidates(self, field: Field, masks: Sets, words: np.ndarray) -> list[Candidate]:
        """Score supplied nonempty masks, each within one object, as instances of the numbered primitives."""
        networks = self.networks
        if not masks.count:
            return []
        logits = primitive_logits(networks, self.manifest, field.cells, networks.features(field), masks, words)
        return [
            Candidate(networks.primitives[word].name, cells, float(logit))
            for word, cells, logit in zip(words, masks.unpack(), logits, strict=True)
        ]
