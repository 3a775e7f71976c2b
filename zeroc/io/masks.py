"""Reading masks, and picking one object out of a busy demonstration with one."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np
from scipy import ndimage

from zeroc.core.domain import Domain
from zeroc.core.errors import InputError, UsageError, first_line
from zeroc.core.field import Field
from zeroc.core.files import read_json
from zeroc.core.functions import is_tensor
from zeroc.core.media import NO_BACKGROUND, Image
from zeroc.core.scene import Scene
from zeroc.core.solid import Solid, SurfaceField, solid_of
from zeroc.io.image import Failure
from zeroc.io.inputs import read_stored
from zeroc.io.meaning import LABELS


def read_mask(mask: Any) -> np.ndarray:
    """Return a mask as it was given: an image whose nonzero cells count, or (n, 2) pixels."""
    try:
        if isinstance(mask, str | os.PathLike) and os.fspath(mask).lower().endswith(".json"):
            mask = read_json(Path(mask))
            mask = mask.get("mask", mask.get("pixels")) if isinstance(mask, dict) else mask
        if isinstance(mask, str | os.PathLike):
            image, *more = islice(read_stored(mask), 2)
            if isinstance(image, Failure) or more:
                raise UsageError(
                    f"the mask {image}" if isinstance(image, Failure) else f"the mask {mask} holds several images"
                )
            mask = image.array
        if is_tensor(mask):
            mask = mask.detach().cpu()
        elif hasattr(mask, "pixels"):
            mask = getattr(mask, "mask", mask)
        array = np.atleast_2d(mask)
        soft = array.dtype.kind == "f" and array.size and array.min() >= 0 and array.max() <= 1
        array = (array.round() if soft else array).astype(np.int64)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"the mask is neither an image nor a list of [row, column]: {first_line(error)}") from error
    return array


def _marked(array: np.ndarray) -> np.ndarray:
    """In a picture, a mask is every class of a label image, or else whatever differs from most of the border."""
    if array.max(initial=0) < LABELS:
        return np.asarray(array.any(2))
    border = np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])
    contrast = np.abs(array - np.median(border, 0)).max(2)
    if not contrast.any():
        return array.max(2) > 127
    # A dim class is told from a soft edge, or from JPEG's noise, by being one of few or by having flat patches.
    levels = np.unique(contrast)
    flat = (ndimage.minimum_filter(contrast, 3) == ndimage.maximum_filter(contrast, 3)) & (contrast >= LABELS / 2)
    few = len(levels) <= 16 or levels[-1] < min(128, 2 * len(levels))
    return (contrast > contrast.max() / 2) | np.isin(contrast, levels[1:] if few else contrast[flat])


def _on_solid(mask: np.ndarray, solid: Solid) -> np.ndarray:
    """A solid's mask has a value for each vertex, point or voxel, or else lists some of them."""
    if mask.squeeze().shape == solid.shape and (solid.has_voxels or mask.max() <= 1):
        return mask.squeeze() != 0
    listed = mask if solid.has_voxels or min(mask.shape) > 1 else mask.reshape(-1, 1)
    if listed.shape[1:] != (len(solid.shape),) or (listed < 0).any() or (listed >= solid.shape).any():
        raise InputError(
            f"the mask does not fit: it needs the shape {solid.shape}, with a value for each {solid.element}"
        )
    keep = np.zeros(solid.shape, bool)
    keep[tuple(listed.T)] = True
    return keep


def mask_on(mask: np.ndarray, field: Field) -> np.ndarray:
    """Return what ``read_mask`` gave as a Boolean array of an image's size."""
    shape = field.shape
    if solid := solid_of(field):
        return _on_solid(mask, solid)
    mask = _marked(mask) if mask.ndim == 3 else mask
    if mask.shape == shape:
        return mask != 0
    if field.enlarged and mask.shape == tuple(map(len, field.enlarged)):
        middles = (
            [int(np.median(np.flatnonzero(own == n))) for n in range(side)]
            for own, side in zip(field.enlarged, shape, strict=True)
        )
        return mask[np.ix_(*middles)] != 0
    if mask.dtype == bool and field.image.ndim == 2 and mask.shape[0] * shape[1] == mask.shape[1] * shape[0]:
        return mask[np.ix_(*((2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, mask.shape, strict=True)))]
    if mask.shape[1:] != (2,) or (mask < 0).any() or (mask >= shape).any():
        raise InputError(f"the mask does not fit the image, which is {shape[0]} x {shape[1]}")
    keep = np.zeros(shape, bool)
    keep[tuple(mask.T)] = True
    return keep


def _kept(field: Field, mask: np.ndarray) -> np.ndarray:
    """A mask of one pixel stands for the whole object there."""
    keep = mask_on(mask, field)
    if keep.sum() == 1:
        cell = field.owner[tuple(np.argwhere(keep)[0] * field.owner.shape // field.shape)]
        keep[tuple(field.pixels(field.objects_of(np.array([cell] if cell >= 0 else [], int))).T)] = True
    return keep


def _select_surface(domain: Domain, field: SurfaceField, keep: np.ndarray) -> Field:
    """Read what lies under a mask as a solid of its own, whose parts still have masks over the whole input."""
    solid = field.solid
    if solid.faces is None:
        own = replace(solid, array=solid.array & keep if solid.has_voxels else solid.array[keep])
    else:
        own = replace(solid, faces=solid.faces[keep[solid.faces].all(1)])
    if not len(own.points if own.faces is None else own.faces):
        raise InputError("the mask covers no part of the surface")
    selected = cast(SurfaceField, domain.encode(own))
    owner = np.full(solid.shape, -1, selected.owner.dtype)
    owner[keep] = selected.owner if own.shape != solid.shape else selected.owner[keep]
    return replace(selected, image=field.image, solid=solid, owner=owner, warnings=field.warnings)


def select(domain: Domain, field: Field, mask: np.ndarray) -> Field:
    """Blank all that lies outside the mask, and encode the image again."""
    if isinstance(field, SurfaceField):
        return _select_surface(domain, field, _kept(field, mask))
    keep, kept = _kept(field, mask), field.image.copy()
    blank = int(kept.max()) + 1 if field.background == NO_BACKGROUND else field.background
    kept[~keep] = blank
    selected = domain.within(field, keep) or domain.encode(Image(field.source, kept), blank)
    if not len(selected.cells):
        raise InputError("the mask covers only background")
    return replace(
        selected, image=field.image, background=field.background, warnings=field.warnings, enlarged=field.enlarged
    )


def select_in(scene: Scene, mask: np.ndarray) -> Scene:
    """Keep, of a scene that a user holds, what lies under the mask."""
    model, field = scene.model, scene.having().field
    if field.segmented:
        return model.scenes([select(model.domain, field, mask)], scene.seed)[0]
    keep = mask_on(mask, field)
    shares = [keep[tuple(scene.part(number).pixels.T)].mean() for number in range(len(scene.candidates))]
    if not any(shares):
        raise InputError("the mask covers only background")
    # A point, or a mask too small to hold half of any part, picks the part that it covers most of.
    under = np.greater_equal(shares, min(0.5, max(shares)))
    # Supplied tables go by a part's number, so the other parts stay, with a score of 0.
    candidates = [
        each if kept else replace(each, logit=-np.inf) for each, kept in zip(scene.candidates, under, strict=True)
    ]
    return Scene(model, field, candidates, scene.seed)
