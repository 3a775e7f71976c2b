"""The way to a user's disk. An output is claimed before the work, written whole, and entered in the ledger.

A file replaces only an unchanged output of its own kind, unless it is forced, and never an input. A folder's new
contents displace only the files of their own names, and those that the folder's last run wrote and no one has changed.
"""

import filecmp
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from zeroc.core.errors import UsageError, first_line
from zeroc.core.files import followed, whole_file
from zeroc.io.ledger import digest, record, recorded

#: Where a folder's next contents are made, inside it, so that moving them into place cannot run out of room.
UNFINISHED = ".unfinished"
_OLD = ".old"
#: The paths that each kind of run may write in its folder. Its products are those that it writes anew when it resumes.
MODEL_PRODUCTS = r"model\.json|weights\.safetensors|card\.md"
_LOGS = r"logs/version_\d+/(metrics\.csv|hparams\.yaml)"
MODEL_FILES = rf"{MODEL_PRODUCTS}|recipe\.yaml|(checkpoint|answers|finder|coarse)\.ckpt|{_LOGS}"
DATA_FILES = r"annotations\.json|(examples|labels)\.jsonl|recipe\.yaml|\d{6,}\.(png|obj|ply|npy)"
SHEET = "sheet.png"
MINED_FILES = r"(Figure|Thing|Group)\d+\.yaml|sheet\.png"
EXPERIMENT_PRODUCTS = r"results\.json|table\.md|figure(-\d+)?\.png"
_TRAINED = rf"models/[^/]+/({MODEL_FILES}|\d+/({DATA_FILES}))"
EXPERIMENT_FILES = rf"{EXPERIMENT_PRODUCTS}|config\.yaml|examples\.jsonl|{_TRAINED}"
#: The folders that those paths go through. No other is looked into.
_INNER = r"models(/[^/]+(/\d+)?)?|(models/[^/]+/)?logs(/version_\d+)?"


def _identity(path: str | Path) -> object:
    """Tell files apart however they are spelled: through links, or in another case."""
    try:
        found = os.stat(path)
        return found.st_dev, found.st_ino
    except (OSError, ValueError):
        return os.path.realpath(str(path).replace("\0", ""))


def own_files(folder: Path, own: str, within: str = "") -> list[str]:
    """List the paths in a folder that match ``own``, whoever wrote them."""
    found = []
    for entry in sorted(os.listdir(folder / within)) if (folder / within).is_dir() else ():
        name = within + entry
        if re.fullmatch(own, name):
            found.append(name)
        elif re.fullmatch(_INNER, name):
            found += own_files(folder, own, f"{name}/")
    return found


def foreign_files(folder: Path, own: str) -> list[str]:
    """List those of them that the folder's last run did not write."""
    written = recorded(folder)
    return [name for name in own_files(folder, own) if name not in written]


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Stop if an output is an input. ``inputs`` is only read if an output exists."""
    taken = {_identity(path): path for path in outputs if path.exists()}
    for given in filter(None, inputs if taken else ()):
        if output := taken.get(_identity(given)):
            raise UsageError(f"{output} would overwrite an input, {given}; choose another output")


def _check_writable(path: Path, is_folder: bool) -> None:
    try:
        if path.exists() and path.is_dir() != is_folder:
            raise UsageError(f"{path}: cannot write: it is {'not ' * is_folder}a folder")
        if path.exists() and not is_folder and not path.is_file():
            raise UsageError(f"{path}: cannot write: it is not a regular file")
        target = followed(path)
        places = (target, *target.parents) if is_folder else target.parents
        tempfile.TemporaryFile(dir=next(each for each in places if each.exists())).close()
    except OSError as error:
        raise UsageError(f"{path}: cannot write: {first_line(error)}") from error


def _refuse_loss(path: Path, kind: str) -> None:
    if not path.exists():
        return
    written = recorded(path).get(kind)
    if written is None:
        raise UsageError(f"{path} exists, and is not on record as an earlier {kind}; pass --force to overwrite it")
    if written != digest(path):
        raise UsageError(f"{path} has changed since zeroc wrote it; pass --force to overwrite it")


def claim_files(
    outputs: Iterable[tuple[Path | None, str]], force: bool, inputs: Iterable[str | Path | None] = ()
) -> None:
    """Check that each file, given with its kind, can be written and loses nothing."""
    named = [(path, kind) for path, kind in outputs if path]
    seen = set()
    for path, _ in named:
        _check_writable(path, False)
        if _identity(path) in seen:
            raise UsageError(f"{path} is named for two outputs")
        seen.add(_identity(path))
    refuse_inputs([path for path, _ in named], inputs)
    for path, kind in () if force else named:
        _refuse_loss(path, kind)


def write_files(contents: Mapping[Path, str | bytes], kind: str, force: bool) -> None:
    """Write some files of a kind, or none if one is refused. They are claimed anew, since work takes time."""
    claim_files([(path, kind) for path in contents], force)
    with ExitStack() as stack:
        for path, content in contents.items():
            scratch = stack.enter_context(whole_file(path))
            if isinstance(content, str):
                scratch.write_text(content, encoding="utf-8")
            else:
                scratch.write_bytes(content)
    for path in contents:
        record(path, {kind: digest(path)})


def claim_folder(folder: Path, own: str, force: bool, inputs: Iterable[str | Path | None] = ()) -> None:
    """Check, before any work, that a folder can be written, and that no file of it that matches ``own`` is an input."""
    refuse_overwrite(folder, force)
    _check_writable(folder, True)
    names = [Path(name) for name in own_files(folder, own)]
    holders = {parent for name in names for parent in name.parents[:-1]}
    refuse_inputs([folder / name for name in (*names, *holders)], inputs)


def refuse_overwrite(path: Path, force: bool) -> None:
    """Stop before any work is done if ``path`` is a file, or a folder that holds something."""
    if (
        not force
        and os.path.exists(path)
        and (not path.is_dir() or any(each.name != UNFINISHED for each in path.iterdir()))
    ):
        raise UsageError(f"{path} exists; pass --force to overwrite it")


def prune(folder: Path, names: Iterable[str]) -> None:
    """Remove the folders that are empty now that some files have gone."""
    for name in names:
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            done.append((target, source))
            source.rename(target)
    except BaseException:
        for target, source in reversed(done):
            if not os.path.lexists(source):
                target.rename(source)
        raise


def _swap(folder: Path, stage: Path, own: str) -> None:
    shutil.rmtree(stage / _OLD, ignore_errors=True)
    fresh = {path.relative_to(stage).as_posix(): digest(path) for path in sorted(stage.rglob("*")) if path.is_file()}
    earlier = recorded(folder)
    superseded = [name for name in earlier if re.fullmatch(own, name) and name not in fresh]
    unchanged = [name for name in superseded if digest(folder / name) == earlier[name]]
    stale = [name for name in unchanged if not (folder / name).is_symlink()]
    leaving, coming = list(stale), []
    with ExitStack() as stack:
        for name in fresh:
            target = folder / name
            if target.is_dir():
                raise UsageError(f"{target}: cannot write: it is a folder")
            if followed(target) != followed(folder) / name:  # A link may lead to another disk.
                shutil.copyfile(stage / name, stack.enter_context(whole_file(target)))
                continue
            if target.exists():
                shutil.copymode(target, stage / name)
                leaving.append(name)
            coming.append(name)
        moves = [(folder / name, stage / _OLD / name) for name in leaving]
        _move_all(moves + [(stage / name, folder / name) for name in coming])
    prune(folder, stale)
    others = {name: value for name, value in earlier.items() if name not in superseded}
    record(folder, others | fresh)


@contextmanager
def whole_folder(folder: Path, own: str, resumable: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yield a folder whose contents replace an earlier run's ``own`` files in ``folder`` if the block succeeds.

    If it fails, they are deleted, unless ``resumable`` says that a later run can go on from them.
    """
    stage, existed, kept = folder / UNFINISHED, folder.exists(), False
    if resumable is None:
        shutil.rmtree(stage, ignore_errors=True)
    try:
        followed(stage).mkdir(parents=True, exist_ok=True)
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


def _stamps(folder: Path, own: str) -> dict[str, tuple[int, ...]]:
    found = {name: (folder / name).stat() for name in own_files(folder, own) if (folder / name).is_file()}
    return {name: (each.st_ino, each.st_size, each.st_mtime_ns) for name, each in found.items()}


def _copy_beside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.kept{number or ''}") for number in count())
    free = next(each for each in names if not os.path.lexists(each))
    shutil.copy2(path, free)
    return free


@contextmanager
def growing_folder(folder: Path, own: str, products: str, force: bool = False) -> Iterator[Path]:
    """Yield a folder in which a run starts or resumes, and record the ``own`` files that it writes there.

    A product that has been edited stops the run. One that is not on record may have been: if it comes out
    otherwise, the earlier one stays beside it as NAME.kept.
    """
    earlier, before = recorded(folder), _stamps(folder, own)
    at_risk = [] if force else [name for name in before if re.fullmatch(products, name)]
    for name in at_risk:
        if name in earlier and earlier[name] != digest(folder / name):
            raise UsageError(f"{folder / name} has changed since zeroc wrote it; move it away, or pass --force")
    copies = {name: _copy_beside(folder / name) for name in at_risk if name not in earlier}
    try:
        yield folder
    finally:
        written = [name for name, stamp in _stamps(folder, own).items() if stamp != before.get(name)]
        record(folder, {**earlier, **{name: digest(folder / name) for name in written}})
        for name, copy in copies.items():
            with suppress(OSError):
                if filecmp.cmp(folder / name, copy, shallow=False):
                    copy.unlink()
