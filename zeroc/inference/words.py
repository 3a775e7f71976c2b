"""Scoring words from their vectors, on the masks that a model's own chains found."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.cells import Cells, Sets
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import Manifest
from zeroc.energy.reader import Reader, look_at
from zeroc.energy.tiles import untiled
from zeroc.errors import ModelError


def object_features(reader: Reader, cells: Cells, sets: Sets) -> Tensor:
    """Read the picture under and around each set."""
    masks = np.zeros((sets.count, *(cells.lattice[-1] + 1)), np.float32)
    masks[(sets.owner, *cells.lattice[sets.cell].T)] = 1
    picture, on = (torch.from_numpy(array).to(reader.vectors.device) for array in (untiled(cells), masks))
    return reader.features(*look_at(picture.permute(2, 0, 1), on))


@dataclass(eq=False)
class WordScores(dict[str, np.ndarray]):
    """Logits by word, each computed when it is first asked for. Any word has one."""

    reader: Reader
    manifest: Manifest
    arity: int
    #: f of each object, or of each pair and then of each pair reversed.
    seen: Tensor

    def __missing__(self, name: str) -> np.ndarray:
        known = {word.name: (number, word) for number, word in enumerate(self.manifest.read_words)}
        number, word = known.get(name, (None, None))
        meaning = self._unseen(name) if number is None else self.reader.known(self.arity)[number]
        logits = (self.seen @ meaning).cpu().numpy()
        if self.arity == 2:
            forward, backward = np.split(logits, 2)
            logits = (forward + backward) / 2 if word and word.symmetric else forward
        self[name] = logits
        return logits

    def _unseen(self, name: str) -> Tensor:
        lexicon = self.manifest.lexicon
        assert lexicon is not None
        vector = word_vectors(lexicon.source, [name])
        if vector.shape[1] != lexicon.size:
            raise ModelError(f"{lexicon.source} is not the source of word vectors that trained {self.manifest.name}")
        return self.reader.meaning(vector.to(self.seen), self.arity)[0]
