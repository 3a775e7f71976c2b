"""Running one stage of training under Lightning, with its checkpoint, log and progress."""

import logging
import os
import re
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytorch_lightning as pl
import torch
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from torch.multiprocessing.spawn import ProcessRaisedException

from zeroc.core.errors import ModelError
from zeroc.core.files import whole_file
from zeroc.training.checkpoints import saved_recipe
from zeroc.training.module import Training
from zeroc.training.progress import Progress


class _Checkpoint(pl.Callback):
    """Save after every epoch, whole or not at all. An epoch is ``checkpoint_every`` steps."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if all(torch.isfinite(weight).all() for weight in module.parameters()):
            # Every process takes part in saving, and the first one writes.
            with whole_file(self.path) if trainer.is_global_zero else nullcontext(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)


def _has_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, bfloat16 is emulated at several times the cost of float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    probes = (getattr(torch.cpu, name, bool) for name in ("_is_avx512_bf16_supported", "_is_amx_tile_supported"))
    return device.type == "cpu" and any(probe() for probe in probes)


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Lightning's advice, for this run alone."""
    logger = logging.getLogger("pytorch_lightning")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning")
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Undo what Lightning does on Ctrl-C: it exits, and ignores that signal from then on."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except SystemExit:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in handlers.items() if threading.current_thread() is threading.main_thread() else ():
            signal.signal(number, handler)


@contextmanager
def _own_port() -> Iterator[None]:
    """Lightning leaves its port in the environment, where a later run would take it whether or not it is free."""
    given = "MASTER_PORT" in os.environ
    try:
        yield
    finally:
        if not given:
            os.environ.pop("MASTER_PORT", None)


def fit(
    module: Training,
    checkpoint: Path | None,
    *,
    device: torch.device,
    resume: bool = False,
    progress: Progress | None,
    processes: int = 1,
    callbacks: tuple[pl.Callback, ...] = (),
) -> None:
    """Run one stage, from its checkpoint if there is one to resume."""
    recipe = module.recipe
    if checkpoint and not resume:
        checkpoint.unlink(missing_ok=True)
    elif checkpoint and checkpoint.is_file():
        saved_recipe(checkpoint)  # A damaged file gets one line here, and not Lightning's traceback.
    with _quiet(), _interruptible(), _own_port():
        trainer = pl.Trainer(
            accelerator=device.type,
            devices=[device.index] if device.index and device.type == "cuda" and processes == 1 else processes,
            strategy=DDPStrategy(start_method="spawn", find_unused_parameters=True) if processes > 1 else "auto",
            # The processes are started here. Lightning would take SLURM's variables to mean that srun started them.
            plugins=[LightningEnvironment()],
            use_distributed_sampler=False,
            max_steps=module.steps,
            max_epochs=-1,
            precision=recipe.precision if _has_bfloat16(device) else "32-true",
            callbacks=[
                *([_Checkpoint(checkpoint)] if checkpoint else []),
                *([progress] if progress else []),
                *callbacks,
            ],
            logger=CSVLogger(checkpoint.parent, "logs") if checkpoint else False,
            log_every_n_steps=min(20, recipe.checkpoint_every),
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        resumed = checkpoint if checkpoint and checkpoint.is_file() else None
        try:
            if module.steps:
                trainer.fit(module, list(range(recipe.checkpoint_every)), ckpt_path=resumed, weights_only=True)
        except ProcessRaisedException as error:
            if own := re.search(r"^zeroc\.core\.errors\.\w+: (.*)", str(error), re.MULTILINE):
                raise ModelError(own[1]) from error
            raise
