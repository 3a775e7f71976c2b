"""Telling whether what a trial reads has changed, so that a resumed run does not mix two sets of results."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from zeroc import __version__
from zeroc.concepts.library import Library
from zeroc.core.errors import ModelError
from zeroc.experiments.trial import Setup, Trial
from zeroc.io.manifests import find_folder


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _files(trial: Trial, setup: Setup) -> Iterator[Path]:
    """Yield its models, the files that it names, and the user's concepts. The config settles what the run trains."""
    fields = trial.model_dump(mode="json", exclude={"label", "column", "published"})
    for name in _texts([fields.get("model"), fields.get("source")]):
        with suppress(ModelError):
            if name not in setup.trained:
                yield from (find_folder(name) / each for each in ("model.json", "weights.safetensors"))
    for text in _texts(fields):
        yield from (Path(folder, text) for folder in (".", setup.data) if folder)
    yield from trial.files(setup)
    yield from sorted(Library(setup.library).own().values())


def stamp(trial: Trial, setup: Setup) -> str:
    """Return a digest of the release and of what a trial reads."""
    digest = hashlib.sha256(__version__.encode())
    for path in filter(os.path.isfile, _files(trial, setup)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]
