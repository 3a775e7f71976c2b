"""One bar for a whole run of training, however many stages it has."""

import sys
import time
from typing import Any

import pytorch_lightning as pl
from tqdm import tqdm

#: The least seconds between two drawings on a terminal, and between two lines elsewhere.
_REDRAW, _REPEAT = 0.2, 30


class Progress(pl.Callback):
    """Shows a stage as steps ``before`` onwards of ``total``. It holds no stream, since DDP pickles it."""

    def __init__(self, total: int, before: int = 0) -> None:
        self.total, self.before = total, before
        self._first, self._started, self._shown = 0, 0.0, 0.0

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._first, self._started = trainer.global_step, time.monotonic()
        self._shown = self._started - _REPEAT + 5

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        if time.monotonic() - self._shown >= (_REDRAW if sys.stderr.isatty() else _REPEAT):
            self._show(trainer)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._show(trainer)

    def on_exception(self, trainer: pl.Trainer, module: pl.LightningModule, exception: BaseException) -> None:
        if trainer.is_global_zero and sys.stderr.isatty():
            print(file=sys.stderr)

    def _show(self, trainer: pl.Trainer) -> None:
        self._shown, done = time.monotonic(), self.before + trainer.global_step
        loss = float(trainer.callback_metrics.get("loss", "nan"))
        line = tqdm.format_meter(
            done,
            self.total,
            self._shown - self._started,
            ascii=" #",
            initial=self.before + self._first,
            bar_format=f"step {{n}} of {{total}}: loss {loss:.3f} |{{bar:20}}| {{remaining}} left",
        )
        if trainer.is_global_zero:
            drawn = sys.stderr.isatty()
            print(
                f"\r{line:<70}" if drawn else line,
                end="" if drawn and done < self.total else "\n",
                file=sys.stderr,
                flush=True,
            )
