"""Train a recipe into a model folder, with a log and a checkpoint to resume from."""

import shutil
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import pytorch_lightning as pl
import torch

from zeroc.core.errors import UsageError, ZeroCError
from zeroc.core.examples import Questioned
from zeroc.core.files import write_text
from zeroc.core.settings import to_yaml
from zeroc.energy.devices import DeviceLike, choose_device
from zeroc.io.outputs import MODEL_FILES, UNFINISHED, own_entries, whole_folder
from zeroc.io.weights import save_model
from zeroc.propose.model import LearnedModel
from zeroc.training.answers import AnswerTraining
from zeroc.training.batches import VALIDATION, Dataset
from zeroc.training.calibration import calibrate
from zeroc.training.finder import FinderTraining
from zeroc.training.module import EnergyTraining, training_of
from zeroc.training.progress import Progress
from zeroc.training.quality import Quality, qualities
from zeroc.training.recipe import Recipe
from zeroc.training.trainer import fit
from zeroc.training.warm_start import set_vectors, start_from_base, take_from_base

CHECKPOINT, _ANSWERS, _FINDER = "checkpoint.ckpt", "answers.ckpt", "finder.ckpt"
_ROUNDED = "It has format 1 heads, which round each mask: their gradient is a feed-forward guess, not a slope.\n\n"


def _card(recipe: Recipe, module: EnergyTraining, errors: dict[str, tuple[int, int]], minutes: str) -> str:
    weights = sum(weight.numel() for weight in module.parameters())
    rows = "".join(f"| `{name}` | {wrong} | {cases} |\n" for name, (wrong, cases) in errors.items())
    real = recipe.questions and recipe.questions.real
    data = f"generated data and the questions of {Path(real.questions).name}" if real else "generated data alone"
    data = Path(getattr(recipe.data, recipe.data.files[0])).name if recipe.data.files else data
    words = (
        f" Its words were then learned from answers alone, in {recipe.questions.steps:,} steps."
        if recipe.questions and recipe.questions.steps
        else ""
    )
    which = "held-out" if recipe.data.files else "generated"
    heads = "" if recipe.architecture.smooth else _ROUNDED
    if recipe.base and recipe.questions:
        kept = "object finder" if recipe.questions and recipe.questions.steps else "object finder and the words"
        return f"# {recipe.name}\n\n`recipe.yaml` kept the {kept} of {Path(recipe.base).name}.{words}\n"
    words += f" It started from the weights of `{Path(recipe.base).name}`." if recipe.base else ""
    words += f" Its finder was trained first, in {recipe.finder_steps:,} steps." if module.networks.finder else ""
    return (
        f"# {recipe.name}\n\n{weights:,} weights, trained by `recipe.yaml` on {data}: "
        f"{recipe.steps:,} steps with seed {recipe.seed}{minutes}.{words}\n\n{heads}"
        f"## Validation\n\nErrors at a score of 0.5, on the masks and pairs that calibrated it "
        f"({recipe.validation:,} {which} examples, with deliberate near misses).\n\n"
        f"| Predicate | Errors | Cases |\n|---|---|---|\n{rows}"
    )


def train(
    recipe: Recipe,
    folder: Path,
    *,
    resume: bool = False,
    device: DeviceLike = "auto",
    progress: bool = True,
    processes: int = 1,
    callbacks: tuple[pl.Callback, ...] = (),
) -> list[Quality]:
    """Train, calibrate and save a model. A resumed run ends with the weights of an unbroken one.

    What an earlier run left in the folder stays until this one is complete. Return each word's quality, if the data
    is a user's files.
    """
    target = choose_device(device)
    if resume and not can_resume(folder):
        raise UsageError(f"{folder / CHECKPOINT}: no checkpoint to resume from; train without --resume")
    if target.type == "cuda" and processes > torch.cuda.device_count():
        raise UsageError(f"--processes {processes}: torch sees {torch.cuda.device_count()} GPU(s)")
    if not resume:
        shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    replacing = can_resume(folder / UNFINISHED) if resume else own_entries(folder, MODEL_FILES)
    with whole_folder(folder, MODEL_FILES, can_resume) if replacing else nullcontext(folder) as place:
        try:
            return _train(recipe, place, resume, target, progress, processes, callbacks)
        except (KeyboardInterrupt, OSError, ZeroCError) as error:
            if can_resume(place):
                error.add_note(f"{folder} has a checkpoint: go on with --resume")
            elif not isinstance(error, ZeroCError):
                error.add_note(
                    f"there is no checkpoint for --resume yet: the first is at step {recipe.checkpoint_every}"
                )
                (place / "recipe.yaml").unlink(missing_ok=True)
                shutil.rmtree(place / "logs", ignore_errors=True)
            raise


def _train(
    recipe: Recipe,
    folder: Path,
    resume: bool,
    target: torch.device,
    progress: bool,
    processes: int,
    callbacks: tuple[pl.Callback, ...],
) -> list[Quality]:
    started, module = time.monotonic(), training_of(recipe)
    networks, calibrated = module.networks, take_from_base(recipe, module.networks)
    # Vectors are fetched before any training, so that a fault in them costs nothing.
    set_vectors(recipe, networks)
    start_from_base(recipe, networks)
    if not resume:
        write_text(folder / "recipe.yaml", to_yaml(recipe))
    stage = partial(fit, device=target, resume=resume, processes=processes, callbacks=callbacks)
    finder = FinderTraining(recipe, networks.finder) if networks.finder and calibrated is None else None
    before = finder.steps if finder else 0
    first = before + recipe.steps if calibrated is None else 0
    total = first + (recipe.questions.steps if networks.reader and recipe.questions else 0)
    errors: dict[str, tuple[int, int]] = {}
    if finder:
        stage(finder, folder / _FINDER, progress=Progress(total) if progress else None)
    if calibrated is None:
        stage(module, folder / CHECKPOINT, progress=Progress(total, before) if progress else None)
        calibrated, errors = calibrate(networks.to(target).requires_grad_(False), recipe)
    manifest = recipe.manifest(**calibrated)
    networks.to(target).requires_grad_(False)
    if networks.reader and recipe.questions and recipe.questions.steps:
        real, data = recipe.questions.real, cast(Questioned, recipe.data)
        asked = (
            data.real_pictures(real.questions, real.pictures, real.first, LearnedModel(manifest, networks))
            if real
            else []
        )
        rng = np.random.default_rng(recipe.seed)
        renders, held_out = (
            [data.asked_picture(dataset.example(index), recipe.framing, rng) for index in range(dataset.size)]
            for dataset in (module.dataset, Dataset(recipe, VALIDATION))
        )
        answering = AnswerTraining(recipe, networks.reader.requires_grad_(True), renders, asked)
        stage(answering, folder / _ANSWERS, progress=Progress(total, first) if progress else None)
        answering.to(target).calibrate(held_out, rng)
    save_model(folder, manifest, networks)
    where = "a GPU" if target.type == "cuda" else f"{torch.get_num_threads()} CPU thread(s)"
    where = where if processes == 1 else f"{processes} {'GPUs' if target.type == 'cuda' else 'processes'}"
    minutes = "" if resume else f", in {(time.monotonic() - started) / 60:.1f} minutes on {where}"
    card, found = _card(recipe, module, errors, minutes), list[Quality]()
    if recipe.data.files:
        found = qualities(LearnedModel(manifest, networks), recipe)
        card += f"\n## Quality\n\nFrom the pixels of the same {recipe.validation} held-out pictures.\n\n"
        card += "".join(f"- {each}\n" for each in found)
    write_text(folder / "card.md", card)
    return found


def can_resume(folder: Path) -> bool:
    """Tell whether a folder holds a checkpoint of any stage."""
    return any(
        (place / name).is_file() for place in (folder, folder / UNFINISHED) for name in (CHECKPOINT, _ANSWERS, _FINDER)
    )
