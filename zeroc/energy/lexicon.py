"""Word vectors: from a sentence encoder on the Hugging Face hub, or from a GloVe text file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zeroc.errors import ModelError, first_line


def _from_glove(path: Path, names: Sequence[str]) -> np.ndarray:
    """A name with underscores is the sum of its words, as in the paper; but a word that is absent is an error."""
    wanted, found = {word for name in names for word in name.split("_")}, {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in file:
                word, _, numbers = line.partition(" ")
                if word in wanted and word not in found:
                    found[word] = np.array(numbers.split(), np.float32)
                    if len(found) == len(wanted):
                        return np.stack([np.sum([found[word] for word in name.split("_")], 0) for name in names])
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: cannot read the word vectors: {first_line(error)}") from error
    raise ModelError(f'{path} has no vector for "{min(wanted - found.keys())}"')


@cache
def _encoder(name: str) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError as error:
        raise ModelError('a new word needs its vector: install the extra with pip install ".[words]"') from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        with torch.random.fork_rng(devices=[]):
            return transformers.AutoTokenizer.from_pretrained(name), transformers.AutoModel.from_pretrained(
                name, use_safetensors=True
            )
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the word vectors {name}: {first_line(error)}") from error


def word_vectors(source: str, names: Sequence[str]) -> torch.Tensor:
    """Return (names, size) vectors. ``source`` is a GloVe file ending in .txt, or an encoder's name or folder."""
    if source.endswith(".txt"):
        return torch.from_numpy(_from_glove(Path(source), names))
    tokenizer, model = _encoder(source)
    with torch.no_grad():
        return torch.cat(
            [
                model(**tokenizer(name.replace("_", " "), return_tensors="pt")).last_hidden_state.mean(1)
                for name in names
            ]
        )
