"""The training loop, as a Lightning module. A step depends on the seed and its number alone, so resuming is exact."""

import math
from collections import deque
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor

from zeroc.core.errors import ModelError, UsageError
from zeroc.training import checkpoints
from zeroc.training.optimizer import MuonAdamW
from zeroc.training.recipe import Recipe

_BUFFER = 256


class Training(pl.LightningModule):
    """What every stage shares: the randomness of a step, the optimizer, and the checkpoint's format."""

    def __init__(self, recipe: Recipe, steps: int, rate: float) -> None:
        super().__init__()
        self.recipe, self.steps, self.rate = recipe, steps, rate
        #: Where recent chains ended: (example, view, [(word, cells of the example)]).
        self.buffer: deque[tuple[int, int, list[tuple[int, list[int]]]]] = deque(maxlen=_BUFFER)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        """Draw a batch, and return its loss, with the terms to log."""
        raise NotImplementedError

    def share(self, batch: int) -> int:
        """Return this process's part of a batch."""
        return -(-batch // self.trainer.world_size)

    def training_step(self, _batch: Any, _index: int) -> Tensor:
        """Log a step's loss, or stop if it is not finite."""
        loss, terms = self.loss(np.random.default_rng([self.recipe.seed, self.global_step, self.global_rank]))
        if not torch.isfinite(loss):
            raise ModelError(
                f"the loss is not finite at step {self.global_step}; the last checkpoint is kept; lower learning_rate"
            )
        self.log_dict({name: term.detach() for name, term in terms.items()})
        self.log("loss", loss.detach(), prog_bar=True)
        return loss

    def clipped(self) -> list[torch.nn.Module]:
        """List the networks whose gradients are clipped, each apart."""
        raise NotImplementedError

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Clip each network's gradient apart, so that a hard task does not slow an easy one."""
        for network in self.clipped():
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)

    def configure_optimizers(self) -> Any:
        """Warm up briefly, hold the rate, then let it fall linearly to zero."""
        steps = max(1, self.steps)
        optimizer = MuonAdamW(self.parameters(), self.rate)
        warm = math.ceil(min(100, steps / 10))
        rate = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / warm, 1, 1.4 * (1 - n / steps)))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rate, "interval": "step"}}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Add the format, the recipe and the replay buffer, as plain data."""
        buffers: list[Any] = [list(self.buffer)] * self.trainer.world_size
        if len(buffers) > 1:
            torch.distributed.all_gather_object(buffers, buffers[0])
        checkpoint["zeroc"] = {
            "format": checkpoints.FORMAT,
            "recipe": self.recipe.model_dump(mode="json"),
            "buffer": buffers[0],
            "other_buffers": buffers[1:],
        }

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Refuse a checkpoint of another recipe."""
        saved = checkpoint["zeroc"]
        if type(self.recipe).model_validate(saved["recipe"]) != self.recipe:
            raise UsageError("the checkpoint was made by another recipe; resume with the recipe.yaml beside it")
        buffers = [saved["buffer"], *saved.get("other_buffers", ())]
        self.buffer.extend(buffers[self.global_rank % len(buffers)])
