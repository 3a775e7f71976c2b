"""Guarding what a command writes: no input is overwritten, and a folder is replaced whole or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from zeroc.core.errors import UsageError, first_line

#: Where a folder's next contents are made, inside it, so that moving them into place cannot run out of room.
UNFINISHED = ".unfinished"
#: The names that each kind of output folder holds. Anything else in the folder is the user's, and stays.
MODEL_FILES = r"model\.json|weights\.safetensors|card\.md|recipe\.yaml|(checkpoint|answers|finder)\.ckpt|logs"
DATA_FILES = r"annotations\.json|(examples|labels)\.jsonl|recipe\.yaml|\d{6,}\.png"
SHEET = "sheet.png"
MINED_FILES = r"(Figure|Thing|Group)\d+\.yaml|sheet\.png"
EXPERIMENT_FILES = r"config\.yaml|examples\.jsonl|results\.json|table\.md|figure(-\d+)?\.png|models"


def _identity(path: str | Path) -> object:
    """Tell files apart however they are spelled: through links, or in another case."""
    try:
        found = os.stat(path)
        return found.st_dev, found.st_ino
    except (OSError, ValueError):
        return os.path.realpath(str(path).replace("\0", ""))


def own_entries(folder: Path, own: str) -> list[Path]:
    """List what an earlier run left in a folder."""
    return sorted(path for path in folder.iterdir() if re.fullmatch(own, path.name)) if folder.is_dir() else []


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Stop if an output is an input, or is a folder that holds one. ``inputs`` is only read if an output exists."""
    taken = {_identity(path): path for path in outputs if path.exists()}
    folders = any(path.is_dir() for path in taken.values())
    for given in filter(None, inputs if taken else ()):
        for path in (given, *Path(given).resolve().parents) if folders and os.path.exists(given) else (given,):
            if output := taken.get(_identity(path)):
                raise UsageError(f"{output} would overwrite an input, {given}; choose another output")


def _check_writable(path: Path, is_folder: bool) -> None:
    try:
        if path.exists() and path.is_dir() != is_folder:
            raise UsageError(f"{path}: cannot write: it is {'not ' * is_folder}a folder")
        with tempfile.TemporaryFile(
            dir=next(each for each in (path, *path.absolute().parents)[not is_folder :] if each.exists())
        ):
            pass
    except OSError as error:
        raise UsageError(f"{path}: cannot write: {first_line(error)}") from error


def claim_files(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Check, before any work, that each file can be written and loses nothing."""
    paths, seen = list(filter(None, outputs)), set()
    for path in paths:
        _check_writable(path, False)
        if _identity(path) in seen:
            raise UsageError(f"{path} is named for two outputs")
        seen.add(_identity(path))
    refuse_inputs(paths, inputs)


def claim_folder(folder: Path, own: str, force: bool, inputs: Iterable[str | Path | None] = ()) -> None:
    """Do the same for a folder, whose entries that match ``own`` will be replaced."""
    refuse_overwrite(folder, force)
    _check_writable(folder, True)
    refuse_inputs(own_entries(folder, own), inputs)


def refuse_overwrite(path: Path, force: bool) -> None:
    """Stop before any work is done if ``path`` is a file, or a folder that holds something."""
    if (
        not force
        and os.path.exists(path)
        and (not path.is_dir() or any(each.name != UNFINISHED for each in path.iterdir()))
    ):
        raise UsageError(f"{path} exists; pass --force to overwrite it")


def _swap(folder: Path, stage: Path, own: str) -> None:
    fresh, old = sorted(stage.iterdir()), stage / ".old"
    old.mkdir()
    replaced = {*own_entries(folder, own), *filter(os.path.lexists, (folder / path.name for path in fresh))}
    moves = [(path, old / path.name) for path in replaced] + [(path, folder / path.name) for path in fresh]
    done = []
    try:
        for source, target in moves:
            done.append((target, source))
            source.rename(target)
    except BaseException:
        for target, source in reversed(done):
            if not os.path.lexists(source):
                target.rename(source)
        old.rmdir()
        raise


@contextmanager
def whole_folder(folder: Path, own: str, resumable: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yield a folder whose contents replace the ``own`` entries of ``folder`` if the block succeeds.

    If it fails, they are deleted, unless ``resumable`` says that a later run can go on from them.
    """
    stage, existed, kept = folder / UNFINISHED, folder.exists(), False
    if resumable is None:
        shutil.rmtree(stage, ignore_errors=True)
    try:
        stage.mkdir(parents=True, exist_ok=True)
        yield stage
        _swap(folder, stage, own)
    except BaseException:
        kept = resumable is not None and resumable(stage)
        raise
    finally:
        if not kept:
            shutil.rmtree(stage, ignore_errors=True)
        if not existed:
            with suppress(OSError):
                folder.rmdir()
