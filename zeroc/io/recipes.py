"""Data recipes: the files in datasets/, and users' copies of them."""

from functools import lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Discriminator, PlainSerializer, PlainValidator, SerializationInfo, Tag, TypeAdapter

from zeroc.core import registry
from zeroc.core.examples import Generator
from zeroc.core.files import DATASETS
from zeroc.core.settings import locate, read_yaml, validate


def _find(name: str | Path) -> Path:
    return locate(name, {path.stem: path for path in DATASETS.glob("*.yaml")}, "data recipe")


def spelled_out(recipe: Any) -> Any:
    """Replace the name or path of a recipe by its options."""
    return read_yaml(_find(recipe)) if isinstance(recipe, str) else recipe


def generator(document: Any) -> Any:
    """Return the key that says which generator some options are for."""
    if not isinstance(document, dict):
        return getattr(document, "generator", None)
    return document.get("generator", "coco" if "coco" in document else None)


def names_files(recipe: Any) -> tuple[str, ...]:
    """Return the keys that are paths, if some options are those of a generator that reads a user's files."""
    name = generator(recipe) if isinstance(recipe, dict) else None
    return getattr(registry.generators().get(name), "files", ()) if isinstance(name, str) else ()


def beside(recipe: Any, path: Path) -> Any:
    """Take the paths among some options to be relative to the file that holds them."""
    paths = {name: recipe[name] for name in names_files(recipe) if isinstance(recipe.get(name), str)}
    resolved = {name: str((path.parent / Path(own).expanduser()).resolve()) for name, own in paths.items()}
    return recipe | resolved if resolved else recipe


@lru_cache(maxsize=4)
def _any_of(classes: tuple[tuple[str, type[Generator]], ...]) -> TypeAdapter[Generator]:
    tagged = reduce(or_, (Annotated[each, Tag(name)] for name, each in classes))
    return TypeAdapter(cast(Any, Annotated[tagged, Discriminator(generator)]))


def _read(recipe: Any) -> Generator:
    if isinstance(recipe, Generator):
        return recipe
    return _any_of(tuple(sorted(registry.generators().items()))).validate_python(spelled_out(recipe))


def _written(recipe: Generator, info: SerializationInfo) -> dict[str, Any]:
    return recipe.model_dump(mode=info.mode)


#: A generator's options, or the name or path of a recipe that holds them.
DataRecipe = Annotated[Generator, PlainValidator(_read), PlainSerializer(_written)]


def read_data_recipe(name: str | Path) -> Generator:
    """Read a recipe file, or a shipped recipe by its name."""
    path = _find(name)
    return validate(DataRecipe, beside(read_yaml(path), path), path)
