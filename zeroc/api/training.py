"""Training a model, and teaching one a word."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from zeroc.core.errors import of_type, whole_number
from zeroc.core.files import as_path
from zeroc.core.media import BackgroundLike
from zeroc.core.model import Model
from zeroc.energy.devices import DeviceLike
from zeroc.io.models import ModelLike, load_model
from zeroc.io.outputs import MODEL_FILES, claim_folder
from zeroc.training import run
from zeroc.training.recipe import read_recipe
from zeroc.training.teaching import teacher as teaching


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
    of_type("recipe", recipe, str | os.PathLike | Mapping, "a name, a path or a dict")
    place, processes = as_path("folder", folder), whole_number("processes", processes, 1)
    checked = read_recipe(recipe, place if resume else None)
    read = [None if isinstance(recipe, Mapping) else recipe, checked.base and Path(checked.base, "model.json")]
    claim_folder(place, MODEL_FILES, force or resume, () if resume else read)
    for warning in checked.data.warnings():
        warnings.warn(warning, stacklevel=2)
    run.train(checked, place, resume=resume, device=device, progress=progress, processes=processes, force=force)
    return load_model(place, device)


def learn(
    name: str,
    examples: str | Path | Iterable[Mapping[str, Any]],
    base: ModelLike = "grid",
    *,
    output: str | Path,
    upright: bool = False,
    steps: int | None = None,
    background: BackgroundLike = None,
    seed: int = 0,
    device: DeviceLike = "auto",
    force: bool = False,
    progress: bool = True,
) -> teaching.Report:
    """Add a primitive or a relation to a model, and write the new model to ``output``.

    ``examples`` is a COCO file, a JSON Lines file, a folder, or dicts with the keys of such a file's lines.
    The report has a ``summary`` of the word's quality and ``warnings``, and says if the examples were ``too_few``.
    """
    folder, seed = as_path("output", output), whole_number("seed", seed)
    steps = None if steps is None else whole_number("steps", steps, 1)
    of_type("examples", examples, str | os.PathLike | Iterable, "a path or a list of examples")
    given = Path(examples) if isinstance(examples, str | os.PathLike) else list(examples)
    origin = base if isinstance(base, str | os.PathLike) else getattr(base, "folder", None)
    claim_folder(
        folder, MODEL_FILES, force, [origin and Path(origin, "model.json"), given if isinstance(given, Path) else None]
    )
    options: dict[str, Any] = {"upright": upright, "steps": steps, "background": background, "seed": seed}
    return teaching.learn(name, given, base, folder, device=device, progress=progress, **options)
