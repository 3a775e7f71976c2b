"""Which picture on this disk a ``file_name`` means. It may have been written on another machine."""

import filecmp
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from zeroc.core.errors import InputError


def steps_of(name: str) -> tuple[str, ...]:
    """Cut a path of any system into its folders and its base name."""
    return PurePosixPath(name.replace("\\", "/")).parts or ("",)


def base_name(name: str) -> str:
    """Return the last step, with its accents spelled one way."""
    return normalize("NFC", steps_of(name)[-1])


def usual_folders(labels: Path) -> list[Path]:
    """List where the pictures of a file of labels may be: beside it, or in ``images`` beside it or above it."""
    here = labels.parent
    return [here, here / "images", here.absolute().parent / "images"]


def existing(name: str, folders: Iterable[Path]) -> list[Path]:
    """List the files that a name reaches from some folders."""
    paths = (Path(folder, *steps_of(name)) for folder in folders)
    return [path for path in paths if os.path.isfile(path)]


def files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Yield the files of some suffixes under a folder, in order. Hidden ones are left out, and links are followed."""
    seen = set[str]()
    for here, folders, names in os.walk(folder, followlinks=True):
        is_new = os.path.realpath(here) not in seen
        seen.add(os.path.realpath(here))
        folders[:] = sorted(name for name in folders if is_new and not name.startswith((".", "__")))
        shown = (name for name in sorted(names) if is_new and not name.startswith("."))
        yield from (Path(here, name) for name in shown if name.lower().endswith(suffixes))


def name_from(labels: Path, picture: Path) -> str:
    """Spell a picture's path as a ``file_name``: from the folder that holds the labels, if it is under that."""
    folder, path = (Path(os.path.abspath(each)) for each in (labels.parent, picture))
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _likeness(name: str, source: str, labels: Path) -> tuple[bool, int, bool]:
    """Whether a name leads to the source; how many last steps they share; and whether those are all of the name."""
    steps, own = (steps_of(normalize("NFC", each))[::-1] for each in (name, os.path.abspath(source)))
    shared = len(os.path.commonprefix([steps, own]))
    leads = os.path.isfile(source) and any(path.samefile(source) for path in existing(name, [labels.parent]))
    return leads, shared, shared == len(steps)


def matching(names: Sequence[str], source: str, labels: Path) -> int:
    """Choose, of some names with a picture's base name, the one that means it.

    The one that ends most like its path wins, unless that name is of a file that is here and is another picture.
    """
    if not names:
        raise InputError(f"{labels} has no image of this name")
    scores = [_likeness(name, source, labels) for name in names]
    if scores.count(max(scores)) > 1:
        raise InputError(f"{labels} has several images of this name, and its folders do not tell which this is")
    best = scores.index(max(scores))
    folders = usual_folders(labels)
    if len(steps_of(names[best])) > 1:
        folders += [labels.absolute().parent.parent, *Path(source).absolute().parents]
    meant = existing(names[best], folders) if os.path.isfile(source) else []
    if meant and not any(path.samefile(source) or filecmp.cmp(path, source, shallow=False) for path in meant):
        raise InputError(f"the labels of this name in {labels} are those of another picture, {meant[0]}")
    return best
