"""OWL-ViT: a box and a vector for each patch of a picture, and a vector for each noun."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image

from zeroc.core.errors import ModelError, first_line
from zeroc.energy.devices import choose_device
from zeroc.energy.hub import REVISIONS, pretrained

#: The variable that names other weights, on the Hugging Face hub or in a folder.
SOURCE, USUAL = "ZEROC_PHOTO", "google/owlvit-base-patch32"
_FILES = ("config.json", "model.safetensors", "vocab.json", "merges.txt", "tokenizer_config.json")
#: CLIP's means and spreads of red, green and blue.
_MEAN, _SPREAD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class Encoding(NamedTuple):
    """What is kept of a picture."""

    #: (boxes, 4) left, top, right and bottom, from 0 to 1.
    boxes: np.ndarray
    features: Any


def folder_of(source: str) -> str:
    """Return where the weights are, and download them if they are not in the hub's cache."""
    from huggingface_hub import snapshot_download

    if Path(source).is_dir():
        return source
    download = partial(snapshot_download, source, revision=REVISIONS.get(source), allow_patterns=list(_FILES))
    with suppress(OSError, ValueError):
        folder = download(local_files_only=True)
        if all(Path(folder, name).is_file() for name in _FILES):
            return str(folder)
    return str(download())


class Detector:
    """One set of weights on one device."""

    def __init__(self, source: str, device: str) -> None:
        try:
            import transformers
        except ImportError as error:
            raise ModelError('photo needs its detector: install the extra with pip install ".[photo]"') from error
        transformers.logging.set_verbosity_error()
        try:
            folder = folder_of(source)
        except (OSError, ValueError) as error:
            remedy = f"go online once, or set {SOURCE} to a folder that has it"
            raise ModelError(f"cannot get photo's detector, {source}; {remedy}: {first_line(error)[:90]}") from error
        self.tokenizer, network = pretrained("OwlViTForObjectDetection", folder)
        self.network = network.to(choose_device(device))
        self._vectors = dict[str, torch.Tensor]()

    @torch.no_grad()
    def encode(self, picture: np.ndarray) -> Encoding:
        """Run the vision model, which is nearly all the work."""
        side = self.network.config.vision_config.image_size
        scaled = np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3))
        pixels = torch.tensor((scaled / 255 - _MEAN) / _SPREAD, dtype=torch.float32, device=self.network.device)
        patches = self.network.image_embedder(pixels.permute(2, 0, 1)[None])[0]
        centre, size = np.hsplit(self.network.box_predictor(patches.flatten(1, 2), patches)[0].cpu().numpy(), 2)
        return Encoding(np.hstack([centre - size / 2, centre + size / 2]).clip(0, 1), patches.flatten(1, 2))

    @torch.no_grad()
    def logits(self, encoding: Encoding, nouns: Sequence[str]) -> np.ndarray:
        """Return (boxes, nouns) logits, as the detector gives them."""
        if new := [noun for noun in nouns if noun not in self._vectors]:
            prompts = [f"a photo of {'an' if noun[0] in 'aeiou' else 'a'} {noun.replace('_', ' ')}" for noun in new]
            tokens = self.tokenizer(prompts, padding=True, truncation=True, max_length=16, return_tensors="pt")
            owl = self.network.owlvit
            vectors = owl.text_projection(owl.text_model(**tokens.to(self.network.device))[1])
            self._vectors.update(zip(new, vectors, strict=True))
        queries = torch.stack([self._vectors[noun] for noun in nouns])[None]
        return self.network.class_predictor(encoding.features, queries)[0][0].cpu().numpy()


_loaded = cache(Detector)


def load(device: str) -> Detector:
    """Return the detector, which is loaded once."""
    return _loaded(os.environ.get(SOURCE) or USUAL, device)
