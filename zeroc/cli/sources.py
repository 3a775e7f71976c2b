"""What a command reads: its model, and the files that none of its outputs may take the place of."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from zeroc.core.errors import UsageError, ZeroCError


def sources(
    images: Iterable[str] = (),
    concepts: Iterable[str] = (),
    library: list[Path] | None = None,
    model: str | None = None,
    others: Iterable[str | Path | None] = (),
) -> Iterator[str | Path | None]:
    """Yield them one by one. Nothing is looked up until the first is asked for."""
    from zeroc.concepts.library import Library
    from zeroc.core import plugins

    yield from (*others, *plugins.active().files)
    if images:
        from zeroc.io.inputs import input_files

        yield from input_files(images)
    for concept in concepts:
        with suppress(ZeroCError):  # The command itself will say what is wrong with it.
            yield from Library(library or ()).sources(concept)
    if model:
        yield from (Path(model, name) for name in ("model.json", "weights.safetensors"))


def model_or_parts(model: str | None, parts: Path | None, annotations: Path | None, writes_coco: bool = False) -> Any:
    """Return what reads the images: the model that was named, or that of ``--parts``."""
    if annotations and not (parts or writes_coco):
        raise UsageError("--annotations goes with --coco or --parts")
    if parts is None:
        return model or "grid"
    if model not in (None, "grid"):
        raise UsageError("--parts takes the place of a model; leave out --model")
    from zeroc.api.scenes import load_parts

    return load_parts(parts, annotations)
