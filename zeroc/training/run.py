"""Train a recipe into a model folder, with a log and a checkpoint to resume from."""

import ctypes
import logging
import pickle
import platform
import time
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import RichProgressBar
from pytorch_lightning.loggers import CSVLogger

from zeroc.energy.folders import choose_device, save_model
from zeroc.errors import ModelError, UsageError, first_line
from zeroc.files import whole_file, write_text
from zeroc.settings import to_yaml
from zeroc.training.calibration import calibrate
from zeroc.training.module import EnergyTraining
from zeroc.training.recipe import Recipe

CHECKPOINT = "checkpoint.ckpt"


class _Checkpoint(pl.Callback):
    """Save after every epoch, whole or not at all. An epoch is ``checkpoint_every`` steps."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if all(torch.isfinite(weight).all() for weight in module.parameters()):
            with whole_file(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each step's tensors to the system; faulting them back in costs a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def _card(recipe: Recipe, module: EnergyTraining, errors: dict[str, tuple[int, int]], minutes: str) -> str:
    weights = sum(weight.numel() for weight in module.parameters())
    rows = "".join(f"| `{name}` | {wrong} | {cases} |\n" for name, (wrong, cases) in errors.items())
    return (
        f"# {recipe.name}\n\n{weights:,} weights, trained by `recipe.yaml` on generated data alone: "
        f"{recipe.steps:,} steps with seed {recipe.seed}{minutes}.\n\n"
        f"## Validation\n\nErrors at a score of 0.5, on the masks and pairs that calibrated it "
        f"({recipe.validation:,} generated examples, with deliberate near misses).\n\n"
        f"| Predicate | Errors | Cases |\n|---|---|---|\n{rows}"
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
    _keep_freed_memory()
    module = EnergyTraining(recipe)
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    bar = [RichProgressBar(console_kwargs={"stderr": True})] if progress else []
    trainer = pl.Trainer(
        accelerator=target.type,
        devices=1,
        max_steps=recipe.steps,
        max_epochs=-1,
        precision=recipe.precision,
        callbacks=[_Checkpoint(checkpoint), *bar, *callbacks],
        logger=CSVLogger(folder, "logs"),
        log_every_n_steps=min(20, recipe.checkpoint_every),
        enable_checkpointing=False,
        enable_progress_bar=progress,
        enable_model_summary=False,
    )
    ticks: Any = range(recipe.checkpoint_every)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        if resume:
            try:
                torch.load(checkpoint, "cpu", weights_only=True)
            except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, KeyError) as error:
                raise ModelError(f"{checkpoint}: not a checkpoint: {first_line(error)}") from error
        if recipe.steps:
            trainer.fit(module, ticks, ckpt_path=checkpoint if resume else None, weights_only=True)
    networks = module.networks.to(target).requires_grad_(False)
    calibrated, errors = calibrate(networks, recipe)
    save_model(folder, recipe.manifest(**calibrated), networks)
    where = "a GPU" if target.type == "cuda" else f"{torch.get_num_threads()} CPU thread(s)"
    minutes = "" if resume else f", in {(time.monotonic() - started) / 60:.1f} minutes on {where}"
    write_text(folder / "card.md", _card(recipe, module, errors, minutes))
