"""Detections in COCO's format for results."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from pycocotools.mask import encode
from scipy import ndimage

from zeroc.errors import InputError, UsageError
from zeroc.files import read_json, write_text
from zeroc.io.image import Failure
from zeroc.names import key
from zeroc.search.results import Detection, Instance


def run_lengths(mask: np.ndarray) -> str:
    """Encode a mask as COCO's compressed runs."""
    return encode(np.asfortranarray(mask, np.uint8))["counts"].decode("ascii")


def _in_picture(instance: Instance, result: Detection) -> np.ndarray:
    """Return an instance's mask in the pixels of the input, which may be an enlarged grid."""
    return np.pad(instance.mask, (0, 1))[np.ix_(*result.enlarged)] if result.enlarged else instance.mask


def _record(mask: np.ndarray, score: float, image: int, category: int) -> dict[str, Any]:
    ((rows, columns),) = ndimage.find_objects(mask.astype(np.uint8))
    return {
        "image_id": image,
        "category_id": category,
        "segmentation": {"size": list(mask.shape), "counts": run_lengths(mask)},
        "bbox": [columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start],
        "score": score,
    }


def _steps(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


class _Annotations:
    """The ids of a COCO file's images and categories."""

    def __init__(self, path: Path) -> None:
        self.path, document = path, read_json(path)
        self._images: dict[str, list[dict[str, Any]]] = {}
        try:
            for image in document["images"]:
                self._images.setdefault(_steps(image["file_name"])[-1], []).append(image | {"id": image["id"]})
            self._categories = {key(category["name"]): category["id"] for category in document["categories"]}
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise UsageError(f'{path}: not a COCO file of annotations: it needs "images" and "categories"') from error

    def category(self, name: str) -> int:
        """Return a concept's id."""
        if key(name) not in self._categories:
            raise UsageError(f'{self.path} has no category "{name}"')
        return self._categories[key(name)]

    def image(self, result: Detection) -> int:
        """Return the id of the image whose path ends most like the result's."""
        own = _steps(result.source)[::-1]
        named = self._images.get(own[0], [])
        paths = [_steps(image["file_name"])[::-1] for image in named]
        # One path must be the end of the other: val/1.png is not train/1.png.
        shared = [len(path) * (own[: len(path)] == path) or 0.5 * (path[: len(own)] == own) for path in paths]
        if not any(shared) or shared.count(max(shared)) > 1:
            raise InputError(f"{self.path} has {'several images' if any(shared) else 'no image'} of this name")
        image = named[shared.index(max(shared))]
        size = tuple(map(len, result.enlarged)) if result.enlarged else result.image.shape[:2]
        if (stated := (image.get("height") or size[0], image.get("width") or size[1])) != size:
            raise InputError(f"it is {size[0]} x {size[1]}, but {self.path} says {stated[0]} x {stated[1]}")
        return image["id"]


def with_coco(
    results: Iterable[Detection | Failure], path: Path, annotations: Path | None, warn: Callable[[str], None]
) -> Iterator[Detection | Failure]:
    """Pass results through, and write their instances to ``path`` once the last has gone by.

    Ids come from ``annotations``, by file name and by the concept's name. Otherwise images count from 1.
    """
    ids, records = _Annotations(annotations) if annotations else None, []
    for number, result in enumerate(results, 1):
        if isinstance(result, Detection):
            try:
                category, image = (ids.category(result.concept), ids.image(result)) if ids else (1, number)
            except InputError as error:
                yield Failure(result.source, str(error))
                continue
            found = (each for each in result.instances if len(each.pixels))
            records += [json.dumps(_record(_in_picture(each, result), each.score, image, category)) for each in found]
        yield result
    write_text(path, "[" + ",\n".join(records) + "]\n")
    if not records:
        warn(f"{path} is an empty list, since nothing was found; pycocotools cannot load that, and its recall is 0")
