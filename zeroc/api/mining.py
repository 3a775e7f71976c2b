"""Mining a corpus for its concepts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from zeroc.acquisition.miner import Catalogue, Mined, Miner, contents_of
from zeroc.api.runner import Job, Runner
from zeroc.concepts.formats import write_concept
from zeroc.core.errors import InputError, whole_number
from zeroc.core.files import as_path
from zeroc.core.media import BackgroundLike
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.workers import Workers
from zeroc.energy.devices import DeviceLike
from zeroc.io.image import Failure
from zeroc.io.inputs import as_inputs, only
from zeroc.io.models import ModelLike
from zeroc.io.outputs import MINED_FILES, SHEET, claim_folder, whole_folder
from zeroc.io.scenes import SceneReader

MAX_CONCEPTS = 24


def described(
    reader: SceneReader, inputs: Iterable[Any], workers: Workers
) -> Iterator[tuple[Scene, Catalogue] | Failure]:
    """Read and describe each image."""

    def prepare(_: Vocabulary) -> Job[Catalogue]:
        return Job(lambda scene: contents_of(scene.having()))

    first = None
    for each in Runner(reader, prepare, workers).beside_scenes(inputs):
        if not isinstance(each, Failure):
            first = first or each[0]
            if mismatch := reader.mismatch(first, each[0]):
                raise InputError(str(mismatch))
        yield each


def mined_from(corpus: Iterable[tuple[Scene, Catalogue]], most: int) -> list[Mined]:
    """Name what recurs in some described scenes."""
    miner = Miner()
    for scene, contents in corpus:
        miner.add(scene, contents)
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
    model: ModelLike | None = None,
    background: BackgroundLike = None,
    up: str = "y",
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[Mined]:
    """Return the concepts that recur in unlabelled images; with ``output``, also write them to that folder.

    Each has a ``concept``, a ``count`` and a ``saving``. An image that cannot be read is an error.
    """
    reader = SceneReader(model, background, seed, device, up)
    most = whole_number("max_concepts", max_concepts, 1)
    folder = None if output is None else as_path("output", output)
    if folder:
        claim_folder(folder, MINED_FILES, force)
    corpus = described(reader, as_inputs(images), Workers(jobs, scheduler))
    mined = mined_from((only([each]) for each in corpus), most)
    if folder:
        write_mined(mined, folder)
    return mined
