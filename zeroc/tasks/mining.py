"""Mining a corpus for its concepts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from zeroc.core.domain import BackgroundLike
from zeroc.core.scene import Scene
from zeroc.energy.devices import DeviceLike
from zeroc.errors import InputError, whole_number
from zeroc.files import as_path
from zeroc.graphs.formats import write_concept
from zeroc.graphs.library import Library
from zeroc.graphs.resolver import Resolver
from zeroc.io.models import ModelLike
from zeroc.io.reading import as_inputs, only
from zeroc.io.scenes import SceneReader
from zeroc.outputs import MINED_FILES, SHEET, claim_folder, whole_folder
from zeroc.search.mining import Mined, Miner

MAX_CONCEPTS = 24


def mined_from(scenes: Iterable[Scene], most: int) -> list[Mined]:
    """Name what recurs in some scenes."""
    miner = None
    for scene in scenes:
        miner = miner or Miner(Resolver(scene.model.vocabulary, Library()))
        miner.read(scene.having())
    if miner is None:
        raise InputError("there is no image to mine")
    return miner.library(most)


def write_mined(mined: Sequence[Mined], folder: Path) -> None:
    """Write a file for each concept, and the contact sheet. Sub-concepts are found beside their users."""
    from zeroc.figures.panels import save
    from zeroc.figures.sheet import draw_sheet

    with whole_folder(folder, MINED_FILES) as stage:
        for each in mined:
            write_concept(replace(each.concept, nested={}), stage / f"{each.concept.name}.yaml")
        if mined:
            save(draw_sheet(mined), stage / SHEET)


def mine(
    images: Any,
    output: str | Path | None = None,
    *,
    max_concepts: int = MAX_CONCEPTS,
    force: bool = False,
    model: ModelLike = "grid",
    background: BackgroundLike = None,
    seed: int = 0,
    device: DeviceLike = "auto",
) -> list[Mined]:
    """Return the concepts that recur in unlabelled images; with ``output``, also write them to that folder.

    Each has a ``concept``, a ``count`` and a ``saving``. An image that cannot be read is an error.
    """
    reader, most = SceneReader(model, background, seed, device), whole_number("max_concepts", max_concepts, 1)
    folder = None if output is None else as_path("output", output)
    if folder:
        claim_folder(folder, MINED_FILES, force)
    mined = mined_from((only([scene]) for scene in reader.scenes(reader.fields(as_inputs(images)))), most)
    if folder:
        write_mined(mined, folder)
    return mined
