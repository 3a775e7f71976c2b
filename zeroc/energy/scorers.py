"""The scorers of learned words: a column of a shared head, a taught relation, and a word's vector."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from zeroc.core.cells import NO_PAIRS, Cells, Sets
from zeroc.core.errors import ModelError
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments
from zeroc.energy.batch import BATCH
from zeroc.energy.layers import tensor
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.energy.pair_features import pair_inputs
from zeroc.energy.reader import WordReader, look_at


@dataclass(frozen=True, eq=False)
class HeadScorer:
    """One word of the attribute or the relation heads. A pass scores all the words of that arity."""

    networks: Networks
    manifest: Manifest
    name: str

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        return arguments.once(self.networks, lambda: self._all(scene, arguments))[self.name]

    def _all(self, scene: Scene, arguments: Arguments) -> dict[str, np.ndarray]:
        field, rows, batch = scene.field, arguments.rows, scene.field.memo.get(BATCH)
        if batch and batch.holds(scene, arguments):
            return batch.tables(scene, rows.shape[1], self._pass)
        field = scene.having().field  # No network reads the cells of computed parts.
        return self._pass(field.cells, self.networks.features(field), arguments.sets, rows)

    def _pass(self, cells: Cells, features: Tensor, sets: Sets, rows: np.ndarray) -> dict[str, np.ndarray]:
        networks, unary = self.networks, rows.shape[1] == 1
        bound = networks.energies(cells, features, sets, np.full(sets.count, -1), NO_PAIRS if unary else rows, unary)
        found = bound(features.new_ones(len(sets.cell)))
        energy = found.attributes.cpu().numpy()[rows[:, 0]] if unary else found.relations.cpu().numpy()
        names = [word.name for word in (networks.attributes if unary else networks.relations)]
        return dict(zip(names, self.manifest.logits(names, energy).T, strict=True))


@dataclass(frozen=True, eq=False)
class TaughtScorer:
    """A taught relation, whose energy is linear in ``pair_inputs``."""

    network: nn.Linear
    manifest: Manifest
    name: str

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        inputs = arguments.once(
            pair_inputs, lambda: pair_inputs(scene.field.cells, arguments.sets, arguments.rows, self.network.weight)
        )
        return self.manifest.logits([self.name], self.network(inputs).cpu().numpy())[:, 0]


@dataclass(frozen=True, eq=False)
class VectorScorer:
    """A word that is read from the picture through its vector. It need not be one that the model was trained on."""

    reader: WordReader
    manifest: Manifest
    word: Predicate

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        seen = arguments.once(self.reader, lambda: self._seen(scene.field, arguments))
        logits = (seen @ self._meaning()).cpu().numpy()
        if self.word.arity == 1:
            return logits
        forward, backward = np.split(logits, 2)
        return (forward + backward) / 2 if self.word.symmetric else forward

    def _seen(self, field: Field, arguments: Arguments) -> Tensor:
        """Return f of each object, or of each pair and then of each pair reversed."""
        reader, rows = self.reader, arguments.rows
        picture, masks = (tensor(array, reader.vectors) for array in field.canvas(arguments.sets))
        features = reader.features(*look_at(picture.permute(2, 0, 1), masks))
        if rows.shape[1] == 1:
            return reader.unary(features)[tensor(rows[:, 0], features)]
        return reader.binary(*features[tensor(np.concatenate([rows, rows[:, ::-1]]).T, features)])

    def _meaning(self) -> Tensor:
        known = [word.name for word in self.manifest.read_words]
        lexicon = self.manifest.lexicon
        if self.word.name in known:
            return self.reader.known(self.word.arity)[known.index(self.word.name)]
        assert lexicon is not None
        vector = word_vectors(lexicon.source, [self.word.name])
        if vector.shape[1] != lexicon.size:
            raise ModelError(f"{lexicon.source} is not the source of word vectors that trained {self.manifest.name}")
        return self.reader.meaning(vector.to(self.reader.vectors), self.word.arity)[0]
