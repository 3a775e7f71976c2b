"""Choosing the model for an input, when none is named."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from zeroc.core import registry
from zeroc.core.claims import Strength
from zeroc.core.errors import InputError
from zeroc.core.media import SOLIDS, Image
from zeroc.core.scene import Scene
from zeroc.io.image import Failure, Numbers
from zeroc.io.inputs import read_with
from zeroc.io.manifests import models_that_read
from zeroc.io.meaning import interpreted
from zeroc.io.volumes import is_solid


def chosen(image: Image) -> Image:
    """Give an image the name of the model with the strongest claim on it, or list the models that could read it."""
    if image.model:
        return image
    best, strongest = None, Strength.NONE
    claims = [claim for claim in registry.claims() if (claim.medium == SOLIDS) == (image.medium == SOLIDS)]
    for claim in claims:
        if strongest < Strength.SURE and (strength := claim.strength(image)) > strongest:
            best, strongest = claim, strength
    if best is None:
        kinds = ", nor ".join(claim.what for claim in claims) or "read by any shipped model"
        raise InputError(f"not {kinds}; name a --model that could read it: {models_that_read(image.medium)}")
    return replace(image, model=best.model)


def _meant(stored: Numbers) -> Iterator[Image | Failure]:
    """Read an array as the model does that has the strongest claim on its first image."""
    try:
        if is_solid(stored.array):
            return interpreted(stored, SOLIDS)
    except InputError as error:
        return iter([Failure(stored.source, str(error))])
    readings: list[tuple[int, Iterator[Image | Failure]]] = []
    for claim in (claim for claim in registry.claims() if claim.medium != SOLIDS):
        images = interpreted(stored, claim.medium)
        first = next(images)
        strength = claim.strength(first) if isinstance(first, Image) else Strength.NONE
        readings.append((strength, chain([first], images)))
        if strength == Strength.SURE:
            break
    return max(readings, key=lambda reading: reading[0])[1]


def read_any(inputs: Iterable[Any]) -> Iterator[Image | Scene | Failure]:
    """Yield every image of every input, in order, each as the model that claims it reads it."""
    return read_with(inputs, lambda found: _meant(found) if isinstance(found, Numbers) else [found])
