"""Word vectors: from a sentence encoder on the Hugging Face hub, or from a GloVe text file."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import torch

from zeroc.core.errors import ModelError, first_line
from zeroc.energy.hub import pretrained

#: The source that gives each name a vector with no meaning, for the ablation without word vectors.
RANDOM = "random"


def _from_glove(path: Path, names: Sequence[str], strict: bool) -> np.ndarray:
    """A name with underscores is the sum of its words, as in the paper; but a word that is absent is an error."""
    wanted, found = {word for name in names for word in name.split("_")}, {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in file:
                word, _, numbers = line.partition(" ")
                if word in wanted and word not in found:
                    found[word] = np.array(numbers.split(), np.float32)
                    if len(found) == len(wanted):
                        break
        if found and (len(found) == len(wanted) or not strict):
            blank = 0 * next(iter(found.values()))
            spelled = [name.split("_") for name in names]
            return np.stack(
                [sum(map(found.__getitem__, each), blank) if found.keys() >= {*each} else blank for each in spelled]
            )
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: cannot read the word vectors: {first_line(error)}") from error
    raise ModelError(f'{path} has no vector for "{min(wanted - found.keys())}"')


@cache
def _encoder(name: str) -> tuple[Any, Any]:
    try:
        # The mean of the last states is taken, so the pooler is never run.
        return pretrained("AutoModel", name, unused=("pooler.",))
    except ImportError as error:
        raise ModelError('a new word needs its vector: install the extra with pip install ".[words]"') from error


@lru_cache(maxsize=4096)
def _vector(source: str, name: str) -> torch.Tensor:
    if source == RANDOM:
        return torch.randn(1, 384, generator=torch.Generator().manual_seed(crc32(name.encode())))
    tokenizer, model = _encoder(source)
    with torch.no_grad():
        tokens = tokenizer(name.replace("_", " "), return_tensors="pt", truncation=True)
        return model(**tokens).last_hidden_state.mean(1)


def word_vectors(source: str, names: Sequence[str], strict: bool = True) -> torch.Tensor:
    """Return (names, size) vectors. Unless ``strict``, a name that a GloVe file lacks gets zeros."""
    if source.endswith(".txt"):
        return torch.from_numpy(_from_glove(Path(source), names, strict))
    return torch.cat([_vector(source, name) for name in names])
