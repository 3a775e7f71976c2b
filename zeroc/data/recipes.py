"""Data recipes: the files in datasets/, and users' copies of them."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from zeroc.data.clevr import Clevr
from zeroc.data.examples import Generator
from zeroc.data.figures import Figures
from zeroc.data.glyphs import Glyphs
from zeroc.data.lines import Lines
from zeroc.data.novelties import Novelties
from zeroc.data.reascan import Reascan
from zeroc.data.render import Render
from zeroc.data.shapes import Shapes
from zeroc.data.strokes import Strokes
from zeroc.errors import UsageError
from zeroc.files import DATASETS
from zeroc.settings import locate, read_yaml, validate


def _find(name: str | Path) -> Path:
    return locate(name, {path.stem: path for path in DATASETS.glob("*.yaml")}, "data recipe")


def spelled_out(recipe: Any) -> Any:
    """Replace the name or path of a recipe by its options."""
    return read_yaml(_find(recipe)) if isinstance(recipe, str) else recipe


#: A generator's options, or the name or path of a recipe that holds them.
DataRecipe = Annotated[
    Lines | Shapes | Figures | Render | Clevr | Reascan | Novelties | Glyphs | Strokes,
    Field(discriminator="generator"),
    BeforeValidator(spelled_out),
]


def read_data_recipe(name: str | Path) -> Generator:
    """Read a recipe file, or a shipped recipe by its name."""
    path = _find(name)
    return validate(DataRecipe, read_yaml(path), path)


def showing(generator: Generator, concepts: list[str], library: list[str]) -> Generator:
    """Make a recipe draw other concepts, or look in further folders for its own."""
    if not concepts and not library:
        return generator
    if isinstance(generator, Render):
        return generator.model_copy(update={"scene": showing(generator.scene, concepts, library)})
    if isinstance(generator, Glyphs | Novelties) and not concepts:
        return generator
    if not isinstance(generator, Figures | Clevr | Strokes):
        raise UsageError("this recipe makes training data, which shows no concept; try letters or letters3d")
    return generator.model_copy(
        update={"concepts": tuple(concepts) or generator.concepts, "library": (*library, *generator.library)}
    )
