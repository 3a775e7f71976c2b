"""A learned model: its networks propose the parts and score every predicate."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.cells import Cells, Sets
from zeroc.energy.layers import tensor
from zeroc.energy.manifest import Manifest, Sampling
from zeroc.energy.networks import Networks
from zeroc.energy.proposals import Proposer, Streams, primitive_logits
from zeroc.energy.relations import Contacts, Operands
from zeroc.energy.taught import pair_inputs
from zeroc.inference.model import Framed, Model
from zeroc.inference.scene import Candidate, Scene
from zeroc.inference.words import WordScores, object_features
from zeroc.vocabulary import Predicate

#: Below this IoU, a mask is another reading of an accepted one, and is kept with a logit that just fails.
_SAME_READING, _SECOND_READING = 0.82, -0.2


class _OnDemand(dict[str, np.ndarray]):
    """Logits by word; those of a taught word are computed when they are first asked for."""

    def __init__(self, known: dict[str, np.ndarray], compute: Callable[[str], np.ndarray]) -> None:
        super().__init__(known)
        self.compute = compute

    def __missing__(self, name: str) -> np.ndarray:
        return self.setdefault(name, self.compute(name))


@dataclass(frozen=True)
class LearnedScorer:
    """Scores sets of one image's cells, given the encoder's features for them."""

    model: "LearnedModel"
    cells: Cells
    encoded: Tensor

    @cached_property
    def contact_features(self) -> Tensor:
        """What relations read where two masks meet."""
        return self.model.networks.contact_features(self.encoded)

    def _summary(self, sets: Sets) -> Tensor:
        operands = Operands.bind(self.cells, sets, self.encoded)
        return operands.summarise(torch.ones_like(operands.pitch))

    def _named(self, words: list[Predicate], energy: Tensor) -> dict[str, np.ndarray]:
        names = [word.name for word in words]
        return dict(zip(names, self.model.manifest.logits(names, energy.cpu().numpy()).T, strict=True))

    def attributes(self, sets: Sets) -> dict[str, np.ndarray]:
        """Score each set."""
        if reader := self.model.networks.reader:
            return WordScores(reader, self.model.manifest, 1, reader.unary(object_features(reader, self.cells, sets)))
        return self._named(self.model.networks.attributes, self.model.networks.attribute(self._summary(sets)))

    def relations(self, sets: Sets, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """Score each pair of sets."""
        networks, contact = self.model.networks, self.encoded[:0]
        if reader := networks.reader:
            features, both_ways = (
                object_features(reader, self.cells, sets),
                tensor(np.concatenate([pairs, pairs[:, ::-1]]).T, self.encoded),
            )
            return WordScores(reader, self.model.manifest, 2, reader.binary(*features[both_ways]))
        if networks.contact_size:
            contact = Contacts.bind(self.cells, self.contact_features, sets, pairs).pool(
                self.encoded.new_ones(len(sets.cell))
            )
        first, second = self._summary(sets)[tensor(pairs.T, self.encoded)]
        known = self._named(networks.relations, networks.relation(first, second, contact))
        return _OnDemand(known, lambda name: self._taught(name, sets, pairs))

    def _taught(self, name: str, sets: Sets, pairs: np.ndarray) -> np.ndarray:
        words = self.model.manifest.taught_words
        number = [word.name for word in words].index(name)
        energy = self.model.networks.taught[number](tensor(pair_inputs(self.cells, sets, pairs), self.encoded))
        return self._named([words[number]], energy)[name]

    def features(self, cells: np.ndarray) -> np.ndarray:
        """Average the encoder's features over a set."""
        return self.encoded[tensor(cells, self.encoded)].mean(0).cpu().numpy()

    def candidates(self, masks: Sets, words: np.ndarray) -> list[Candidate]:
        """Score supplied nonempty masks, each within one object, as instances of the numbered primitives."""
        networks = self.model.networks
        if not masks.count:
            return []
        logits = primitive_logits(networks, self.model.manifest, self.cells, self.encoded, masks, words)
        return [
            Candidate(networks.primitives[w].name, cells, float(z))
            for w, cells, z in zip(words, masks.unpack(), logits, strict=True)
        ]


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Return the IoU of two sorted sets of cells."""
    if not len(one) or not len(other) or one[-1] < other[0] or other[-1] < one[0]:
        return 0.0
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / (len(one) + len(other) - shared)


def _merged(candidates: list[Candidate], sampling: Sampling) -> list[Candidate]:
    """Accept only the best of each group of masks that are nearly the same; return them in reading order."""
    kept = candidates
    if sampling.merge < 1:
        kept = []
        for one in sorted(candidates, key=lambda candidate: -candidate.logit):
            rivals = [
                (overlap(one.cells, other.cells), other.logit) for other in kept if other.primitive == one.primitive
            ]
            if all(shared < (_SAME_READING if sampling.doubtful else sampling.merge) for shared, _ in rivals):
                second = any(shared >= sampling.merge and logit >= 0 for shared, logit in rivals)
                kept.append(replace(one, logit=min(one.logit, _SECOND_READING)) if second else one)
    return sorted(kept, key=lambda candidate: (candidate.cells.tolist(), candidate.primitive))


def _proposed(
    networks: Networks, manifest: Manifest, tables: list[Cells], entropies: list[list[int]]
) -> tuple[list[list[Candidate]], Sequence[Tensor]]:
    """Return each image's candidates, and its features."""
    sizes = [len(table) for table in tables]
    owner, starts = np.repeat(np.arange(len(tables)), sizes), np.cumsum([0, *sizes])
    proposer = Proposer(networks, manifest, Cells.join(tables), owner, list(map(Streams.seeded, entropies)))
    found: list[list[Candidate]] = [[] for _ in tables]
    for (word, content), logit in proposer.propose(manifest.sampling.peel).items():
        cells = np.frombuffer(content, np.int64)
        found[owner[cells[0]]].append(Candidate(networks.primitives[word].name, cells - starts[owner[cells[0]]], logit))
    return [_merged(candidates, manifest.sampling) for candidates in found], proposer.features.split(sizes)


class LearnedModel(Model):
    """Networks on a device, with their calibration."""

    def __init__(self, manifest: Manifest, networks: Networks) -> None:
        super().__init__(manifest)
        self.networks = networks

    def scorer(self, cells: Cells) -> LearnedScorer:
        """Encode one image, for scoring masks that come from elsewhere."""
        return LearnedScorer(self, cells, self.networks.encoder(cells))

    def scenes(self, images: Sequence[Framed], seed: int = 0, wanted: Collection[str] | None = None) -> list[Scene]:
        """Encode the images and run all their chains as one batch; then do the same for each taught primitive."""
        tables = [image.frame.cells for image in images]
        if not any(map(len, tables)):
            return [Scene(image.frame, [], None) for image in images]
        entropies = [image.entropy(seed) for image in images]
        found, features = _proposed(self.networks, self.manifest, tables, entropies)
        for word, networks in zip(self.manifest.taught_words, self.networks.taught, strict=True):
            if isinstance(networks, Networks) and (wanted is None or word.name in wanted):
                own = self.manifest.of_taught(word.name)
                views = [
                    i.frame.by_corners() if own.framing.corners else (i.frame.cells, np.arange(len(i.frame.cells)))
                    for i in images
                ]
                more = _proposed(networks, own, [cells for cells, _ in views], entropies)[0]
                for candidates, added, (_, origin) in zip(found, more, views, strict=True):
                    candidates += [replace(each, cells=np.sort(origin[each.cells])) for each in added]
        return [
            Scene(image.frame, candidates, LearnedScorer(self, image.frame.cells, encoded), self.manifest.slack)
            for image, candidates, encoded in zip(images, found, features, strict=True)
        ]
