"""The scorers of learned words: a column of a shared head, a taught relation, and a word's vector."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.core.errors import ModelError
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments
from zeroc.energy.batch import SceneBatch
from zeroc.energy.layers import tensor
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.energy.pair_features import pair_inputs
from zeroc.energy.reader import WordReader, look_at


class HeadScorer:
    """One word of the attribute or the relation heads. A pass scores all the words of its head."""

    def __init__(self, networks: Networks, manifest: Manifest, word: Predicate) -> None:
        self.networks, self.manifest, self.words = networks, manifest, networks.scored_with(word)
        self._head, self._column = (networks, self.words[0].name), self.words.index(word)

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        return arguments.once(self._head, lambda: self._all(scene, arguments))[:, self._column]

    def _all(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        batch = SceneBatch.of(self.networks, scene)
        if batch and batch.holds(scene, arguments):
            return batch.logits(scene, arguments, self._head, self._pass)
        field = scene.having().field  # No network reads the cells of computed parts.
        return self._pass(field.cells, self.networks.features(field), arguments.sets, arguments.rows)

    @torch.inference_mode()
    def _pass(self, cells: Cells, features: Tensor, sets: Sets, rows: np.ndarray) -> np.ndarray:
        energy = self.networks.of_crisp(cells, features, sets, rows, self.words)
        return self.manifest.logits([word.name for word in self.words], energy.cpu().numpy())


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
