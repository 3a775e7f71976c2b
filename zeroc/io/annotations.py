"""Reading COCO files: annotations, or a detector's results with the annotations that name their ids."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as runs
from scipy import ndimage

from zeroc.core.errors import InputError, UsageError, some_of
from zeroc.core.files import read_json
from zeroc.core.names import check_new_name, key

#: How annotation tools spell the value of a tick box, or of a field that was left empty.
_TICKS = {"true": True, "false": False, "": None}


class Annotation(NamedTuple):
    """One labelled or detected part."""

    place: str
    kind: str
    #: Left, top, width and height; and polygons or run lengths. It has one or both.
    box: list[float] | None
    outline: Any
    score: float
    #: The word for each of its attributes that has a value, and the truth of each other.
    attributes: dict[str, str | bool]

    def patch(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray | None]:
        """Return its top, left, bottom and right, inclusive; and its mask within those, unless it is only a box."""
        if self.outline and (mask := self._decoded(*shape)).any():
            ((rows, columns),) = ndimage.find_objects(mask)
            return np.array([rows.start, columns.start, rows.stop - 1, columns.stop - 1]), mask[rows, columns] > 0
        if self.box is None:
            raise InputError(f"{self.place}: its segmentation is empty, and it has no bbox")
        low = np.array(self.box[1::-1])
        high = low + self.box[:1:-1]
        if (high < 0).any() or (low > shape).any():
            raise InputError(f"{self.place}: its bbox lies outside the picture, which is {shape[0]} x {shape[1]}")
        box = np.floor(np.concatenate([low, np.maximum(high - 1, low)]) + 0.5)
        return box.clip(0, np.tile(shape, 2) - 1).astype(np.int64), None

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return its pixels."""
        ((top, left, bottom, right), patch), mask = self.patch(shape), np.zeros(shape, bool)
        mask[top : bottom + 1, left : right + 1] = True if patch is None else patch
        return mask

    def _decoded(self, height: int, width: int) -> np.ndarray:
        try:
            if isinstance(self.outline, dict):
                size = [int(side) for side in self.outline["size"]]
                counts = self.outline["counts"]
                if size != [height, width]:
                    raise InputError(f"{self.place}: its mask is {size}, but the picture is {[height, width]}")
                if isinstance(counts, list):
                    return runs.decode(runs.frPyObjects({"size": size, "counts": list(map(int, counts))}, *size))
                return runs.decode({"size": size, "counts": counts})
            polygons = self.outline if isinstance(self.outline[0], list) else [self.outline]
            far = 4 * (height + width)
            corners = (np.array(each, float).clip(-far, far).ravel().tolist() for each in polygons)
            drawn = [each for each in corners if len(each) >= 6]
            return runs.decode(runs.merge(runs.frPyObjects(drawn, height, width))) if drawn else np.zeros(0, np.uint8)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"{self.place}: its segmentation is neither polygons nor run lengths") from error


@dataclass
class Picture:
    """One entry of ``images``, with its annotations."""

    id: Any
    name: str
    #: Height and width, each 0 if the file does not say.
    stated: tuple[int, int]
    parts: list[Annotation] = field(default_factory=list)
    #: The places in ``parts`` of each subject and object, with their predicate.
    relations: list[tuple[int, str, int]] = field(default_factory=list)
    crowds: int = 0


def _steps(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


def _spelled(name: Any) -> str:
    return "_".join(str(name).split())


def _word(name: str) -> str:
    """Spell a label so that a file and a program can name it."""
    return re.sub(r"[^\w-]+", "_", name).strip("_")


@contextmanager
def _entry(place: str, needs: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError, IndexError, ValueError, OverflowError) as error:
        raise (error if isinstance(error, UsageError) else UsageError(f"{place} needs {needs}")) from None


class Coco:
    """The pictures and the words of a COCO file. Ids are compared as text, so 7 is "7"."""

    def __init__(self, path: Path, document: Any) -> None:
        """Read only the images and the categories."""
        self.path, self._named = path, dict[str, list[Picture]]()
        self.pictures = dict[str, Picture]()
        self.categories = dict[str, Any]()
        self._kinds = dict[str, str]()
        #: The values of each attribute that has words for values; the other attributes; and the relations.
        self.groups, self.flags, self.relations = dict[str, dict[str, str]](), dict[str, None](), dict[str, None]()
        self.warnings = list[str]()
        with _entry(f"{path}: not a COCO file of annotations: it", '"images" and "categories"'):
            for number, image in enumerate(document["images"]):
                with _entry(f"{path}: image {number + 1}", 'an "id", a "file_name", and a size in numbers or none'):
                    height, width = (round(float(image.get(side) or 0)) for side in ("height", "width"))
                    picture = Picture(image["id"], image["file_name"], (height, width))
                if self.pictures.setdefault(str(picture.id), picture) is not picture:
                    raise UsageError(f"{path}: two images have the id {picture.id}")
                self._named.setdefault(_steps(picture.name)[-1], []).append(picture)
            spellings = dict[str, str]()
            for category in document["categories"]:
                if category["name"] is None or not _spelled(category["name"]):
                    raise UsageError(f"{path}: the category with id {category['id']} has no name")
                name = spellings.setdefault(key(_spelled(category["name"])), _spelled(category["name"]))
                if self._kinds.setdefault(str(category["id"]), name) != name:
                    raise UsageError(f"{path}: two categories have the id {category['id']}")
                self.categories.setdefault(key(name), category["id"])

    @classmethod
    def read(cls, path: Path, annotations: Path | None = None) -> "Coco":
        """Read a file whole. With ``annotations``, its images and categories are those of that file."""
        document = read_json(path)
        if isinstance(document, list) and annotations is None:
            raise UsageError(f"{path} is a list of results; name the file that has their ids with --annotations")
        alone = annotations is None or (isinstance(document, dict) and "images" in document)
        coco = cls(path, document) if alone or annotations is None else cls(annotations, read_json(annotations))
        with _entry(str(path), 'a list of "annotations"'):
            listed = list(document if isinstance(document, list) else document["annotations"])
        places = coco._add_parts(path, listed)
        for number, relation in enumerate(() if isinstance(document, list) else document.get("relations") or ()):
            coco._add_relation(f"{path}: relation {number + 1}", relation, places)
        coco._check_words(path)
        return coco

    @property
    def kinds(self) -> list[str]:
        """The names of its categories."""
        return list(dict.fromkeys(self._kinds.values()))

    @property
    def attributes(self) -> list[str]:
        """Its words for one part. A value that is also a category's name adds none."""
        values = (word for own in self.groups.values() for word in own.values())
        return [word for word in (*values, *self.flags) if key(word) not in self.categories]

    def _add_parts(self, path: Path, listed: list[Any]) -> dict[str, tuple[Picture, int] | None]:
        """Return where the annotation of each id went; or None for an id that several have."""
        places, unread = dict[str, tuple[Picture, int] | None](), Counter[str]()
        for number, each in enumerate(listed):
            with _entry(
                f"{path}: annotation {number + 1}",
                'an "image_id", a "category_id", and a "bbox" of 4 numbers or a "segmentation"',
            ):
                place = f"{path}: annotation " + (f"with id {each['id']}" if "id" in each else str(number + 1))
                for name, known in (("image_id", self.pictures), ("category_id", self._kinds)):
                    if str(each[name]) not in known:
                        raise UsageError(f"{place} has the {name} {each[name]}, which {self.path.name} does not list")
                picture = self.pictures[str(each["image_id"])]
                score = 1 if each.get("score") is None else each["score"]
                box = [float(value) for value in each.get("bbox") or ()] or None
                if not (
                    len(box) == 4 and math.isfinite(sum(box)) and min(box[2:]) >= 0 if box else each["segmentation"]
                ):
                    raise ValueError
                if not 0 <= float(score) <= 1:
                    raise UsageError(f"{place}: the score is a probability, not {score}")
                attributes = dict(self._attributes(each.get("attributes") or {}, unread))
            if each.get("iscrowd") in (1, "1"):
                picture.crowds += 1
                continue
            places[str(each.get("id"))] = None if str(each.get("id")) in places else (picture, len(picture.parts))
            kind = self._kinds[str(each["category_id"])]
            picture.parts.append(Annotation(place, kind, box, each.get("segmentation"), float(score), attributes))
        if unread:
            self.warnings.append(
                f"{path}: attributes that are neither text nor true or false are passed over: {some_of(list(unread))}"
            )
        return places

    def _attributes(self, given: Any, unread: Counter[str]) -> Iterator[tuple[str, str | bool]]:
        """A list of names is as many ticks."""
        for label, value in (given if isinstance(given, Mapping) else dict.fromkeys(given, True)).items():
            name = key(_word(label))
            value = _TICKS.get(key(value), value) if isinstance(value, str) else value
            if isinstance(value, bool):
                self.flags[name] = None
                yield name, value
            elif isinstance(value, str):
                word, own = key(_word(value)), self.groups.setdefault(name, {})
                taken = any(word in other.values() for other in self.groups.values() if other is not own)
                plain = re.match(r"[^\W\d_]", word) and not taken and word not in ("yes", "no")
                yield name, own.setdefault(word, word if plain else f"{name}_{word}")
            elif value is not None:
                unread[name] += 1

    def _add_relation(self, place: str, relation: Any, places: Mapping[str, tuple[Picture, int] | None]) -> None:
        with _entry(place, 'a "subject", a "predicate" and an "object"'):
            name, ends = key(_word(relation["predicate"])), []
            for role in ("subject", "object"):
                if not (end := places.get(str(relation[role]))):
                    raise UsageError(f"{place}: its {role}, {relation[role]}, is not the id of just one annotation")
                ends.append(end)
        if ends[0][0] is not ends[1][0] or ends[0][1] == ends[1][1]:
            raise UsageError(f"{place}: its subject and its object must be two parts of one picture")
        self.relations[name] = None
        ends[0][0].relations.append((ends[0][1], name, ends[1][1]))

    def _check_words(self, path: Path) -> None:
        words = [*self.attributes, *self.paired]
        if twice := [word for word, count in Counter([*self.categories, *words]).items() if count > 1]:
            raise UsageError(f'{path}: "{twice[0]}" names two things among its categories, attributes and relations')
        try:
            for word in words:
                check_new_name(word)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from error

    @property
    def paired(self) -> list[str]:
        """Its words for two parts."""
        return [*(f"same_{name}" for name in self.groups), *self.relations]

    def table(self, picture: Picture, word: str) -> np.ndarray:
        """Return a word's (n,) or (n, n) labels on a picture's parts: 1, 0, or NaN where a part has no value."""
        parts = picture.parts
        if word in self.relations:
            table = np.zeros((len(parts),) * 2)
            for first, name, second in picture.relations:
                table[first, second] += name == word
            return table.clip(max=1)
        if word in self.flags:
            return np.array([each.attributes.get(word) is True for each in parts], float)
        name = next((name for name, own in self.groups.items() if word in own.values()), word.removeprefix("same_"))
        values = np.array([str(each.attributes.get(name, "")) for each in parts], str)
        known = np.where(values == "", np.nan, 1)
        return known * known[:, None] * (values == values[:, None]) if word in self.paired else known * (values == word)

    def category(self, name: str) -> Any:
        """Return a concept's id."""
        if key(_spelled(name)) not in self.categories:
            raise UsageError(f'{self.path} has no category "{name}"')
        return self.categories[key(_spelled(name))]

    def picture(self, source: str, size: tuple[int, ...]) -> Picture:
        """Return the picture whose path ends most like an image's, and check its size."""
        own = _steps(source)[::-1]
        named = self._named.get(own[0], [])
        paths = [_steps(picture.name)[::-1] for picture in named]
        # One path must be the end of the other: val/1.png is not train/1.png.
        shared = [len(path) * (own[: len(path)] == path) or 0.5 * (path[: len(own)] == own) for path in paths]
        if not any(shared) or shared.count(max(shared)) > 1:
            raise InputError(f"{self.path} has {'several images' if any(shared) else 'no image'} of this name")
        picture = named[shared.index(max(shared))]
        self.check_size(picture, size)
        return picture

    def check_size(self, picture: Picture, size: tuple[int, ...]) -> None:
        """Refuse an image whose annotations were made at another size."""
        if (stated := (picture.stated[0] or size[0], picture.stated[1] or size[1])) != tuple(size):
            raise InputError(f"it is {size[0]} x {size[1]}, but {self.path} says {stated[0]} x {stated[1]}")

    def file(self, picture: Picture, folder: Path | None = None) -> Path:
        """Find a picture in a folder; or else beside the file, or in ``images`` beside it or above it."""
        here, steps = self.path.parent, _steps(picture.name)
        folders = [folder] if folder else [here, here / "images", here.absolute().parent / "images"]
        tried = [Path(each, *own) for own in (steps, steps[-1:]) for each in folders]
        if not (found := next((path for path in tried if path.is_file()), None)):
            raise UsageError(f"{self.path}: the picture {tried[0]} is missing")
        return found
