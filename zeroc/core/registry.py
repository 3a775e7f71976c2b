"""Finding domains, generators and words by name. Nothing lists them: a folder under ``domains/`` is enough.

A folder may have ``words.py``, which must be quick to import, ``domain.py``, ``family.py``, ``labeller.py`` and
``claim.py``. The shipped generators are those under ``data/``.
A domain or a generator from elsewhere is known as soon as its class is defined.
"""

import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from zeroc.core import plugins
from zeroc.core.errors import UsageError
from zeroc.core.names import key, verb_forms
from zeroc.core.predicate import Nickname, Predicate, Vocabulary, by_key, converses_of

if TYPE_CHECKING:
    from zeroc.core.claims import Claim
    from zeroc.core.domain import Domain
    from zeroc.core.examples import Generator

T = TypeVar("T")
_FOLDER = Path(__file__).parents[1] / "domains"


@cache
def _modules(name: str) -> list[Any]:
    """Import the module of that name in each folder that has one."""
    found = []
    for folder in sorted(_FOLDER.iterdir()):
        if (folder / f"{name}.py").is_file():
            found.append(import_module(f"zeroc.domains.{folder.name}.{name}"))
    return found


@cache
def shipped_words() -> dict[str, Predicate]:
    """Return the signature of every word that a shipped domain declares, by ``key``. Learned words come first."""
    found: dict[str, Predicate] = {}
    for group in ("WORDS", "COMPUTED"):
        for module in _modules("words"):
            found = by_key(getattr(module, group, ())) | found
    return found


@cache
def shipped_converses() -> dict[str, Predicate]:
    """Return the relations that are only the converses of shipped words."""
    return converses_of(shipped_words())


def known_words() -> dict[str, Predicate]:
    """Return the words whose signatures are known without a model: the shipped ones, and those of plug-ins."""
    return shipped_words() | shipped_converses() | by_key(plugins.active().words_for(shipped_words()))


@cache
def categories() -> dict[str, tuple[str, ...]]:
    """Map each category to its words in the first domain that has it."""
    found: dict[str, tuple[str, ...]] = {}
    for module in _modules("words"):
        found |= {name: words for name, words in getattr(module, "CATEGORIES", {}).items() if name not in found}
    return found


def words_of(category: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return a model's answers to "what colour?" and its like."""
    return tuple(name for name, word in vocabulary.predicates.items() if (word.arity, word.category) == (1, category))


def new_word(name: str, arity: int, **signature: Any) -> Predicate:
    """Declare a word that a user named. Questions say it as they would a shipped word of that name."""
    like = shipped_words().get(key(name)) or shipped_converses().get(key(name))
    like = like if like and like.arity == arity else Predicate(name)
    wordings = [said for said in like.wordings if not isinstance(said, Nickname)]
    wordings += verb_forms(name) if arity == 2 else ()
    return Predicate(name, arity, converse=like.converse, category=like.category, wordings=tuple(wordings), **signature)


@cache
def computed_models() -> dict[str, tuple[str, Vocabulary]]:
    """Map the name of each shipped model that has no weights to the module that builds it, and to its words."""
    return {
        vocabulary.model: (f"{module.__package__}.{vocabulary.model}", vocabulary)
        for module in _modules("words")
        for vocabulary in getattr(module, "COMPUTED_MODELS", ())
    }


def claims() -> "list[Claim]":
    """List the claims by which an input chooses its model."""
    return [module.CLAIM for module in _modules("claim")]


def _folder_of(kind: str) -> str:
    """Name the folder of a shipped domain: the one whose ``words.py`` lists it in ``KINDS``, or else its namesake."""
    claiming = (module for module in _modules("words") if kind in getattr(module, "KINDS", ()))
    return next((module.__package__.rpartition(".")[2] for module in claiming), kind)


@cache
def domain_module(kind: str, name: str) -> Any:
    """Import a module from a shipped domain's folder, or return None."""
    folder = _folder_of(kind)
    there = folder.isidentifier() and (_FOLDER / folder / f"{name}.py").is_file()
    return import_module(f"zeroc.domains.{folder}.{name}") if there else None


def _is_shipped(kind: str) -> bool:
    """Tell whether a domain has a folder in the package, without importing it."""
    folder = _folder_of(kind)
    return folder.isidentifier() and (_FOLDER / folder / "domain.py").is_file()


def _descendants(root: type[T]) -> Iterator[type[T]]:
    for child in root.__subclasses__():
        yield child
        yield from _descendants(child)


def _by_name(classes: Iterable[tuple[Any, type[T]]]) -> dict[str, type[T]]:
    """A shipped class keeps its name. Among others, the one defined last wins, as in a notebook that is run again."""
    named = [(name, each) for name, each in classes if isinstance(name, str)]
    return dict(sorted(named, key=lambda entry: entry[1].__module__.startswith("zeroc.")))


def domain_named(kind: str) -> "type[Domain]":
    """Return the class of a domain."""
    from zeroc.core.domain import Domain

    plugins.active()
    domain_module(kind, "domain")
    known = _by_name((vars(each).get("kind"), each) for each in _descendants(Domain))  # type: ignore[type-abstract]
    if kind not in known:
        raise UsageError(f'unknown domain "{kind}"; if it is your own, name the file that defines it with --plugin')
    return known[kind]


def serving(role: type[T], module: str, *subjects: object) -> type[T] | None:
    """Return the subclass of ``role`` that ``serves`` the nearest class of the first subject that has one.

    A shipped class is served from the ``module`` of that name beside it, which is imported only now.
    """
    classes = [each for subject in subjects for each in type(subject).__mro__]
    for each in classes:
        beside = f"{each.__module__.rpartition('.')[0]}.{module}"
        if beside.startswith("zeroc.") and find_spec(beside):
            import_module(beside)
    servers = {vars(each)["serves"]: each for each in (role, *_descendants(role)) if "serves" in vars(each)}
    return next((servers[each] for each in classes if each in servers), None)


def words_of_domain(kind: str) -> dict[str, Predicate]:
    """Return the words that a domain declares, by ``key``. A shipped one need not be imported for that."""
    if not _is_shipped(kind):
        return by_key(domain_named(kind).words)
    return by_key(own.WORDS) if (own := domain_module(kind, "words")) else shipped_words()


def computed_words(kind: str) -> tuple[Predicate, ...]:
    """Return the signatures of the words that a domain can compute."""
    return getattr(domain_module(kind, "words"), "COMPUTED", ()) if _is_shipped(kind) else ()


@cache
def _import_generators() -> None:
    for module in pkgutil.walk_packages(import_module("zeroc.data").__path__, "zeroc.data."):
        import_module(module.name)


def generators() -> "dict[str, type[Generator]]":
    """Return every generator's class, by the name that recipes give it."""
    from zeroc.core.examples import Generator

    plugins.active()
    _import_generators()
    own = (each for each in _descendants(Generator) if "generator" in each.__annotations__)  # type: ignore[type-abstract]
    return _by_name((each.model_fields["generator"].default, each) for each in own)
