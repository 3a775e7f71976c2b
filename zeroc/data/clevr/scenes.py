"""CLEVR-like pictures, path traced by Mitsuba, with a mask for each object."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field

from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import UsageError
from zeroc.core.examples import AskedPicture, Example, Questioned, TruePart
from zeroc.core.predicate import Vocabulary
from zeroc.core.settings import IntSpan, Span
from zeroc.data.clevr.questions import word_question
from zeroc.data.clevr.studio import Studio, rendered
from zeroc.data.placement import between
from zeroc.domains.clevr.domain import Outlined
from zeroc.domains.clevr.words import TABLETOP
from zeroc.domains.clevr.world import Thing, contains, scatter, true_scores
from zeroc.domains.tiles import Tiled, regraded, tiled_picture

_ATTEMPTS = 5000


def _fits(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] < 1 or span[1] > 10:
        raise ValueError("the table holds from 1 to 10 objects")
    return span


class Clevr(Questioned):
    """Cubes, spheres and cylinders on a grey table. ``notes["objects"]`` is as in CLEVR's scene files."""

    domain, slow, photographic = Outlined, True, True

    generator: Literal["clevr"] = "clevr"
    #: CoGenT's condition, which limits the colours of cubes and cylinders.
    condition: Literal["A", "B"] | None = None
    objects: Annotated[IntSpan, AfterValidator(_fits)] = (3, 10)
    #: If any are named, each scene holds one of these concepts and none of the others.
    concepts: tuple[str, ...] = ()
    library: tuple[str, ...] = ()
    #: The picture's width; its height is two thirds of that.
    width: int = Field(default=192, ge=48)
    #: How far the camera and the lamps move, and the factor on each lamp's power.
    camera_jitter: float = 0.5
    lamp_jitter: float = 1.0
    power: Span = (0.7, 1.35)
    roughness: Span = (0.02, 0.1)

    def scores(self, things: Sequence[Thing]) -> dict[str, np.ndarray]:
        return true_scores(things)

    def question(self, rng: np.random.Generator, things: Sequence[Thing], relations: int) -> str:
        return word_question(rng, things, relations)

    def asked_picture(self, example: Example, domain: Tiled | Outlined, rng: np.random.Generator) -> AskedPicture:
        return tiled_picture(example, domain.read_at)

    def varied(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return regraded(picture, rng)

    def mirrored(self, scores: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return scores | {"left": scores["right"], "right": scores["left"]}

    def glossary(self) -> dict[str, str]:
        from zeroc.data.clevr.glossary import glossary  # It needs matplotlib.

        return glossary()

    def real_pictures(self, questions: str, pictures: str, first: int | None, model: Any) -> list[AskedPicture]:
        from zeroc.domains.clevr.files import asked_pictures  # It needs torch.

        return asked_pictures(Path(questions), Path(pictures), first, model)

    def draw(self, rng: np.random.Generator) -> Example:
        """Scatter objects until each of them can be seen."""
        count = between(rng, self.objects)
        resolver = Resolver(Vocabulary("clevr", TABLETOP), Library(self.library))
        plans = [resolver.plan(concept) for concept in self.concepts]
        shown = plans[rng.integers(len(plans))] if plans else None
        for _ in range(_ATTEMPTS):
            things = scatter(rng, between(rng, self.objects) if shown else count, self.condition)
            if any(contains(things, plan) != (plan is shown) for plan in plans):
                continue
            example = self.render(things, rng)
            if example:
                return replace(example, concept=shown.name if shown else None)
        raise UsageError("found no scene that holds one of the concepts and none of the others; allow more objects")

    def render(self, things: list[dict[str, Any]], rng: np.random.Generator) -> Example | None:
        """Render given objects; return None if one of them is hidden."""
        studio = Studio(self.width, self.camera_jitter, self.lamp_jitter, self.power, self.roughness)
        found = rendered(things, studio, rng)
        if found is None:
            return None
        picture, masks = found
        parts = [TruePart.of("object", mask, number) for number, mask in enumerate(masks)]
        return Example(picture, parts, notes={"objects": things})
