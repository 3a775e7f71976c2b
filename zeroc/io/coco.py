"""Detections in COCO's format for results."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from pycocotools.mask import encode

from zeroc.errors import UsageError
from zeroc.files import read_json, whole_file
from zeroc.io.image import Failure
from zeroc.names import key
from zeroc.search.results import Detection, Instance


def run_lengths(mask: np.ndarray) -> str:
    """Encode a mask as COCO's compressed runs."""
    return encode(np.asfortranarray(mask, np.uint8))["counts"].decode("ascii")


def _record(instance: Instance, image: int, category: int) -> dict[str, Any]:
    (top, left), (height, width) = instance.pixels.min(0).tolist(), (np.ptp(instance.pixels, axis=0) + 1).tolist()
    return {
        "image_id": image,
        "category_id": category,
        "segmentation": {"size": list(instance.shape), "counts": run_lengths(instance.mask)},
        "bbox": [left, top, width, height],
        "score": instance.score,
    }


def _ids(annotations: Path) -> tuple[dict[str, int], dict[str, int]]:
    document = read_json(annotations)
    try:
        images = {PurePath(image["file_name"]).as_posix(): image["id"] for image in document["images"]}
        return images, {key(category["name"]): category["id"] for category in document["categories"]}
    except (KeyError, TypeError, AttributeError) as error:
        raise UsageError(
            f'{annotations}: not a COCO file of annotations: it needs "images" and "categories"'
        ) from error


def with_coco(
    results: Iterable[Detection | Failure], path: Path, annotations: Path | None
) -> Iterator[Detection | Failure]:
    """Pass results through, and write their instances to ``path`` once the last has gone by.

    Ids come from ``annotations``, by file name and by the concept's name. Otherwise images count from 1.
    """
    images, categories = _ids(annotations) if annotations else (None, None)
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        separator = "["
        for number, result in enumerate(results, 1):
            if isinstance(result, Detection):
                if categories is not None and key(result.concept) not in categories:
                    raise UsageError(f'{annotations} has no category "{result.concept}"')
                steps = PurePath(result.source).parts
                endings = ("/".join(steps[start:]) for start in range(len(steps)))
                image = number if images is None else next((images[name] for name in endings if name in images), None)
                if image is None:
                    yield Failure(result.source, f"{annotations} has no image of this name")
                    continue
                for instance in (each for each in result.instances if len(each.pixels)):
                    category = categories[key(result.concept)] if categories else 1
                    print(separator, json.dumps(_record(instance, image, category)), file=file)
                    separator = ","
            yield result
        file.write("[]\n" if separator == "[" else "]\n")
