"""A folder of labelled pictures as a source of examples."""

import time
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import ExifTags, ImageEnhance, ImageOps
from PIL import Image as Pillow
from pydantic import Field

from zeroc.core.errors import InputError, UsageError, first_line, some_of
from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.media import PICTURES
from zeroc.core.predicate import Predicate, by_key
from zeroc.data.collages import SceneCollages
from zeroc.domains.labelled.domain import FINE, Labelled
from zeroc.domains.pictures import scaled_mask, shrink
from zeroc.domains.supplied.annotations import read_labels, words_of
from zeroc.io.annotations import Coco, Picture
from zeroc.io.inputs import read_one
from zeroc.io.label_words import word_of

#: The stream of examples that calibration draws from; and the fewest pictures that can be split.
_HELD_OUT, _FEWEST = 2, 5
#: The logit of a label.
_SURE = 7.0
#: The rest of a recipe that names only its data.
_USUAL: dict[str, Any] = {
    "computed": True,
    "architecture": {"smooth": True, "width": 40, "dilations": [1, 2], "pooling": True},
    "sampling": {"local": False, "step_size": 1.0, "noise": 0.02, "steps": 3, "merge": 0.6, "doubtful": True},
    "weights": {"graded": 0.1},
    "finding": {"length": 0.7, "batch": 12, "learning_rate": 0.004},
    "steps": 1500,
    "batch": 6,
    "chains": 1,
    "sampled": 0.1,
    "learning_rate": 0.004,
    "right": 0.75,
    "wrong": 0.5,
}


def _varied(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Change the light, the tint and the sharpness a little. Colours and directions may be labels, so they stay."""
    image = Pillow.fromarray(picture)
    for change, most in ((ImageEnhance.Color, 0.25), (ImageEnhance.Brightness, 0.2), (ImageEnhance.Sharpness, 1.0)):
        image = change(image).enhance(1 + rng.uniform(-most, most))
    mixing = np.eye(3, dtype=np.float32) + rng.normal(0, 0.04, (3, 3)).astype(np.float32)
    noise = rng.uniform(0, 6) * rng.standard_normal(picture.shape, np.float32)
    return (np.asarray(image) @ mixing + noise).clip(0, 255).astype(np.uint8)


@lru_cache(maxsize=4)
def _checked(path: Path, folder: Path | None, _stamp: object) -> Coco:
    """Read a file, and look at each picture's header and each annotation, so that no fault waits for training."""
    coco = read_labels(path)
    for picture in coco.pictures.values():
        file = coco.file(picture, folder)
        try:
            with Pillow.open(file) as opened:
                # Whether a header's size allows for the turn depends on the format, so a turned picture is decoded.
                turned = opened.getexif().get(ExifTags.Base.Orientation, 1) != 1
                shape = (ImageOps.exif_transpose(opened) if turned else opened).size[::-1]
            coco.check_size(picture, shape)
            for each in picture.parts:
                each.patch(shape)
        except (OSError, InputError, Pillow.DecompressionBombError) as error:
            raise UsageError(f"{file}: {first_line(error)}") from error
    if sum(bool(picture.parts) for picture in coco.pictures.values() if picture.split != "test") < _FEWEST:
        raise UsageError(f"{path}: too few pictures have annotations; training needs {_FEWEST}, and 300 do well")
    return coco


@lru_cache(maxsize=512)
def _loaded(coco: Coco, name: str, folder: Path | None, side: int) -> Example:
    picture = coco.pictures[name]
    whole = read_one(coco.file(picture, folder), PICTURES).array
    small = shrink(whole, side)
    masks = (scaled_mask(each.mask(whole.shape[:2]), small.shape[:2]) for each in picture.parts)
    parts = [TruePart.of(each.kind, mask, n) for n, (each, mask) in enumerate(zip(picture.parts, masks, strict=True))]
    return Example(small, parts, notes={"picture": name})


class CocoFolder(Generator):
    """A user's pictures and their annotations. Some pictures are held out, and the rest are varied a little."""

    domain, files = Labelled, ("coco", "images")

    generator: Literal["coco"] = "coco"
    #: A COCO file; or YOLO, Pascal VOC or LabelMe labels.
    coco: str
    #: The folder of pictures. By default they are beside the file, or in ``images`` beside it or above it.
    images: str | None = None
    held_out: float = Field(default=0.15, gt=0, le=0.5)
    #: Categories, attributes and relations that are not to be learned.
    skip: tuple[str, ...] = ()
    #: Pictures are scaled down to this longer side.
    side: int = Field(default=FINE * 192, ge=64, le=2048)

    @property
    def _folder(self) -> Path | None:
        return None if self.images is None else Path(self.images)

    @cached_property
    def _stamp(self) -> int:
        """Tells whether the labels may have changed. Those that are in many files are read once for each recipe."""
        path = Path(self.coco)
        return path.stat().st_mtime_ns if path.suffix == ".json" and path.is_file() else time.monotonic_ns()

    @property
    def _coco(self) -> Coco:
        return _checked(Path(self.coco), self._folder, self._stamp)

    def _pictures(self, held_out: bool) -> list[Picture]:
        """Hold out a data set's own ``val``, or else pictures at even steps through it. Its ``test`` is not used.

        Those with annotations come first, so some are held.
        """
        pictures = [each for each in self._coco.pictures.values() if each.split != "test"]
        pictures.sort(key=lambda each: not each.parts)
        if {each.split for each in pictures if each.parts} == {"train", "val"}:
            return [each for each in pictures if (each.split == "val") == held_out]
        held = np.diff(np.ceil(self.held_out * np.arange(len(pictures) + 1) - 1e-9)) > 0
        return [each for each, own in zip(pictures, held, strict=True) if own == held_out]

    def labelled(self) -> dict[str, Predicate]:
        skipped = set(map(word_of, self.skip))
        return by_key(word for word in words_of(self._coco) if word_of(word.name) not in skipped)

    def usual_recipe(self) -> dict[str, Any]:
        words = self.labelled().values()
        coco = self._coco
        training = self._pictures(held_out=False)
        for pictures, where in ((coco.pictures.values(), ""), (training, " outside the held-out pictures")):
            seen = {each.kind for picture in pictures for each in picture.parts}
            if empty := [word.name for word in words if word.proposes and word.name not in seen]:
                remedy = "label some, or list it under data.skip"
                raise UsageError(f"{coco.path}: the category {some_of(empty)} has no annotation{where}; {remedy}")
        sizes = {"examples": min(3 * len(training), 3000), "validation": min(len(self._pictures(held_out=True)), 500)}
        finding = _USUAL["finding"] | {"examples": sizes["examples"]}
        return _USUAL | sizes | {"vocabulary": [word.name for word in words], "finding": finding}

    def warnings(self) -> list[str]:
        return self._coco.passed_over(self._coco.pictures.values())

    def example(self, seed: int, index: int, split: int = 0) -> Example:
        pictures = self._pictures(held_out=split == _HELD_OUT)
        own = _loaded(self._coco, str(pictures[index % len(pictures)].id), self._folder, self.side)
        if split == _HELD_OUT:
            return own
        return Example(_varied(own.image, np.random.default_rng([seed, split, index])), own.parts, notes=own.notes)

    def draw(self, rng: np.random.Generator) -> Example:
        return self.example(int(rng.integers(2**31)), int(rng.integers(2**31)))

    def tables(self, example: Example) -> Mapping[str, np.ndarray]:
        coco = self._coco
        labels = {
            word: coco.table(coco.pictures[example.notes["picture"]], word) for word in (*coco.attributes, *coco.paired)
        }
        for word in coco.paired:
            np.fill_diagonal(labels[word], np.nan)
        return {word: _SURE * (2 * table - 1) for word, table in labels.items()}


class LabelledCollages(SceneCollages):
    """The examples of a new primitive, varied a little."""

    serves, steps, right = Labelled, 300, 0.75

    def draw(self, rng: np.random.Generator) -> Example:
        image, *masks = self._scaled(rng, FINE * 192)
        return self._example(_varied(image, rng), masks)
