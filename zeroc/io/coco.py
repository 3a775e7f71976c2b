"""Writing COCO's formats: detections as results, and generated examples as annotations."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools.mask import encode
from scipy import ndimage

from zeroc.core.errors import InputError
from zeroc.core.examples import Example
from zeroc.core.files import read_json
from zeroc.io.annotations import Coco
from zeroc.io.image import Failure
from zeroc.io.outputs import write_files
from zeroc.match.results import Detection, Instance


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


class CocoWriter:
    """Gathers generated examples as an annotation file."""

    def __init__(self) -> None:
        self.images = list[dict[str, Any]]()
        self.parts = list[dict[str, Any]]()
        self.kinds = dict[str, int]()

    def add(self, name: str, example: Example) -> None:
        """List a picture, and its parts with their attributes."""
        (height, width), number = example.image.shape[:2], len(self.images) + 1
        self.images.append({"id": number, "file_name": name, "height": height, "width": width})
        for part, attributes in zip(example.parts, example.notes["attributes"], strict=True):
            record = _record(part.mask, 1, number, self.kinds.setdefault(part.primitive, len(self.kinds) + 1))
            del record["score"]
            more = {"area": int(part.mask.sum()), "iscrowd": 0, "attributes": attributes}
            self.parts.append({"id": len(self.parts) + 1} | record | more)

    def text(self) -> str:
        """Return what the file holds."""
        categories = [{"id": number, "name": name} for name, number in self.kinds.items()]
        return json.dumps({"images": self.images, "categories": categories, "annotations": self.parts}) + "\n"


def with_coco(
    results: Iterable[Detection | Failure],
    path: Path,
    annotations: Path | None,
    warn: Callable[[str], None],
    force: bool = False,
) -> Iterator[Detection | Failure]:
    """Pass results through, and write their instances to ``path`` once the last has gone by, unless all failed.

    Ids come from ``annotations``, by file name and by the concept's name. Otherwise images count from 1.
    """
    ids, records = Coco(annotations, read_json(annotations)) if annotations else None, []
    succeeded = False
    for number, result in enumerate(results, 1):
        if isinstance(result, Detection):
            try:
                size = tuple(map(len, result.enlarged)) if result.enlarged else result.image.shape[:2]
                category, image = (
                    (ids.category(result.concept), ids.picture(result.source, size).id) if ids else (1, number)
                )
            except InputError as error:
                yield Failure(result.source, str(error))
                continue
            succeeded = True
            found = (each for each in result.instances if len(each.pixels))
            records += [json.dumps(_record(_in_picture(each, result), each.score, image, category)) for each in found]
        yield result
    if not succeeded:
        return
    write_files({path: "[" + ",\n".join(records) + "]\n"}, "COCO result", force)
    if not records:
        warn(f"{path} is an empty list, since nothing was found; pycocotools cannot load that, and its recall is 0")
