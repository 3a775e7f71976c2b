"""``model.json``. Its tags are turned into objects here. This alone opens ``legacy``, on meeting format 1."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, SerializeAsAny, model_validator

from zeroc.core import registry
from zeroc.core.names import key
from zeroc.core.predicate import Predicate
from zeroc.core.ranking import Ranking
from zeroc.core.settings import Settings
from zeroc.energy.manifest import Architecture, Calibration, Composing, Lexicon, Manifest, Sampling

if TYPE_CHECKING:
    from zeroc.core.domain import Domain

#: The formats that are read. The last is written.
FORMATS = (1, 2)
#: The ``framing.kind`` of the domains that came with format 1, and that no new model has.
_FIRST_KINDS = ("drawing", "picture", "render", "scene", "tabletop", "tileworld")
#: The ``head`` of each of a manifest's groups of words.
_HEADS = {"trained_words": "base", "read_words": "words", "taught_words": "taught"}
#: What a manifest and its file both hold under one name.
_SHARED = ("name", "architecture", "sampling", "composing", "lexicon", "calibration", "slack", "computed")


def needs_format_1(stored: Mapping[str, Any]) -> bool:
    """Tell whether a stored model or recipe has format 1's heads, or one of its domains."""
    architecture, framing = stored.get("architecture", {}), stored.get("framing", {})
    if not (isinstance(architecture, dict) and isinstance(framing, dict)):
        return False
    return not architecture.get("smooth") or framing.get("kind") in _FIRST_KINDS


def format_1(module: str) -> Any:
    """Return a module of ``legacy``. It builds on the pipeline, which finds it by name, as it finds a domain."""
    return import_module(f"zeroc.legacy.{module}")


class _StoredWord(Settings):
    name: str
    arity: Literal[1, 2] = 1
    symmetric: bool = False
    proposes: bool = False
    on: str | tuple[str, ...] | None = None
    joint: bool = False
    head: Literal["base", "words", "taught"] = "base"


class StoredModel(Settings):
    """The contents of ``model.json``."""

    format: int
    name: str
    vocabulary: tuple[_StoredWord, ...]
    framing: dict[str, Any] = {}
    architecture: SerializeAsAny[Architecture] = Field(default_factory=Architecture)
    sampling: Sampling = Field(default_factory=Sampling)
    composing: Composing = Field(default_factory=Composing)
    lexicon: Lexicon | None = None
    calibration: dict[str, Calibration] = {}
    slack: float = Field(default=0.0, ge=0, lt=1)
    computed: bool = False
    #: Without it, a model has its domain's.
    ranking: Ranking | None = None

    @model_validator(mode="after")
    def _finds_parts(self) -> "StoredModel":
        if not any(word.proposes and word.head == "base" for word in self.vocabulary):
            raise ValueError("the vocabulary has no primitive that proposes parts")
        if any(word.head == "words" for word in self.vocabulary) != bool(self.lexicon):
            raise ValueError("words that are scored from vectors need a lexicon, and a lexicon needs such words")
        return self

    @property
    def kind(self) -> str:
        """The name of its domain."""
        return str(self.framing.get("kind", "grid"))

    def declared(self) -> dict[str, Predicate]:
        """Return the words that its domain declares, by ``key``."""
        return registry.words_of_domain(self.kind)

    def predicates(self) -> list[tuple[str, Predicate]]:
        """Return each word's head and signature. What the file does not store is as the domain declares it."""
        declared = self.declared()
        found: list[tuple[str, Predicate]] = []
        for word in self.vocabulary:
            signature = word.model_dump(exclude={"head"})
            signature["on"] = (word.on,) if isinstance(word.on, str) else word.on or ()
            own = None if word.head == "taught" else declared.get(key(word.name))
            found.append((word.head, replace(own, **signature) if own else registry.new_word(**signature)))
        return found

    def domain(self) -> "Domain":
        """Return its domain, with its settings."""
        return read_framing(self.framing, registry.domain_named(self.kind))

    def manifest(self) -> Manifest:
        """Turn it into objects."""
        words = self.predicates()
        groups: dict[str, Any] = {
            group: tuple(word for head, word in words if head == tag) for group, tag in _HEADS.items()
        }
        shared = {name: getattr(self, name) for name in _SHARED}
        domain = self.domain()
        return Manifest(domain=domain, ranking=self.ranking or domain.ranking, **groups, **shared)


def reader_of(document: Any) -> type[StoredModel]:
    """Return the class that reads the contents of a ``model.json``."""
    return format_1("storage").FirstModel if isinstance(document, dict) and needs_format_1(document) else StoredModel


def model_text(manifest: Manifest) -> str:
    """Spell a manifest out as a ``model.json``."""
    words = []
    for group, head in _HEADS.items():
        for word in getattr(manifest, group):
            signature = {name: getattr(word, name) for name in ("name", "arity", "symmetric", "proposes", "joint")}
            words.append(_StoredWord(**signature, on=word.on or None, head=head))  # type: ignore[arg-type]
    shared = {name: getattr(manifest, name) for name in _SHARED}
    framing = framing_of(manifest.domain)
    stored = StoredModel(
        format=FORMATS[-1], vocabulary=tuple(words), framing=framing, ranking=manifest.ranking, **shared
    )
    return stored.model_dump_json(indent=1) + "\n"


def read_framing(framing: Mapping[str, Any], kind: "type[Domain]") -> "Domain":
    """Make a domain of a given class from a ``framing``."""
    if framing.get("kind", kind.kind) != kind.kind:
        raise ValueError(f"this data needs framing: {{kind: {kind.kind}}}")
    return kind(**{name: value for name, value in framing.items() if name != "kind"})


def framing_of(domain: "Domain") -> dict[str, Any]:
    """Return the ``framing`` that stands for a domain."""
    return {"kind": domain.kind, **domain.model_dump(mode="json")}
