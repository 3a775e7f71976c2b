"""Train a recipe into a model folder, with a log and a checkpoint to resume from."""

import ctypes
import logging
import pickle
import platform
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import RichProgressBar
from pytorch_lightning.loggers import CSVLogger

from zeroc.data.examples import Example
from zeroc.energy.folders import choose_device, save_model
from zeroc.energy.lexicon import word_vectors
from zeroc.errors import ModelError, UsageError, first_line
from zeroc.files import whole_file, write_text
from zeroc.inference.context import Context
from zeroc.inference.learned import LearnedModel
from zeroc.settings import to_yaml
from zeroc.training.answering import AnswerTraining
from zeroc.training.calibration import calibrate
from zeroc.training.module import EnergyTraining, Training
from zeroc.training.quizzes import Sitter, real_sitters
from zeroc.training.recipe import Recipe

CHECKPOINT, _ANSWERS = "checkpoint.ckpt", "answers.ckpt"


class _Checkpoint(pl.Callback):
    """Save after every epoch, whole or not at all. An epoch is ``checkpoint_every`` steps."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if all(torch.isfinite(weight).all() for weight in module.parameters()):
            with whole_file(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)


class _ProgressLines(pl.Callback):
    """Report each epoch in a line, where there is no terminal to draw a bar on."""

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        loss = float(trainer.callback_metrics.get("loss", "nan"))
        print(f"step {trainer.global_step} of {trainer.max_steps}: loss {loss:.3f}", file=sys.stderr)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each step's tensors to the system; faulting them back in costs a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def _card(recipe: Recipe, module: EnergyTraining, errors: dict[str, tuple[int, int]], minutes: str) -> str:
    weights = sum(weight.numel() for weight in module.parameters())
    rows = "".join(f"| `{name}` | {wrong} | {cases} |\n" for name, (wrong, cases) in errors.items())
    real = recipe.questions and recipe.questions.real
    data = f"generated data and the questions of {Path(real.questions).name}" if real else "generated data alone"
    words = (
        f" Its words were then learned from answers alone, in {recipe.questions.steps:,} steps."
        if recipe.questions
        else ""
    )
    return (
        f"# {recipe.name}\n\n{weights:,} weights, trained by `recipe.yaml` on {data}: "
        f"{recipe.steps:,} steps with seed {recipe.seed}{minutes}.{words}\n\n"
        f"## Validation\n\nErrors at a score of 0.5, on the masks and pairs that calibrated it "
        f"({recipe.validation:,} generated examples, with deliberate near misses).\n\n"
        f"| Predicate | Errors | Cases |\n|---|---|---|\n{rows}"
    )


def _word_vectors(recipe: Recipe) -> torch.Tensor | None:
    """Fetch the vocabulary's vectors before any training, so that a fault in them costs nothing."""
    if recipe.questions is None:
        return None
    lexicon = recipe.questions.lexicon
    vectors = word_vectors(lexicon.source, [word.name for word in recipe.manifest().read_words])
    if vectors.shape[1] != lexicon.size:
        raise UsageError(f"{lexicon.source} has vectors of size {vectors.shape[1]}; set the lexicon's size to that")
    return vectors


def _fit(
    module: Training,
    checkpoint: Path,
    *,
    device: torch.device,
    resume: bool,
    progress: bool,
    callbacks: tuple[pl.Callback, ...],
) -> None:
    """Run one stage, from its checkpoint if there is one to resume."""
    recipe = module.recipe
    if not resume:
        checkpoint.unlink(missing_ok=True)
    elif checkpoint.is_file():
        try:
            torch.load(checkpoint, "cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, KeyError) as error:
            raise ModelError(f"{checkpoint}: not a checkpoint: {first_line(error)}") from error
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    drawn = progress and sys.stderr.isatty()
    bar = [RichProgressBar(console_kwargs={"stderr": True}) if drawn else _ProgressLines()] if progress else []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        trainer = pl.Trainer(
            accelerator=device.type,
            devices=1,
            max_steps=module.steps,
            max_epochs=-1,
            precision=recipe.precision,
            callbacks=[_Checkpoint(checkpoint), *bar, *callbacks],
            logger=CSVLogger(checkpoint.parent, "logs"),
            log_every_n_steps=min(20, recipe.checkpoint_every),
            enable_checkpointing=False,
            enable_progress_bar=drawn,
            enable_model_summary=False,
        )
        if module.steps:
            trainer.fit(
                module,
                range(recipe.checkpoint_every),
                ckpt_path=checkpoint if checkpoint.is_file() else None,
                weights_only=True,
            )


def train(
    recipe: Recipe,
    folder: Path,
    *,
    resume: bool = False,
    device: str = "auto",
    progress: bool = True,
    callbacks: tuple[pl.Callback, ...] = (),
) -> None:
    """Train, calibrate and save a model. A resumed run ends with the weights of an unbroken one."""
    started, target, checkpoint = time.monotonic(), choose_device(device), folder / CHECKPOINT
    if resume and not checkpoint.is_file():
        raise UsageError(f"{checkpoint}: no checkpoint to resume from; train without --resume")
    if not resume:
        write_text(folder / "recipe.yaml", to_yaml(recipe))
        (folder / _ANSWERS).unlink(missing_ok=True)
    _keep_freed_memory()
    module, vectors = EnergyTraining(recipe), _word_vectors(recipe)
    fit = partial(_fit, device=target, resume=resume, progress=progress, callbacks=callbacks)
    fit(module, checkpoint)
    networks = module.networks.to(target).requires_grad_(False)
    calibrated, errors = calibrate(networks, recipe)
    manifest = recipe.manifest(**calibrated)
    if networks.reader and recipe.questions and vectors is not None:
        networks.reader.vectors.copy_(vectors)
        real = (
            real_sitters(recipe.questions.real, Context(LearnedModel(manifest, networks)))
            if recipe.questions.real
            else []
        )
        rng = np.random.default_rng(recipe.seed)
        renders = (module.course.example(index) for index in range(recipe.examples))
        sitters = [
            Sitter.rendered(each, recipe.framing.side or 0, rng) for each in renders if isinstance(each, Example)
        ]
        fit(AnswerTraining(recipe, networks.reader.requires_grad_(True), sitters, real), folder / _ANSWERS)
    save_model(folder, manifest, networks)
    where = "a GPU" if target.type == "cuda" else f"{torch.get_num_threads()} CPU thread(s)"
    minutes = "" if resume else f", in {(time.monotonic() - started) / 60:.1f} minutes on {where}"
    write_text(folder / "card.md", _card(recipe, module, errors, minutes))
