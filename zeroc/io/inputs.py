"""The one way in for images: paths, folders, globs, standard input and objects in memory."""

import glob
import io
import os
import re
import sys
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any, TypeVar

import numpy as np

from zeroc.core.errors import InputError, first_line, some_of
from zeroc.core.files import decode
from zeroc.core.media import GRIDS, Image, Medium
from zeroc.core.scene import Scene
from zeroc.io.arrays import DAMAGE, MOST_BYTES, from_npy
from zeroc.io.clouds import is_cloud
from zeroc.io.formats import HEAD, HEIC, PICTURE_MARKS, PICTURE_SUFFIXES, VECTORS, unread_format, vector_format
from zeroc.io.image import Failure, NoImage, Numbers, Read, grid_from_rows, noted
from zeroc.io.meaning import interpreted
from zeroc.io.meshes import MESHES, from_mesh_file, from_points_text, from_trimesh, is_trimesh, mesh_format
from zeroc.io.rows import from_rows, is_aside
from zeroc.io.text import attempt, from_document, from_json, from_json_lines

_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (*PICTURE_SUFFIXES, *VECTORS, *MESHES, *_LINES, ".json", ".npy", ".npz", ".zip", ".txt", ".csv", ".tsv")
#: The usual names of a COCO file, which describes the pictures around it.
_COCO = re.compile(r"(?i)(annotations|instances|coco).*\.json$")
#: The usual names of prose, which may hold lines of numbers.
_NOTES = re.compile(r"(?i)(readme|licen[cs]e|copying|changelog)\b.*\.txt$")
#: What operating systems leave in folders and archives.
_CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")

Loaded = Iterator[Read]
T = TypeVar("T")


def _is_hidden(name: str) -> bool:
    return any(step.startswith(".") or step in _CLUTTER for step in PurePath(name).parts)


def _sorted_out(names: list[str]) -> tuple[list[str], list[str]]:
    """Return the files of a folder or an archive that may hold images, in order, and a warning that names the rest."""
    shown = sorted((name for name in names if not _is_hidden(name)), key=lambda name: PurePath(name).parts)
    # What ``zeroc data`` writes beside its images describes them, and holds none.
    pictured = {PurePath(name).parent for name in shown if name.lower().endswith((*PICTURE_SUFFIXES, *VECTORS))}
    made = {PurePath(name).parent for name in shown if PurePath(name).name == "recipe.yaml"}
    own = {folder / "recipe.yaml" for folder in made}
    solid = {PurePath(name).parent for name in shown if name.lower().endswith((*MESHES, ".npy"))}
    own |= {folder / "labels.jsonl" for folder in pictured | solid}
    own |= {folder / "annotations.json" for folder in made if pictured}
    kept, rest = list[str](), list[str]()
    for name in shown:
        path = PurePath(name)
        describes = _NOTES.match(path.name) or (pictured and _COCO.search(path.name))
        if path not in own:
            (kept if name.lower().endswith(_SUFFIXES) and not describes else rest).append(name)
    return kept, [f"passed over, as no kind of image that is read: {some_of(rest)}"] if rest else []


def _stems(names: list[str]) -> set[str]:
    return {PurePath(name).stem for name in names}


def _unless_foreign(found: Loaded) -> Loaded | None:
    """Return all that a file holds, or None if no record of it is an image, whole or damaged."""
    seen = []
    for each in found:
        seen.append(each)
        if not isinstance(each, NoImage):
            return chain(seen, found)
    return None


def _gathered(files: Iterable[tuple[str, Loaded]], warnings: list[str], source: str, kind: str) -> Loaded:
    """Yield what the files of a folder or an archive hold. The last image names those that prove to hold none."""
    held, passed = list[Read](), list[str]()
    for name, found in files:
        if (records := _unless_foreign(found)) is None:
            passed.append(name)
        for each in records or ():
            if not isinstance(each, Failure):
                yield from held
                held, warnings = list(noted([each], warnings)), []
            else:
                held.append(each)
    warnings = warnings + [f"passed over, as holding no image: {some_of(passed)}"] * bool(passed)
    if not held:
        yield Failure(source, "; ".join([f"the {kind} holds no grids or pictures", *warnings]))
    yield from noted(held, warnings)


def _from_archive(file: IO[bytes], source: str) -> Loaded:
    """Read a zip of any files, or NumPy's zip of arrays."""
    try:
        with zipfile.ZipFile(file) as archive:
            listed = [name for name in archive.namelist() if not name.endswith("/")]
            if "[Content_Types].xml" in listed or "mimetype" in listed:
                yield Failure(source, "a spreadsheet or a document; save the grid as CSV")
                return
            arrays = all(name.endswith(".npy") for name in listed)
            names, warnings = (listed, []) if arrays else _sorted_out(listed)

            stems = _stems(listed)

            def member(name: str) -> Loaded:
                place = f"{source}#{name.removesuffix('.npy')}"
                if archive.getinfo(name).file_size > MOST_BYTES + 1024 or name.lower().endswith(".zip"):
                    yield Failure(place, "an archive in an archive, or over the limit of 1 GB; unpack it")
                    return
                with archive.open(name) as opened:
                    yield from _checked(_from_stream(opened, place, PurePath(name).suffix.lower(), stems), place)

            yield from _gathered(((name, member(name)) for name in names), warnings, source, "archive")
    except (*DAMAGE, NotImplementedError, RuntimeError) as error:
        yield Failure(source, f"not a whole archive: {first_line(error)}")


def _from_text(text: str, source: str, suffix: str, beside: Collection[str]) -> Loaded:
    if suffix == ".json" or text.lstrip().startswith(("[", "{")):
        yield from from_json(text, source)
    elif is_cloud(text):
        yield from_points_text(text, source)
    elif beside and is_aside(text, beside):
        yield NoImage(source, "prose, or a list of names")
    else:
        yield from from_rows(text, source)


def _from_stream(file: IO[bytes], source: str, suffix: str, beside: Collection[str] = ()) -> Loaded:
    """Go by the first bytes, and by the suffix only where they do not tell.

    In a folder, the stems of the files ``beside`` this one tell a list of them from a grid of digits.
    """
    head = file.read(HEAD)
    file.seek(0)
    is_picture = head.startswith(tuple(PICTURE_MARKS)) or HEIC.match(head)
    if not head:
        yield (NoImage if suffix == ".txt" else Failure)(source, "the file is empty")
    elif not is_picture and (vector := vector_format(head, suffix)):
        from zeroc.io.vectors import from_pdf, from_svg

        yield from from_pdf(file, source) if vector == ".pdf" else [from_svg(file, source)]
    elif not is_picture and (known := mesh_format(head, suffix)):
        yield from_mesh_file(file, source, known)
    elif not is_picture and (unread := unread_format(head, suffix)):
        yield (Failure if suffix in PICTURE_SUFFIXES else NoImage)(source, unread)
    elif is_picture or suffix in PICTURE_SUFFIXES:
        from zeroc.io.pictures import pages

        yield from pages(file, source)
    elif head.startswith(b"\x93NUMPY") or suffix == ".npy":
        yield from from_npy(file, source)
    elif head.startswith(b"PK\x03\x04") or suffix in (".npz", ".zip"):
        yield from _from_archive(file, source)
    elif suffix in _LINES and not re.match(rb"(\xef\xbb\xbf)?\s*[\[{] *[\r\n]", head):  # Or else it is indented JSON.
        yield from from_json_lines(decode(file.read()).split("\n"), source)
    else:
        yield from _from_text(decode(file.read()), source, suffix, beside)


def _checked(found: Loaded, source: str) -> Loaded:
    """Make a failure of a file that cannot be read to its end, or that holds nothing."""
    empty = True
    try:
        for image in found:
            empty = False
            yield image
    except (OSError, ValueError) as error:
        yield Failure(source, first_line(error))
    else:
        if empty:
            yield Failure(source, "the file holds no image")


def _from_file(name: str, beside: Collection[str] = ()) -> Loaded:
    with open(name, "rb") as file:
        stream = file if file.seekable() else io.BytesIO(file.read())
        yield from _from_stream(stream, name, Path(name).suffix.lower(), beside)


def _listed(folder: str, above: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield the files under a folder, relative to it. Links are followed, but not round a loop."""
    above = above | {os.path.realpath(folder)}
    for entry in os.scandir(folder):
        if not entry.is_dir():
            yield entry.name
        elif not _is_hidden(entry.name) and os.path.realpath(entry) not in above:
            yield from (os.path.join(entry.name, name) for name in _listed(entry.path, above))


def _matches(name: str) -> list[str]:
    """Expand a glob. What lies in a folder that also matches is read with that folder."""
    found = [] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))
    folders = {PurePath(match) for match in found}
    return [match for match in found if folders.isdisjoint(PurePath(match).parents)] or [name]


def input_files(inputs: Iterable[str]) -> Iterator[Path]:
    """Yield every file that reading these inputs would open."""
    for name in (match for given in inputs for match in _matches(given)):
        with suppress(OSError):
            inside = _sorted_out(list(_listed(name)))[0] if os.path.isdir(name) else [""]
            yield from (Path(name, each) for each in inside)


def _from_path(name: str) -> Loaded:
    if name == "-":
        yield from _checked(_from_stream(io.BytesIO(sys.stdin.buffer.read()), "<stdin>", ""), "<stdin>")
    elif not os.path.isdir(name):
        yield from _checked(_from_file(name), name)
    else:
        try:
            listed = list(_listed(name))
        except OSError as error:
            yield Failure(str(error.filename or name), first_line(error))
            return
        inside, warnings = _sorted_out(listed)
        stems = _stems(listed)
        paths = {each: os.path.join(name, each) for each in inside}
        files = ((each, _checked(_from_file(path, stems), path)) for each, path in paths.items())
        yield from _gathered(files, warnings, name, "folder")


def _from_object(given: Any, source: str) -> Loaded:
    if isinstance(given, Failure):
        yield given
    elif isinstance(given, str | os.PathLike):
        yield from chain.from_iterable(map(_from_path, _matches(os.fspath(given))))
    elif "PIL.Image" in sys.modules and isinstance(given, sys.modules["PIL.Image"].Image):
        from zeroc.io.pictures import pages

        yield from pages(given, source)
    elif is_trimesh(given) and not hasattr(given, "__array__"):
        yield from_trimesh(given, source)
    elif isinstance(given, dict):
        yield from from_document(given, source)
    elif hasattr(given, "shape") and hasattr(given, "__array__"):
        if hasattr(given, "detach"):
            tensor = given.detach().cpu()
            given = tensor.float() if tensor.is_floating_point() else tensor
        yield Numbers(source, np.asarray(given))
    elif _is_nested_picture(given):
        yield Numbers(source, np.array(given))
    elif isinstance(given, list | tuple):
        yield attempt(source, grid_from_rows, given)
    else:
        yield Failure(
            source, f"expected an image, such as rows of numbers, an array or a path, not {type(given).__name__}"
        )


def read_stored(given: Any) -> Loaded:
    """Yield what one input holds, before any model has said what its arrays mean."""
    return _from_object(given, "<image 0>")


def read_with(
    inputs: Iterable[Any], meaning: Callable[[Read], Iterable[Image | Failure]]
) -> Iterator[Image | Scene | Failure]:
    """Yield every image of every input, in order. One that cannot be read becomes a ``Failure``."""
    for number, given in enumerate(inputs):
        if isinstance(given, Scene | Image):
            yield given
        else:
            for found in _from_object(given, f"<image {number}>"):
                yield from meaning(found)


def read_images(inputs: Iterable[Any], medium: Medium = GRIDS) -> Iterator[Image | Scene | Failure]:
    """Yield every image of every input, as a model of some medium reads it."""
    return read_with(inputs, partial(interpreted, medium=medium))


def _is_nested_picture(given: Any) -> bool:
    try:
        return np.ndim(given) == 3
    except ValueError:
        return False


def as_inputs(images: Any) -> Iterable[Any]:
    """Tell a collection of images from the rows of a single grid."""
    if isinstance(images, list | tuple):
        first = images[0] if images else None
        is_row = isinstance(first, list | tuple) and not (first and isinstance(first[0], list | tuple | np.ndarray))
        return [images] if is_row or getattr(first, "ndim", None) == 1 or isinstance(first, int | float) else images
    return images if isinstance(images, Iterator) else [images]


def sole(images: Iterable[T], given: Any, remedy: str = "") -> T:
    """Return the image of an input that must hold exactly one."""
    found = list(islice(images, 2))
    if len(found) != 1:
        source = os.fspath(given) if isinstance(given, str | os.PathLike) else "the input"
        raise InputError(f"{source} holds {'several images' if found else 'no image'}{remedy}")
    return found[0]


def read_one(given: Any, medium: Medium = GRIDS) -> Image:
    """Read an input that is one image, or raise the failure. A scene stands for its image."""
    found = only([sole(read_images([given], medium), given)])
    return Image(found.source, found.field.image) if isinstance(found, Scene) else found


def only(results: Iterable[T | Failure]) -> T:
    """Return the first result, or raise the failure in its place."""
    result = next(iter(results), Failure("the input", "it holds no image"))
    if isinstance(result, Failure):
        raise InputError(str(result))
    return result
