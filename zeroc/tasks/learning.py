"""Training a model, and teaching one a word."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from zeroc.core.domain import Background
from zeroc.core.model import Model
from zeroc.energy.devices import DeviceLike
from zeroc.errors import UsageError
from zeroc.files import refuse_overwrite
from zeroc.io.models import ModelLike, load_model
from zeroc.training import run
from zeroc.training.recipe import read_recipe
from zeroc.training.teaching import learn as teaching


def train(
    recipe: str | Path | Mapping[str, Any],
    folder: str | Path,
    *,
    resume: bool = False,
    processes: int = 1,
    device: DeviceLike = "auto",
    force: bool = False,
    progress: bool = True,
) -> Model:
    """Train a recipe into a folder, and return the model. A recipe is a file, a shipped model's name, or a dict."""
    checked = read_recipe(recipe)
    refuse_overwrite(Path(folder), force or resume)
    run.train(checked, Path(folder), resume=resume, device=device, progress=progress, processes=processes)
    return load_model(Path(folder), device)


def learn(
    name: str,
    examples: str | Path | Iterable[Mapping[str, Any]],
    base: ModelLike = "grid",
    *,
    output: str | Path,
    upright: bool = False,
    steps: int | None = None,
    background: Background = None,
    seed: int = 0,
    device: DeviceLike = "auto",
    force: bool = False,
    progress: bool = True,
) -> teaching.Report:
    """Add a primitive or a relation to a model, and write the new model to ``output``.

    ``examples`` is a JSON Lines file, a folder, or dicts with the keys of such a file's lines.
    The report has a ``summary`` of the word's quality, and says if the examples were ``too_few``.
    """
    refuse_overwrite(Path(output), force)
    if seed < 0 or (steps is not None and steps < 1):
        raise UsageError("the seed must not be negative, and steps must be 1 or more")
    given = Path(examples) if isinstance(examples, str | os.PathLike) else list(examples)
    options: dict[str, Any] = {"upright": upright, "steps": steps, "background": background, "seed": seed}
    return teaching.learn(name, given, base, Path(output), device=device, progress=progress, **options)
