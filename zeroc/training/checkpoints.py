"""The checkpoints in a model's folder, one for each stage."""

import pickle
from pathlib import Path
from typing import Any

from zeroc.core.errors import ModelError, first_line
from zeroc.io.outputs import UNFINISHED

CHECKPOINT, ANSWERS, FINDER, COARSE = "checkpoint.ckpt", "answers.ckpt", "finder.ckpt", "coarse.ckpt"
FORMAT = 1


def checkpoints(folder: Path) -> list[Path]:
    """List those of a folder. Those of a run that is to replace its model come first."""
    stages = FINDER, CHECKPOINT, COARSE, ANSWERS
    paths = (place / name for place in (folder / UNFINISHED, folder) for name in stages)
    return [path for path in paths if path.is_file()]


def can_resume(folder: Path) -> bool:
    """Tell whether a folder holds a checkpoint of any stage."""
    return bool(checkpoints(folder))


def saved_recipe(path: Path) -> dict[str, Any]:
    """Return the keys of the recipe that made a checkpoint, or say why it cannot be resumed."""
    import torch

    try:
        saved = torch.load(path, "cpu", weights_only=True).get("zeroc", {})
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, KeyError, AttributeError) as error:
        raise ModelError(f"{path}: not a checkpoint: {first_line(error)}") from error
    if saved.get("format") != FORMAT:
        raise ModelError(f"{path}: the checkpoint has format {saved.get('format')}, but this release reads {FORMAT}")
    return saved["recipe"]
