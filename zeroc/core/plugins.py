"""Plug-ins: Python files named by ``--plugin``, and installed packages with a ``zeroc.plugins`` entry point.

A plug-in is just a module. The predicates, models, domains, generators and losses among its names are taken up.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import metadata, util
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any, TypeVar
from zlib import crc32

from zeroc.core.errors import UsageError, ZeroCError, first_line
from zeroc.core.names import check_new_name, key
from zeroc.core.predicate import Predicate, by_key
from zeroc.core.settings import Settings

GROUP = "zeroc.plugins"
R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Loss:
    """A term of the training objective that a user wrote. ``zeroc.loss`` makes one of a function."""

    name: str
    function: Callable[[Any], Any]

    def __call__(self, batch: Any) -> Any:
        """Return the term, unweighted."""
        return self.function(batch)

    def __reduce__(self) -> tuple[Any, ...]:
        # The function's name now means this object, so it travels by value. The process that receives it knows it.
        import cloudpickle

        return _received, (self.name, cloudpickle.dumps(self.function))


@dataclass(frozen=True)
class Plugins:
    """What plug-ins have offered."""

    #: From files that the user named, and from installed packages.
    named: tuple[Any, ...] = ()
    installed: tuple[Any, ...] = ()
    files: tuple[Path, ...] = ()

    def words_for(self, known: Mapping[str, Predicate]) -> list[Predicate]:
        """Return the predicates to add to a model. An installed package replaces none that it knows."""
        installed = [word for word in _predicates(self.installed) if key(word.name) not in known]
        return installed + _predicates(self.named)

    def models(self) -> dict[str, Any]:
        """Return the models that plug-ins put together, by ``key``."""
        return {key(each.name): each for each in (*self.installed, *self.named) if _is_model(each)}

    def losses(self) -> dict[str, Loss]:
        """Return the losses that a recipe may weight, by name."""
        offered = (*self.installed, *_OWN_LOSSES.values(), *self.named)
        return {each.name: each for each in offered if isinstance(each, Loss)}


_ACTIVE: ContextVar[Plugins | None] = ContextVar("plugins", default=None)
_FROM_FILES: set[str] = set()
#: The losses that the running program defined itself. Of two with one name, the later wins, as in a notebook.
_OWN_LOSSES: dict[str, Loss] = {}


def loss(function: Callable[[Any], Any] | None = None, /, *, name: str | None = None) -> Any:
    """Make a term of the training objective of a function, as ``@loss`` or ``loss(function, name="sparse")``.

    It takes a batch, and returns a torch scalar. A recipe switches it on by name, as in ``weights: {sparse: 0.1}``.
    """
    if function is None:
        return partial(loss, name=name)
    if not callable(function):
        raise UsageError(f"zeroc.loss takes a function, not {function!r:.40}; give a name as name=")
    made = Loss(name or getattr(function, "__name__", type(function).__name__), function)
    check_new_name(made.name)
    if _ACTIVE.get() is None:  # A plug-in's is known only to the command that names it.
        _OWN_LOSSES[made.name] = made
    return made


def _received(name: str, function: bytes) -> Loss:
    import cloudpickle

    return loss(cloudpickle.loads(function), name=name)


def _predicates(values: Iterable[Any]) -> list[Predicate]:
    return [each for each in values if isinstance(each, Predicate)]


def _is_model(value: Any) -> bool:
    # If that module was never imported there can be no model, and checking a file need not wait for it.
    module = sys.modules.get("zeroc.core.model")
    return module is not None and isinstance(value, module.Model)


def _is_settings(value: Any) -> bool:
    """Tell whether a value is the class of a domain or a generator from outside the package."""
    return isinstance(value, type) and issubclass(value, Settings) and not value.__module__.startswith("zeroc.")


def _offered(values: Iterable[Any]) -> tuple[Any, ...]:
    """Keep scored predicates, models, losses, and the classes of domains and generators, which workers will need."""

    def is_scored(value: Any) -> bool:
        return isinstance(value, Predicate) and value.scorer is not None

    def is_offered(value: Any) -> bool:
        return is_scored(value) or _is_model(value) or _is_settings(value) or isinstance(value, Loss)

    return tuple(filter(is_offered, values))


def _cause(error: BaseException) -> str:
    return first_line(error) if isinstance(error, ZeroCError) else f"{type(error).__name__}: {first_line(error)}"


@cache
def _installed() -> tuple[Any, ...]:
    found: list[Any] = []
    for entry in metadata.entry_points(group=GROUP):
        try:
            loaded = entry.load()
        except Exception as error:
            raise UsageError(f'the installed plug-in "{entry.name}" ({entry.value}): {_cause(error)}') from error
        found += _offered(vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded])
    return tuple(found)


def active() -> Plugins:
    """Return the plug-ins of the running command. A plug-in that is being imported sees none, itself included."""
    if (found := _ACTIVE.get()) is None:
        with _loading():
            found = Plugins(installed=_installed())
    return found


def any_loaded() -> bool:
    """Tell whether this process has run the code of some plug-in."""
    return bool(_FROM_FILES or _installed())


@contextmanager
def _loading() -> Iterator[None]:
    token = _ACTIVE.set(Plugins())
    try:
        yield
    finally:
        _ACTIVE.reset(token)


def _imported(path: Path) -> ModuleType:
    """Run a file as a module. It keeps its own name where that is free, so that spawned processes can import it."""
    import cloudpickle

    name, folder = path.stem, str(path.resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)
    taken = name.isidentifier() and name not in _FROM_FILES and (name in sys.modules or util.find_spec(name))
    if not name.isidentifier() or (taken and getattr(taken, "origin", None) != str(path.resolve())):
        name = f"zeroc_plugin_{crc32(bytes(path.resolve()))}"
    spec = util.spec_from_file_location(name, path.resolve())
    if spec is None or spec.loader is None or not path.is_file():
        raise UsageError(f"--plugin {path}: {'a plug-in is a .py file' if path.exists() else 'no such file'}")
    module = sys.modules[name] = util.module_from_spec(spec)
    _FROM_FILES.add(name)
    try:
        with _loading():
            spec.loader.exec_module(module)
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == spec.origin]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise UsageError(f"--plugin {path}:{line}: {_cause(error)}") from error
    cloudpickle.register_pickle_by_value(module)  # A cluster's workers may not have the file.
    return module


def load(paths: Iterable[Path]) -> None:
    """Import files, and add what they offer to the running command."""
    for path in dict.fromkeys(paths):
        offered = _offered(vars(_imported(path)).values())
        if not offered:
            raise UsageError(f"--plugin {path}: it defines no predicate, model, domain or loss; use @zeroc.predicate")
        for kind in filter(_is_settings, offered):
            kind.model_rebuild()  # Until it is built, some releases of pydantic cannot unpickle it in a worker.
        before = active()
        earlier = by_key(_predicates(before.named))
        for word in _predicates(offered):
            if earlier.get(key(word.name), word) is not word:
                raise UsageError(f'--plugin {path}: an earlier plug-in already defines "{word.name}"')
        losses = {each.name: each for each in before.named if isinstance(each, Loss)}
        for each in offered:
            if isinstance(each, Loss) and losses.get(each.name, each) is not each:
                raise UsageError(f'--plugin {path}: an earlier plug-in already defines "{each.name}"')
        _ACTIVE.set(replace(before, named=before.named + offered, files=(*before.files, path)))


def carried(function: Callable[..., R]) -> Callable[..., R]:
    """Wrap a function so that it has the running command's plug-ins in whichever process it is called."""
    return partial(_with, active(), function)


def _with(given: Plugins, function: Callable[..., R], *arguments: Any) -> R:
    context = copy_context()
    context.run(_ACTIVE.set, given)
    return context.run(function, *arguments)
