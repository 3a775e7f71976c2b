"""The Lightning module. A step depends on the seed and its number alone, so resuming is exact."""

import math
from collections import deque
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor

from zeroc.core.errors import ModelError, UsageError
from zeroc.energy.networks import networks_of
from zeroc.legacy.objective import Objective, Outcome
from zeroc.training.batches import TRAINING, Batch, Dataset
from zeroc.training.graded import GradedObjective
from zeroc.training.guessed import GuessObjective
from zeroc.training.optimizer import MuonAdamW
from zeroc.training.recipe import Recipe
from zeroc.training.traced import TracedDataset

CHECKPOINT_FORMAT = 1
_BUFFER = 256


def objective_of(recipe: Recipe) -> Any:
    """Return the class that computes the terms for a recipe's networks."""
    return GradedObjective if recipe.architecture.smooth else Objective


class Training(pl.LightningModule):
    """What both stages share: the randomness of a step, the optimizer, and the checkpoint's format."""

    def __init__(self, recipe: Recipe, steps: int, rate: float) -> None:
        super().__init__()
        self.recipe, self.steps, self.rate = recipe, steps, rate
        #: Where recent chains ended: (example, view, [(word, cells of the example)]).
        self.buffer: deque[tuple[int, int, list[tuple[int, list[int]]]]] = deque(maxlen=_BUFFER)

    def step_rng(self) -> np.random.Generator:
        """Return all the randomness of this step."""
        return np.random.default_rng([self.recipe.seed, self.global_step, self.global_rank])

    def share(self, batch: int) -> int:
        """Return this process's part of a batch."""
        return -(-batch // self.trainer.world_size)

    def finished(self, loss: Tensor, terms: dict[str, Tensor]) -> Tensor:
        """Log a step's loss, or stop if it is not finite."""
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
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)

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
            "format": CHECKPOINT_FORMAT,
            "recipe": self.recipe.model_dump(mode="json"),
            "buffer": buffers[0],
            "other_buffers": buffers[1:],
        }

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Refuse a checkpoint of another format or recipe."""
        saved = checkpoint.get("zeroc", {})
        if saved.get("format") != CHECKPOINT_FORMAT:
            raise ModelError(
                f"the checkpoint has format {saved.get('format')}, but this release reads {CHECKPOINT_FORMAT}"
            )
        if Recipe.model_validate(saved["recipe"]) != self.recipe:
            raise UsageError("the checkpoint was made by another recipe; resume with the recipe.yaml beside it")
        buffers = [saved["buffer"], *saved.get("other_buffers", ())]
        self.buffer.extend(buffers[self.global_rank % len(buffers)])


class EnergyTraining(Training):
    """Trains a model's networks on batches that it generates itself."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe, recipe.steps, recipe.learning_rate)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.networks = networks_of(recipe.manifest())
        self.dataset = Dataset(recipe, TRAINING)

    def training_step(self, _batch: Any, _index: int) -> Tensor:
        """Draw a batch, some of it from the replay buffer, and weigh the objective's terms."""
        recipe, rng, size = self.recipe, self.step_rng(), self.share(self.recipe.batch)
        again = rng.binomial(size, recipe.replay) if self.buffer else 0
        old = [self.buffer[slot] for slot in rng.integers(len(self.buffer), size=again)]
        fresh = rng.integers([self.dataset.size, 2**31], size=(size - again, 2)).tolist()
        shown = [(index, view) for index, view, _ in old] + [(index, view) for index, view in fresh]
        batch = Batch.join([self.dataset.batch(index, view) for index, view in shown])
        replayed = [(n, word, np.array(cells)) for n, (*_, ends) in enumerate(old) for word, cells in ends]

        outcome = objective_of(recipe)(self.networks, recipe, batch, rng)(replayed)
        self._remember(outcome, batch, shown, again)
        loss = torch.stack([getattr(recipe.weights, name) * term for name, term in outcome.terms.items()]).sum()
        return self.finished(loss, outcome.terms)

    def clipped(self) -> list[torch.nn.Module]:
        return self.networks.apart()

    def _remember(self, outcome: Outcome, batch: Batch, shown: list[tuple[int, int]], skip: int) -> None:
        each = self.recipe.chains
        for example in range(skip, len(shown)) if outcome.ends else ():
            first, own = np.searchsorted(batch.example, example), outcome.ends[example * each : (example + 1) * each]
            self.buffer.append(
                (*shown[example], [(word, (cells - first).tolist()) for word, cells in own if len(cells)])
            )


class GuessTraining(EnergyTraining):
    """Trains the networks of a guessing domain. Its chains are short, so it keeps no replay buffer."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.traced = TracedDataset(recipe, TRAINING, self.networks.finder)

    def training_step(self, _batch: Any, _index: int) -> Tensor:
        """Draw a batch, and weigh the objective's terms."""
        recipe, rng = self.recipe, self.step_rng()
        batch = [self.traced[index] for index in rng.integers(recipe.examples, size=self.share(recipe.batch)).tolist()]
        terms = GuessObjective(self.networks, recipe, batch, rng)().terms
        return self.finished(torch.stack([getattr(recipe.weights, name) * terms[name] for name in terms]).sum(), terms)


def training_of(recipe: Recipe) -> EnergyTraining:
    """Return the module that trains a recipe's energies."""
    return (GuessTraining if recipe.framing.guessing else EnergyTraining)(recipe)
