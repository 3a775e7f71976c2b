"""Reading COCO files: annotations, or a detector's results with the annotations that name their ids."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.core.errors import InputError, UsageError, needing, some_of
from zeroc.core.names import key, singular
from zeroc.io.file_names import base_name, existing, matching, steps_of, usual_folders
from zeroc.io.label_formats import label_document
from zeroc.io.label_words import LabelWords, attributes_of, kind_names, word_of
from zeroc.io.outlines import PLACE, RELATIVE, SPLIT, Annotation, turned

_NEEDED = 'an "image_id", a "category_id", and a "bbox" of 4 numbers or a "segmentation"'
#: Where the annotation of each id went; or None for an id that several have.
_Places = dict[str, tuple["Picture", int] | None]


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
    #: Which of a YOLO data set's splits it is in, if any: "train", "val" or "test".
    split: str = ""


def _whole(value: Any) -> Any:
    """An id that has been through an array of floats is still the same."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _id(value: Any) -> str:
    return str(_whole(value))


def _listed(document: Any) -> Any:
    return document if isinstance(document, list) else document["annotations"]


def _used_ids(*documents: Any) -> set[str]:
    """Collect the category ids that annotations have. Those that are at fault are refused when they are read."""
    lists = (each.get("annotations") if isinstance(each, dict) else each for each in documents)
    entries = (entry for listed in lists if isinstance(listed, list) for entry in listed)
    return {_id(entry.get("category_id")) for entry in entries if isinstance(entry, dict)}


def _is_crowd(entry: Mapping[str, Any], attributes: Mapping[str, Any]) -> bool:
    """CVAT sets ``iscrowd`` on every painted mask. Its own annotations are those with the attribute "occluded"."""
    if "occluded" in attributes:
        return attributes.get("is_crowd") in (1, "1")
    return key(str(entry.get("iscrowd"))) in ("1", "1.0", "true")


def _shape_of(entry: Mapping[str, Any], attributes: dict[str, Any]) -> tuple[list[float] | None, Any]:
    """Return a box and an outline. CVAT gives a turned box as it was before, with a "rotation" in degrees."""
    box, outline = [float(value) for value in entry.get("bbox") or ()], entry.get("segmentation")
    if not (len(box) == 4 and math.isfinite(sum(box)) and min(box[2:]) >= 0 if box else outline):
        raise ValueError
    try:
        degrees = float(entry["attributes"]["rotation"]) % 360
    except (KeyError, TypeError, ValueError):
        return box or None, outline
    del attributes["rotation"]
    drawn = outline and outline != [[]]
    return turned(box, degrees) if box and degrees % 180 > 0 and not drawn else (box or None, outline)


class Coco:
    """The pictures and the words of a COCO file. Ids are compared as text, so 7 is "7" and 7.0."""

    def __init__(self, path: Path, document: Any, results: Any = None) -> None:
        """Read only the images and the categories."""
        self.path, self._named = path, dict[str, list[Picture]]()
        self.pictures = dict[str, Picture]()
        #: The id of each category, by its name's key; and its name, by its id.
        self.categories, self.names = dict[str, Any](), dict[str, str]()
        #: The names of its categories, but for those that only head others.
        self.kinds = list[str]()
        self.words, self.warnings = LabelWords((), (), ()), list[str]()
        with needing(f"{path}: not a COCO file of annotations: it", '"images" and "categories"'):
            for number, image in enumerate(document["images"]):
                self._add_picture(f"{path}: image {number + 1}", image)
            self._add_categories(list(document["categories"]), _used_ids(document, results))

    @classmethod
    def read(cls, path: Path, annotations: Path | None = None, computed: Collection[str] = ()) -> "Coco":
        """Read a file whole. With ``annotations``, its images and categories are those of that file.

        No value of an attribute takes the name of a word that is ``computed``.
        """
        document = label_document(path)
        if isinstance(document, list) and annotations is None:
            raise UsageError(f"{path} is a list of results; name the file that has their ids with --annotations")
        if annotations is None or (isinstance(document, dict) and "images" in document):
            coco = cls(path, document)
        else:
            coco = cls(annotations, label_document(annotations), document)
        with needing(str(path), 'a list of "annotations"'):
            listed = list(_listed(document))
        with needing(str(path), '"relations" to be a list'):
            relations = [] if isinstance(document, list) else list(document.get("relations") or ())
        places: _Places = {}
        for number, entry in enumerate(listed):
            coco._add_part(f"{path}: annotation", number + 1, entry, places)
        if listed and not places:
            raise UsageError(f'{path}: every annotation has "iscrowd": 1; set that to 0 where each is one thing')
        for number, relation in enumerate(relations):
            coco._add_relation(f"{path}: relation {number + 1}", relation, places)
        coco._name_words(path, computed)
        return coco

    @property
    def attributes(self) -> list[str]:
        """Its words for one part. A value that is also a category's name adds none."""
        values = (word for own in self.words.groups.values() for word in own.values())
        return [word for word in (*values, *self.words.flags) if word not in self.categories]

    @property
    def paired(self) -> list[str]:
        """Its words for two parts."""
        return [*self.words.alike, *self.words.relations]

    def _add_picture(self, place: str, image: Any) -> None:
        with needing(place, 'an "id", a "file_name", and a size in numbers or none'):
            height, width = (round(float(image.get(side) or 0)) for side in ("height", "width"))
            split = image.get(SPLIT, "")
            picture = Picture(_whole(image["id"]), image["file_name"], (height, width), split=split)
            self._named.setdefault(base_name(picture.name), []).append(picture)
        if self.pictures.setdefault(_id(picture.id), picture) is not picture:
            raise UsageError(f"{self.path}: two images have the id {picture.id}")

    def _add_categories(self, listed: list[Any], used: set[str]) -> None:
        """A category with no annotation is no word if it heads others, or is one of them in another number."""
        spellings, names = dict[str, str](), kind_names(category["name"] for category in listed)
        for category in sorted(listed, key=lambda each: _id(each["id"]) not in used):
            if category["name"] is None or not names[category["name"]]:
                raise UsageError(f"{self.path}: the category with id {category['id']} has no name")
            name = spellings.setdefault(key(names[category["name"]]), names[category["name"]])
            if self.names.setdefault(_id(category["id"]), name) != name:
                raise UsageError(f"{self.path}: two categories have the id {category['id']}")
            self.categories.setdefault(key(name), category["id"])
        real = [category for category in listed if _id(category["id"]) in used]
        own = {self.names[_id(category["id"])] for category in real}
        headings = {word_of(str(category.get("supercategory"))) for category in real}
        nouns = {singular(key(name)) for name in own}
        for name in dict.fromkeys(self.names[_id(category["id"])] for category in listed):
            if name in own or not (word_of(name) in headings or singular(key(name)) in nouns):
                self.kinds.append(name)

    def _add_part(self, lead: str, number: int, entry: Any, places: _Places) -> None:
        place = entry[PLACE] if isinstance(entry, dict) and PLACE in entry else f"{lead} {number}"
        with needing(place, _NEEDED):
            place = f"{lead} with id {entry['id']}" if "id" in entry else place
            for name, known in (("image_id", self.pictures), ("category_id", self.names)):
                if _id(entry[name]) not in known:
                    raise UsageError(f"{place} has the {name} {entry[name]}, which {self.path.name} does not list")
            with needing(place, 'its "attributes" as names with values'):
                attributes = attributes_of(entry.get("attributes"))
            box, outline = _shape_of(entry, attributes)
            score = 1 if entry.get("score") is None else entry["score"]
            if not 0 <= float(score) <= 1:
                raise UsageError(f"{place}: the score is a probability, not {score}")
        picture, own = self.pictures[_id(entry["image_id"])], _id(entry.get("id"))
        if _is_crowd(entry, attributes):
            picture.crowds += 1
            return
        places[own] = None if own in places else (picture, len(picture.parts))
        kind = self.names[_id(entry["category_id"])]
        picture.parts.append(Annotation(place, kind, box, outline, float(score), attributes, RELATIVE in entry))

    def _add_relation(self, place: str, relation: Any, places: _Places) -> None:
        with needing(place, 'a "subject", a "predicate" and an "object"'):
            name, ends = word_of(relation["predicate"]), []
            for role in ("subject", "object"):
                if not (end := places.get(_id(relation[role]))):
                    raise UsageError(f"{place}: its {role}, {relation[role]}, is not the id of just one annotation")
                ends.append(end)
        (picture, first), (other, second) = ends
        if picture is not other or first == second:
            raise UsageError(f"{place}: its subject and its object must be two parts of one picture")
        picture.relations.append((first, name, second))

    def _name_words(self, path: Path, computed: Collection[str]) -> None:
        pictures = self.pictures.values()
        attributes = (part.attributes for picture in pictures for part in picture.parts)
        relations = (name for picture in pictures for _, name, _ in picture.relations)
        self.words = LabelWords(self.categories, attributes, relations, computed)
        if self.words.unread:
            names = some_of([f'"{name:.30}"' for name in self.words.unread])
            self.warnings.append(f"{path}: these are numbers, or cannot be named, so they are no words: {names}")

    def passed_over(self, pictures: Iterable[Picture]) -> list[str]:
        """Warn of the labels that give no word, and of the crowds in some pictures."""
        crowds = sum(picture.crowds for picture in pictures)
        return self.warnings + [f"{crowds} annotation(s) of a crowd are passed over"] * bool(crowds)

    def table(self, picture: Picture, word: str) -> np.ndarray:
        """Return a word's (n,) or (n, n) labels on a picture's parts: 1, 0, or NaN where a part has no value."""
        parts, words = picture.parts, self.words
        if word in words.relations:
            table = np.zeros((len(parts),) * 2)
            for first, name, second in picture.relations:
                table[first, second] += name == word
            return table.clip(max=1)
        if word in words.flags:
            return np.array([each.attributes.get(word) is True for each in parts], float)
        name = words.alike.get(word) or next(name for name, own in words.groups.items() if word in own.values())
        values = [str(each.attributes.get(name, "")) for each in parts]
        known = np.array([1.0 if value else np.nan for value in values])
        if word in words.alike:
            return known * known[:, None] * (np.array(values, str) == np.array(values, str)[:, None])
        return known * [words.groups[name].get(value) == word for value in values]

    def category(self, name: str) -> Any:
        """Return a concept's id, or None."""
        return self.categories.get(key("_".join(name.split())), self.categories.get(word_of(name)))

    def picture(self, source: str, size: tuple[int, ...]) -> Picture:
        """Return the entry of an image, and check its size. An entry's name may lack the suffix."""
        name = base_name(source)
        named = self._named.get(name) or self._named.get(name.rpartition(".")[0], [])
        picture = named[matching([each.name for each in named], source, self.path)]
        self.check_size(picture, size)
        return picture

    def check_size(self, picture: Picture, size: tuple[int, ...]) -> None:
        """Refuse an image whose annotations were made at another size."""
        stated = (picture.stated[0] or size[0], picture.stated[1] or size[1])
        if stated == tuple(size):
            return
        problem = f"it is {size[0]} x {size[1]}, but {self.path} says {stated[0]} x {stated[1]}"
        if stated[::-1] == tuple(size):
            problem += (
                "; if an EXIF tag turns it, the labels may be in either frame: "
                "remove the tag if they are of the pixels as stored, or else swap the size"
            )
        raise InputError(problem)

    def file(self, picture: Picture, folder: Path | None = None) -> Path:
        """Find a picture in a folder or in the usual ones: by its path, or by an end of it that no other has."""
        folders, steps = [folder] if folder else usual_folders(self.path), steps_of(picture.name)
        others = [steps_of(each.name) for each in self._named[base_name(picture.name)] if each is not picture]
        for start in range(len(steps)):
            end = steps[start:]
            if start and any(other[-len(end) :] == end for other in others):
                break
            if found := existing(str(Path(*end)), folders):
                return found[0]
        raise UsageError(f"{self.path}: the picture {Path(folders[0], *steps)} is missing")
