"""Train a recipe into a model folder, with a log and a checkpoint to resume from."""

import shutil
import time
from pathlib import Path
from typing import cast

import numpy as np
import pytorch_lightning as pl
import torch

from zeroc.core.errors import UsageError, ZeroCError
from zeroc.core.examples import AskedPicture, Questioned
from zeroc.core.files import write_text
from zeroc.core.settings import to_yaml
from zeroc.energy.curves.networks import CurveNetworks
from zeroc.energy.devices import DeviceLike, choose_device
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.io.outputs import MODEL_FILES, MODEL_PRODUCTS, UNFINISHED, growing_folder, own_files, prune, whole_folder
from zeroc.io.weights import save_model
from zeroc.propose.model import LearnedModel
from zeroc.training.answers import AnswerTraining
from zeroc.training.calibration import calibrate
from zeroc.training.card import card_of
from zeroc.training.checkpoints import ANSWERS, CHECKPOINT, COARSE, FINDER, can_resume
from zeroc.training.coarse import CoarseTraining
from zeroc.training.dataset import TRAINING, VALIDATION, Dataset
from zeroc.training.module import Training
from zeroc.training.progress import Progress
from zeroc.training.quality import Quality, qualities
from zeroc.training.recipe import Recipe
from zeroc.training.stages import EnergyTraining, FinderTraining, untrained
from zeroc.training.trainer import fit
from zeroc.training.warm_start import set_vectors, start_from_base, take_from_base


def train(
    recipe: Recipe,
    folder: Path,
    *,
    resume: bool = False,
    device: DeviceLike = "auto",
    progress: bool = True,
    processes: int = 1,
    callbacks: tuple[pl.Callback, ...] = (),
    force: bool = False,
) -> list[Quality]:
    """Train, calibrate and save a model. A resumed run ends with the weights of an unbroken one.

    What an earlier run left in the folder stays until this one is complete. Return each word's quality, if the data
    is a user's files. ``force`` lets a resumed run overwrite a model that has been edited.
    """
    target = choose_device(device)
    if resume and not can_resume(folder):
        raise UsageError(f"{folder / CHECKPOINT}: no checkpoint to resume from; train without --resume")
    if target.type == "cuda" and processes > torch.cuda.device_count():
        raise UsageError(f"--processes {processes}: torch sees {torch.cuda.device_count()} GPU(s)")
    if not resume:
        shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    replacing = can_resume(folder / UNFINISHED) if resume else own_files(folder, MODEL_FILES)
    if replacing:
        writing = whole_folder(folder, MODEL_FILES, can_resume)
    else:
        writing = growing_folder(folder, MODEL_FILES, MODEL_PRODUCTS, force)
    with writing as place:
        try:
            return _train(recipe, place, resume, target, progress, processes, callbacks)
        except (KeyboardInterrupt, OSError, ZeroCError) as error:
            if can_resume(place):
                error.add_note(f"{folder} has a checkpoint: go on with --resume")
            elif not isinstance(error, ZeroCError):
                error.add_note(
                    f"there is no checkpoint for --resume yet: the first is at step {recipe.checkpoint_every}"
                )
                _discard(place)
            raise


def _discard(place: Path) -> None:
    """Remove what a run wrote before its first checkpoint. The place held no such file when it began."""
    names = own_files(place, MODEL_FILES)
    for name in names:
        (place / name).unlink()
    prune(place, [*names, "logs/version_0/metrics.csv"])  # The logger makes its folder before it has a row.


def _answering(recipe: Recipe, manifest: Manifest, networks: Networks) -> tuple[AnswerTraining, list[AskedPicture]]:
    """Return the stage that learns words from answers, and its held-out pictures."""
    assert recipe.questions is not None and networks.reader is not None
    real, data = recipe.questions.real, cast(Questioned, recipe.data)
    asked = []
    if real:
        asked = data.real_pictures(real.questions, real.pictures, real.first, LearnedModel(manifest, networks))

    def pictures(split: int, count: int) -> list[AskedPicture]:
        dataset = Dataset(recipe, split, lambda example, rng: data.asked_picture(example, recipe.framing, rng))
        return [dataset[index] for index in range(count)]

    stage = AnswerTraining(recipe, networks.reader.requires_grad_(True), pictures(TRAINING, recipe.examples), asked)
    return stage, pictures(VALIDATION, recipe.validation)


def _hardware(target: torch.device, processes: int) -> str:
    if processes > 1:
        return f"{processes} {'GPUs' if target.type == 'cuda' else 'processes'}"
    return "a GPU" if target.type == "cuda" else f"{torch.get_num_threads()} CPU thread(s)"


def _train(
    recipe: Recipe,
    folder: Path,
    resume: bool,
    target: torch.device,
    progress: bool,
    processes: int,
    callbacks: tuple[pl.Callback, ...],
) -> list[Quality]:
    """Run the stages in turn: finder, energies, coarse energies, and words from answers. A base may spare the rest."""
    started, networks = time.monotonic(), untrained(recipe)
    calibrated = take_from_base(recipe, networks)
    # Vectors are fetched before any training, so that a fault in them costs nothing.
    set_vectors(recipe, networks)
    start_from_base(recipe, networks)
    if not resume:
        write_text(folder / "recipe.yaml", to_yaml(recipe))

    finder_steps = recipe.finder_steps if networks.finder else 0
    answer_steps = recipe.questions.steps if recipe.questions else 0
    total = answer_steps + (finder_steps + recipe.steps + recipe.coarse_steps if calibrated is None else 0)

    def run(stage: Training, name: str, done: int) -> None:
        bar = Progress(total, done) if progress else None
        fit(stage, folder / name, device=target, resume=resume, progress=bar, processes=processes, callbacks=callbacks)

    errors: dict[str, tuple[int, int]] = {}
    if calibrated is None:
        if networks.finder:
            run(FinderTraining(recipe, networks.finder), FINDER, 0)
        energies = EnergyTraining(recipe, networks)
        run(energies, CHECKPOINT, finder_steps)
        if recipe.coarse_steps:
            coarse = CoarseTraining(recipe, cast(CurveNetworks, networks), energies.dataset)
            run(coarse, COARSE, finder_steps + recipe.steps)
        calibrated, errors = calibrate(networks.to(target).requires_grad_(False), recipe)
    manifest = recipe.manifest(**calibrated)
    networks.to(target).requires_grad_(False)
    if answer_steps:
        answering, held_out = _answering(recipe, manifest, networks)
        run(answering, ANSWERS, total - answer_steps)
        answering.to(target).calibrate(held_out, np.random.default_rng(recipe.seed))
    save_model(folder, manifest, networks)

    took = "" if resume else f", in {(time.monotonic() - started) / 60:.1f} minutes on {_hardware(target, processes)}"
    found = qualities(LearnedModel(manifest, networks), recipe) if recipe.data.files else []
    write_text(folder / "card.md", card_of(recipe, networks, errors, found, took))
    return found
