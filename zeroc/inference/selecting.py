"""Picking one object out of a busy demonstration with a mask."""

import json
import os
from typing import Any

import numpy as np

from zeroc.errors import InputError, UsageError, first_line
from zeroc.files import decode
from zeroc.images.image import Failure, Image
from zeroc.images.reading import read_images
from zeroc.inference.model import Framed, Model


def read_mask(mask: Any) -> np.ndarray:
    """Return a mask as it was given: an image whose nonzero cells count, or (n, 2) pixels."""
    try:
        if isinstance(mask, str | os.PathLike) and os.fspath(mask).lower().endswith(".json"):
            with open(mask, "rb") as file:
                mask = json.loads(decode(file.read()))
            mask = mask.get("mask", mask.get("pixels")) if isinstance(mask, dict) else mask
        if isinstance(mask, str | os.PathLike):
            image = next(read_images([mask]))
            if isinstance(image, Failure):
                raise UsageError(f"the mask {image}")
            mask = image.array
        array = np.atleast_2d(np.asarray(mask).astype(np.int64))
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"the mask is neither an image nor a list of [row, column]: {first_line(error)}") from error
    return array.max(2) > 127 if array.ndim == 3 else array


def select(model: Model, image: Framed, mask: np.ndarray) -> Framed:
    """Blank all that lies outside the mask. A mask of one pixel stands for the whole object there."""
    frame, keep = image.frame, mask != 0
    if mask.shape != frame.shape:
        if mask.shape[1:] != (2,) or (mask < 0).any() or (mask >= frame.shape).any():
            raise InputError(f"the mask does not fit the image, which is {frame.shape[0]} x {frame.shape[1]}")
        keep = np.zeros(frame.shape, bool)
        keep[tuple(mask.T)] = True
    if keep.sum() == 1:
        cell = frame.owner[tuple(np.argwhere(keep)[0] * frame.owner.shape // frame.shape)]
        keep[tuple(frame.pixels(frame.objects_of(np.array([cell] if cell >= 0 else [], int))).T)] = True
    kept = image.array.copy()
    kept[~keep] = frame.background
    selected = model.frame(Image(image.source, kept), frame.background)
    if not len(selected.frame.cells):
        raise InputError("the mask covers only background")
    return Framed(image.source, image.array, selected.frame, image.warnings)
