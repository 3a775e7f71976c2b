"""A folder of finished examples and experiments' models, so that each is made once."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np

from zeroc import __version__
from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.files import whole_file
from zeroc.core.settings import Settings

#: The environment variable that names the folder. Without it nothing is kept.
CACHE = "ZEROC_CACHE"


def _save(path: Path, example: Example) -> None:
    about = {
        "parts": [[part.primitive, part.box.tolist(), part.figure] for part in example.parts],
        "concept": example.concept,
        "names": example.names,
        "notes": example.notes,
    }
    masks = [part.mask for part in example.parts] + ([] if example.mask is None else [example.mask])
    with whole_file(path) as scratch:
        np.savez_compressed(scratch, image=example.image, masks=np.array(masks), about=json.dumps(about))


def _load(path: Path) -> Example:
    with np.load(path) as stored:
        image = stored["image"]
        masks = stored["masks"]
        about = json.loads(stored["about"].item())
    parts = [TruePart(kind, masks[n], np.array(box), figure) for n, (kind, box, figure) in enumerate(about["parts"])]
    whole = masks[-1] if len(masks) > len(parts) else None
    return Example(image, parts, about["concept"], whole, tuple(about["names"]), about["notes"])


def cached_path(recipe: Settings) -> Path | None:
    """Return the folder for what this release makes of a recipe, if there is a cache."""
    name = hashlib.sha256((__version__ + recipe.model_dump_json()).encode()).hexdigest()[:16]
    return Path(os.environ[CACHE]).absolute() / name if os.environ.get(CACHE) else None


def cached_example(generator: Generator, seed: int, index: int, split: int) -> Example:
    """Make an example, or read it back if it has been rendered before."""
    if not generator.slow or not (folder := cached_path(generator)):
        return generator.example(seed, index, split)
    if not (path := folder / f"{seed}-{split}-{index}.npz").exists():
        _save(path, generator.example(seed, index, split))
    return _load(path)
