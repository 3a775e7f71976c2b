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
    if array.ndim != 3:
        return array
    # In a picture, the mask is whatever differs from the colour that fills most of the border.
    border = np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])
    contrast = np.abs(array - np.median(border, 0)).max(2)
    return contrast > contrast.max() / 2 if contrast.any() else array.max(2) > 127


def mask_on(mask: np.ndarray, image: Framed) -> np.ndarray:
    """Return what ``read_mask`` gave as a Boolean array of an image's size."""
    shape = image.frame.shape
    if mask.shape == shape:
        return mask != 0
    if mask.dtype == bool and image.array.ndim == 2 and mask.shape[0] * shape[1] == mask.shape[1] * shape[0]:
        return mask[np.ix_(*((2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, mask.shape, strict=True)))]
    if mask.shape[1:] != (2,) or (mask < 0).any() or (mask >= shape).any():
        raise InputError(f"the mask does not fit the image, which is {shape[0]} x {shape[1]}")
    keep = np.zeros(shape, bool)
    keep[tuple(mask.T)] = True
    return keep


def select(model: Model, image: Framed, mask: np.ndarray) -> Framed:
    """Blank all that lies outside the mask. A mask of one pixel stands for the whole object there."""
    frame, keep = image.frame, mask_on(mask, image)
    if keep.sum() == 1:
        cell = frame.owner[tuple(np.argwhere(keep)[0] * frame.owner.shape // frame.shape)]
        keep[tuple(frame.pixels(frame.objects_of(np.array([cell] if cell >= 0 else [], int))).T)] = True
    kept = image.array.copy()
    kept[~keep] = frame.background
    selected = model.frame(Image(image.source, kept), frame.background)
    if not len(selected.frame.cells):
        raise InputError("the mask covers only background")
    return Framed(image.source, image.array, selected.frame, image.warnings)
