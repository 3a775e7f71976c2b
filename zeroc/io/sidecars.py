"""Pascal VOC and LabelMe, which have a file for each picture, as a COCO document."""

import base64
import io
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from globox import BoundingBox
from globox.errors import ParsingError
from PIL import Image

from zeroc.core.errors import UsageError, needing
from zeroc.core.files import read_json, read_text
from zeroc.io.file_names import base_name, existing, name_from
from zeroc.io.formats import PICTURE_SUFFIXES
from zeroc.io.outlines import PLACE, box_about

#: Where pictures are kept, beside a folder of labels.
_FOLDERS = ("JPEGImages", "images", ".")
_CIRCLE = np.exp(2j * np.pi * np.arange(64) / 64)
#: LabelMe's names for what is no object; and its shapes that have no inside.
_NO_OBJECT, _THIN = ("__ignore__", "_background_"), ("point", "points", "line", "linestrip")


class Sidecar(NamedTuple):
    """What one file says."""

    #: The names that its picture may have, the likeliest first. One without a suffix may have any.
    names: list[str]
    width: Any
    height: Any
    #: As COCO's, with a "label" for the category.
    annotations: list[dict[str, Any]]


def _value(text: str) -> str | float:
    with suppress(ValueError):
        return float(text)
    return text


def _voc_object(node: ElementTree.Element, place: str) -> dict[str, Any]:
    """Its pixels count from 1, and a box includes its last. Roboflow adds a polygon, and CVAT attributes."""
    with needing(place, "a <name>, and a <bndbox> with xmin <= xmax and ymin <= ymax", AssertionError, ParsingError):
        box = BoundingBox.from_xml(node)
        corners = (polygon.iter() for polygon in node.iterfind("polygon"))
        outline = [
            [float(each.text or "") - 1 for each in own if re.fullmatch(r"[xy]\d*", each.tag)] for own in corners
        ]
    stated = node.iterfind("attributes/attribute")
    return {
        PLACE: place,
        "label": box.label.strip(),
        "bbox": [box.xmin - 1, box.ymin - 1, box.width + 1, box.height + 1],
        "segmentation": outline,
        "attributes": {each.findtext("name", ""): _value(each.findtext("value", "")) for each in stated},
    }


def read_voc(file: Path) -> Sidecar:
    """Read a Pascal VOC file. Its tools go by the file's own name, and often leave an old one in <filename>."""
    try:
        root = ElementTree.fromstring(read_text(file).lstrip())
    except ElementTree.ParseError as error:
        raise UsageError(f"{file}: not valid XML: {error}") from None
    objects = [_voc_object(node, f"{file}: object {n}") for n, node in enumerate(root.iterfind("object"), 1)]
    width, height = (root.findtext(f"size/{side}", "").strip() for side in ("width", "height"))
    return Sidecar([file.stem, root.findtext("filename", "").strip()], width, height, objects)


def _rectangle(left: float, top: float, right: float, bottom: float) -> list[float]:
    return [left, top, right, top, right, bottom, left, bottom]


def _painted(picture: str, corner: np.ndarray) -> list[list[float]]:
    """Turn a mask, a PNG that fills its box, into a rectangle for each run of each row."""
    with Image.open(io.BytesIO(base64.b64decode(picture)), formats=["PNG"]) as opened:
        mask = np.asarray(opened.convert("L")) > 0
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    left, top = corner.astype(int).tolist()
    runs = zip((top + rows[::2]).tolist(), (left + columns).reshape(-1, 2).tolist(), strict=True)
    return [_rectangle(start, row, stop, row + 1) for row, (start, stop) in runs]


def _polygons(shape: Mapping[str, Any]) -> list[list[float]]:
    kind, points = shape.get("shape_type") or "polygon", np.array(shape["points"], float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError
    if kind == "mask":
        return _painted(shape["mask"], points.min(0))
    if kind == "circle":
        centre, rim = points @ [1, 1j]
        return [(centre + abs(rim - centre) * _CIRCLE).view(float).tolist()]
    if kind == "rectangle" or kind in _THIN:
        return [_rectangle(*points.min(0), *points.max(0))]
    return [points.ravel().tolist()]


def _labelme_object(shapes: list[Mapping[str, Any]], place: str) -> dict[str, Any]:
    with needing(place, 'a "label", and the "points" of its kind of shape', OSError):
        first, polygons = shapes[0], [polygon for shape in shapes for polygon in _polygons(shape)]
        is_box = len(shapes) == 1 and first.get("shape_type") in ("rectangle", *_THIN)
        return {
            PLACE: place,
            "label": "" if first["label"] is None else str(first["label"]).strip(),
            "bbox": box_about(np.concatenate(polygons).reshape(-1, 2)),
            "segmentation": None if is_box else polygons,
            "score": first.get("score"),
            "attributes": {**(first.get("flags") or {}), **(first.get("attributes") or {})},
        }


def read_labelme(file: Path) -> Sidecar:
    """Read a LabelMe file. Shapes of one label and one group are one object."""
    document, groups = read_json(file), dict[Any, tuple[int, list[Mapping[str, Any]]]]()
    with needing(str(file), 'a list of "shapes"'):
        for number, shape in enumerate(document["shapes"], 1):
            group = number if shape.get("group_id") is None else (shape.get("label"), shape["group_id"])
            if shape.get("label") not in _NO_OBJECT:
                groups.setdefault(group, (number, []))[1].append(shape)
    objects = [_labelme_object(shapes, f"{file}: shape {number}") for number, shapes in groups.values()]
    names = [str(document.get("imagePath") or ""), file.stem]
    return Sidecar(names, document.get("imageWidth"), document.get("imageHeight"), objects)


def _picture(file: Path, names: list[str]) -> Path:
    """Find a file's picture. If it is not here, it is known by the name that the file states."""
    above = file.absolute().parent.parent
    folders = [file.parent, *(above / name for name in _FOLDERS), above.parent / "images" / file.parent.name]
    for name in filter(None, names):
        has_suffix = name != file.stem and name.lower().endswith(PICTURE_SUFFIXES)
        suffixes = [""] if has_suffix else [*PICTURE_SUFFIXES, *map(str.upper, PICTURE_SUFFIXES)]
        for spelled in (own + suffix for own in dict.fromkeys([name, base_name(name)]) for suffix in suffixes):
            if found := existing(spelled, folders):
                return found[0]
    stated = next((name for name in names if name and name != file.stem), file.stem)
    return file.parent / base_name(stated)


def sidecar_document(path: Path, files: Iterable[Path], read: Callable[[Path], Sidecar]) -> dict[str, Any]:
    """Gather the files at a path. Categories are numbered from 1, in the order of their names."""
    images, annotations, sources = [], [], dict[str, Path]()
    for file in files:
        sidecar = read(file)
        name = name_from(path, _picture(file, sidecar.names))
        if sources.setdefault(name, file) != file:
            raise UsageError(f"{sources[name]} and {file} are both the labels of {name}")
        with needing(str(file), "a width and a height in numbers, or none"):
            size = {"width": float(sidecar.width or 0), "height": float(sidecar.height or 0)}
        images.append({"id": name, "file_name": name, **size})
        annotations += [each | {"image_id": name} for each in sidecar.annotations]
    numbers = {label: n for n, label in enumerate(sorted({each["label"] for each in annotations}), 1)}
    for each in annotations:
        if not each["label"]:
            raise UsageError(f"{each[PLACE]} has no name")
        each["category_id"] = numbers[each["label"]]
    categories = [{"id": number, "name": label} for label, number in numbers.items()]
    return {"images": images, "categories": categories, "annotations": annotations}
