"""Writing a generated data set to a folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from zeroc.core.examples import Example, Generator
from zeroc.core.files import write_text
from zeroc.core.media import PICTURES
from zeroc.core.settings import to_yaml
from zeroc.io.coco import CocoWriter
from zeroc.io.outputs import DATA_FILES, whole_folder


def _record(example: Example) -> dict[str, Any]:
    names = [*example.names, *[None] * len(example.parts)]
    parts = [
        {
            "kind": part.primitive,
            "figure": part.figure,
            **({"name": name} if name else {}),
            "mask": np.argwhere(part.mask).tolist(),
        }
        for part, name in zip(example.parts, names, strict=False)
    ]
    mask = [] if example.mask is None else np.argwhere(example.mask).tolist()
    shown = {"concept": example.concept, "mask": mask} if example.concept else {}
    return {**shown, "parts": parts, **example.notes}


def export(generator: Generator, seed: int, numbers: Iterable[int], folder: Path) -> Path:
    """Write grids to examples.jsonl, or pictures as PNG files with labels.jsonl; return that file.

    Pictures whose parts have attributes also get annotations.json, in COCO's format.
    """
    pictures = generator.domain.medium == PICTURES
    name = "labels.jsonl" if pictures else "examples.jsonl"
    coco = CocoWriter()
    with whole_folder(folder, DATA_FILES) as stage, (stage / name).open("w", encoding="utf-8") as file:
        for number in numbers:
            example = generator.example(seed, number)
            if pictures:
                Image.fromarray(example.image).save(stage / f"{number:06}.png")
            if "attributes" in example.notes:
                coco.add(f"{number:06}.png", example)
            image = {"file": f"{number:06}.png"} if pictures else {"image": example.image.tolist()}
            file.write(json.dumps(image | _record(example), separators=(",", ":")) + "\n")
        if coco.images:
            write_text(stage / "annotations.json", coco.text())
        write_text(stage / "recipe.yaml", f"# Made with --seed {seed}.\n{to_yaml(generator)}")
    return folder / name
