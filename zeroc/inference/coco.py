"""Detections in COCO's format for results."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from zeroc.errors import UsageError
from zeroc.files import read_json, whole_file
from zeroc.images.image import Failure
from zeroc.inference.results import Detection, Instance
from zeroc.vocabulary import key


def run_lengths(pixels: np.ndarray, shape: tuple[int, int]) -> str:
    """Encode pixels as COCO's compressed runs, which go down each column and begin with a run of zeros.

    From the fourth on, a run is stored as its difference from the one two before. A number is
    written five bits to a character, lowest first, with a sixth bit that says more follow.
    """
    places = np.sort(pixels[:, 1].astype(np.int64) * shape[0] + pixels[:, 0])
    runs = np.diff([0, *np.setxor1d(places, places + 1).tolist(), shape[0] * shape[1]]).tolist()
    runs = runs if runs[-1] else runs[:-1]
    text = []
    for number, run in enumerate(runs):
        rest, more = run - (runs[number - 2] if number > 2 else 0), True
        while more:
            rest, bits = divmod(rest, 32)
            more = rest != (-1 if bits & 16 else 0)
            text.append(chr(48 + bits + 32 * more))
    return "".join(text)


def _record(instance: Instance, image: int, category: int) -> dict[str, Any]:
    (top, left), (height, width) = instance.pixels.min(0).tolist(), (np.ptp(instance.pixels, axis=0) + 1).tolist()
    return {
        "image_id": image,
        "category_id": category,
        "segmentation": {"size": list(instance.shape), "counts": run_lengths(instance.pixels, instance.shape)},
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
