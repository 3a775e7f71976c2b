"""Showing a concept to any model, and acquiring its graph from that."""

from collections.abc import Callable
from functools import partial
from typing import Any

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.core.errors import UsageError
from zeroc.core.examples import Generator
from zeroc.data.grids.figures import Figures
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.space.meshes import Meshes
from zeroc.data.strokes.doodles import Doodles
from zeroc.experiments.trial import Setup
from zeroc.io.recipes import read_data_recipe

#: What draws for each domain, if a trial does not say.
_USUAL: dict[str, Callable[[], Generator]] = {
    "grid": Figures,
    "linework": partial(Doodles, untidy=(0.1, 0.7), side=(90, 160)),
    "drawing": partial(read_data_recipe, "handwritten"),
    "solids": SolidFigures,
    "space": Meshes,
    "render": partial(read_data_recipe, "letters3d"),
}


def generator_for(setup: Setup, model: str) -> Generator:
    """Return a generator of the images that a model reads."""
    if (kind := setup.reader(model).model.domain.kind) not in _USUAL:
        raise UsageError(f"no generator draws concepts for {model} unless one is named; give a data recipe")
    return _USUAL[kind]()


def acquired_from(
    setup: Setup,
    model: str,
    image: Any,
    name: str,
    method: str = "assign",
    reuse: bool = False,
    projected: bool = False,
) -> Concept:
    """Acquire a graph, and keep only what its file would hold."""
    background = setup.reader(model).medium.ground
    found = zeroc.acquire(
        image, name=name, reuse=reuse, projected=projected, background=background, **setup.options(model, method)
    )
    return Concept.from_dict(found.concept.to_dict())
