"""Writing a generated data set to a folder."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from zeroc.core.errors import UsageError
from zeroc.core.examples import Example, Generator
from zeroc.core.files import read_json_lines, write_text
from zeroc.core.media import GRIDS, PICTURES, Medium
from zeroc.core.settings import to_yaml
from zeroc.io.coco import CocoWriter
from zeroc.io.ledger import digest, record, recorded
from zeroc.io.meshes import mesh_file
from zeroc.io.outputs import DATA_FILES, whole_folder

_HEADING = "# Made with --seed"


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


def _listed_pictures(folder: Path) -> list[str]:
    """Return the pictures that a generated data set names as its own, in its labels."""
    names = []
    with suppress(OSError, UsageError):
        if (folder / "recipe.yaml").read_bytes().startswith(_HEADING.encode()):
            for number, (_, line) in enumerate(read_json_lines(folder / "labels.jsonl")):
                name = str(line.get("file")) if isinstance(line, dict) and "parts" in line else ""
                if name in (f"{number:06}.{suffix}" for suffix in ("png", "obj", "ply", "npy")):
                    names.append(name)
    return names


def _saved(example: Example, medium: Medium, folder: Path, number: int) -> str:
    """Write a picture as PNG, voxels as .npy, a mesh as OBJ or a cloud as PLY, and return the file's name."""
    stem = folder / f"{number:06}"
    if medium == PICTURES:
        Image.fromarray(example.image).save(path := stem.with_suffix(".png"))
    elif example.image.ndim == 3:
        np.save(path := stem.with_suffix(".npy"), example.image)
    else:
        path = stem.with_suffix(".ply" if example.faces is None else ".obj")
        path.write_bytes(mesh_file(path.suffix, example.image, example.faces))
    return path.name


def export(generator: Generator, seed: int, numbers: Iterable[int], folder: Path) -> Path:
    """Write grids to examples.jsonl, or pictures and solids as numbered files with labels.jsonl; return that file.

    Pictures whose parts have attributes also get annotations.json, in COCO's format.
    """
    medium = generator.domain.medium
    name = "examples.jsonl" if medium == GRIDS else "labels.jsonl"
    coco = CocoWriter()
    if not recorded(folder):
        # A set that was copied here has no record, and its pictures would be mixed with the new ones.
        record(folder, {each: digest(folder / each) for each in _listed_pictures(folder)})
    with whole_folder(folder, DATA_FILES) as stage, (stage / name).open("w", encoding="utf-8") as file:
        for number in numbers:
            example = generator.example(seed, number)
            if "attributes" in example.notes:
                coco.add(f"{number:06}.png", example)
            image = (
                {"image": example.image.tolist()}
                if medium == GRIDS
                else {"file": _saved(example, medium, stage, number)}
            )
            file.write(json.dumps(image | _record(example), separators=(",", ":")) + "\n")
        if coco.images:
            write_text(stage / "annotations.json", coco.text())
        write_text(stage / "recipe.yaml", f"{_HEADING} {seed}.\n{to_yaml(generator)}")
    return folder / name
