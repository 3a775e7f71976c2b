"""Composing a concept's energy in an image."""

import warnings
from collections.abc import Mapping
from typing import Any

from zeroc.concepts.expansion import expanded
from zeroc.concepts.library import ConceptLike, Folders, Library
from zeroc.concepts.resolver import Resolver
from zeroc.io.models import ModelLike
from zeroc.io.scenes import SceneReader
from zeroc.match.composition import ComposedEnergy
from zeroc.propose.model import with_energies


def compose(
    concept: ConceptLike,
    image: Any,
    model: ModelLike | None = None,
    *,
    counts: Mapping[str, Any] | None = None,
    library: Folders = (),
    **options: Any,
) -> ComposedEnergy:
    """Return a concept's energy in an image or a scene, as a function of soft masks, with a sampler.

    ``counts`` gives each counted part its number, as in ``{"rungs": 3}``, with a dotted name for a nested one.
    The other options are those of ``zeroc.scene``. It warns of any term that has no slope.
    """
    scene = SceneReader(model, **options).scene(image, wanted=()).having()
    plan = Resolver(scene.model.vocabulary, Library(library)).plan(concept)
    plan = expanded(plan, {} if counts is None else counts)
    plan.check_fixed("compose")
    energy = ComposedEnergy(plan, with_energies(scene.model, "compose"), scene.field)
    for warning in energy.warnings:
        warnings.warn(warning, stacklevel=2)
    return energy
