"""What a command reads: the files that none of its outputs may take the place of."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from zeroc.core.errors import ZeroCError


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

    yield from others
    yield from plugins.active().files
    if images:
        from zeroc.io.inputs import input_files

        yield from input_files(images)
    for concept in concepts:
        with suppress(ZeroCError):  # The command itself will say what is wrong with it.
            yield from Library(library or ()).sources(concept)
    if model:
        yield from (Path(model, name) for name in ("model.json", "weights.safetensors"))
