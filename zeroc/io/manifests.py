"""Finding models by name, and reading what they know. This needs neither their weights nor torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from zeroc.core import plugins, registry
from zeroc.core.errors import ModelError, UsageError, first_line, hint
from zeroc.core.files import WEIGHTS, decode
from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary, by_key
from zeroc.core.settings import validate
from zeroc.energy.manifest import Manifest
from zeroc.io.storage import FORMATS, StoredModel, reader_of

if TYPE_CHECKING:
    from zeroc.core.domain import Domain
    from zeroc.core.media import Medium


@cache
def _shipped() -> list[str]:
    return sorted([*registry.computed_models(), *(path.parent.name for path in WEIGHTS.glob("*/model.json"))])


def shipped_names() -> list[str]:
    """List the models that come with the package."""
    return list(_shipped())


def models_that_know(word: str) -> list[str]:
    """List the shipped models that have a predicate."""
    return [name for name in shipped_names() if key(word) in own_vocabulary(name).words]


def has_no_folder(model: str | Path) -> bool:
    """Tell whether a name is that of a model which is put together in Python, by the package or by a plug-in."""
    return isinstance(model, str) and (key(model) in registry.computed_models() or key(model) in _offered())


def _offered() -> dict[str, Any]:
    return {name: model for name, model in plugins.active().models().items() if name not in shipped_names()}


def model_names() -> list[str]:
    """List the shipped models, and then those of plug-ins."""
    return [*shipped_names(), *(model.name for model in _offered().values())]


def built_model(name: str) -> Any:
    """Return a model that has no folder."""
    return _offered().get(key(name)) or import_module(registry.computed_models()[key(name)][0]).MODEL


def find_folder(model: str | Path) -> Path:
    """Return the folder of a shipped model, or the folder that ``model`` names."""
    for folder in ([WEIGHTS / key(model)] if isinstance(model, str) and model.isidentifier() else []) + [Path(model)]:
        if (folder / "model.json").is_file():
            return folder
    if Path(model).is_dir():
        other = "; for a detector's folder, set ZEROC_PHOTO to it and use photo" * Path(model, "config.json").is_file()
        raise ModelError(f"{model}: not a model folder: it has no model.json{other}")
    advice = hint(str(model), model_names()) or f"; give a folder or one of {', '.join(shipped_names())}"
    raise ModelError(f'unknown model "{model}"{advice}')


def _stored(model: str | Path) -> tuple[Path, StoredModel]:
    path = find_folder(model) / "model.json"
    with _about(path):
        return path, _parsed(path, path.read_bytes())


@lru_cache(maxsize=16)
def _parsed(path: Path, content: bytes) -> StoredModel:
    document = json.loads(decode(content))
    if isinstance(document, dict) and document.get("format") not in FORMATS:
        raise ModelError(f"{path}: format {document.get('format')}, but this release reads formats 1 and 2")
    return validate(reader_of(document), document, path)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Report any fault as one of this file."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        raise ModelError(f"{path}: framing.{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
    except (UsageError, OSError, ValueError) as error:
        raise ModelError(
            f"{path}: {first_line(error)}" if str(path) not in str(error) or isinstance(error, OSError) else str(error)
        ) from error


def read_manifest(model: str | Path) -> Manifest:
    """Read the manifest of a shipped model or of a folder."""
    path, stored = _stored(model)
    with _about(path):
        return stored.manifest()


def own_vocabulary(model: str | Path) -> Vocabulary:
    """Read the words of a model, without importing its domain if it is a shipped one."""
    if isinstance(model, str) and key(model) in registry.computed_models():
        return replace(registry.computed_models()[key(model)][1], elsewhere=models_that_know)
    if has_no_folder(model):
        return replace(built_model(str(model)).vocabulary, elsewhere=models_that_know)
    path, stored = _stored(model)
    with _about(path):
        words = by_key(word for _, word in stored.predicates())
        for name, word in by_key(registry.computed_words(stored.kind) if stored.computed else ()).items():
            words.setdefault(name, word)
        return Vocabulary(stored.name, words, models_that_know, bool(stored.lexicon))


def read_vocabulary(model: str | Path) -> Vocabulary:
    """Read the words of a model, with those that plug-ins add."""
    own = own_vocabulary(model)
    return own.with_predicates(plugins.active().words_for(own.predicates))


def computed_words(model: str) -> set[str]:
    """Name the words of a shipped model that a formula decides."""
    if key(model) in registry.computed_models():
        own = own_vocabulary(model)
        return {word.name for word in own.predicates.values() if not (own.nouns and word.proposes)}
    if has_no_folder(model):
        return set()
    stored = _stored(model)[1]
    return {word.name for word in registry.computed_words(stored.kind)} if stored.computed else set()


def read_domain(model: str | Path) -> "Domain":
    """Return the domain of a model."""
    if has_no_folder(model):
        return built_model(str(model)).domain
    path, stored = _stored(model)
    with _about(path):
        return stored.domain()


@cache
def _shipped_medium(name: str) -> "Medium":
    return read_domain(name).medium


def read_medium(model: str | Path) -> "Medium":
    """Return the kind of input that a model reads."""
    return _shipped_medium(model) if model in _shipped() else read_domain(model).medium


def models_that_read(medium: "Medium") -> str:
    """Name the shipped models for a kind of input."""
    return ", ".join(name for name in shipped_names() if read_medium(name) == medium)
