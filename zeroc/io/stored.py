"""Format 1 of ``model.json`` and of recipes. Its tags are turned into objects here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, model_validator

from zeroc.core import registry
from zeroc.core.names import key
from zeroc.core.predicate import Predicate
from zeroc.core.ranking import Ranking
from zeroc.core.settings import Settings
from zeroc.energy.manifest import Architecture, Calibration, Composing, Lexicon, Manifest, Sampling

if TYPE_CHECKING:
    from zeroc.core.domain import Domain

#: Format 2 adds smooth energies and computed words. A model is written in the lowest format that holds it.
FORMATS = (1, 2)
_SINCE_2: Any = {
    "composing": True,
    "computed": True,
    "ranking": True,
    "architecture": {"smooth", "seed_map", "proposer", "lanes"},
    "sampling": {"passes"},
}
#: The ``framing.kind`` of the domains that are not stored under their own name.
_TAGS = {"render": "picture", "tabletop": "scene", "tileworld": "scene"}
#: Format 1 spells all of these out, whichever of them a domain reads.
_FRAMING_KEYS = ("kind", "area", "extent", "corners", "side")
#: The ``head`` of each of a manifest's groups of words.
_HEADS = {"trained_words": "base", "read_words": "words", "taught_words": "taught"}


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
    architecture: Architecture = Field(default_factory=Architecture)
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
        tag = str(self.framing.get("kind", "grid"))
        if tag == "scene":
            return "tileworld" if any(word.name == "smaller" for word in self.vocabulary) else "tabletop"
        return "render" if tag == "picture" else tag

    def predicates(self) -> list[tuple[str, Predicate]]:
        """Return each word's head and signature. What the file does not store is as the domain declares it."""
        declared = registry.words_of_domain(self.kind)
        found: list[tuple[str, Predicate]] = []
        for word in self.vocabulary:
            signature: dict[str, Any] = word.model_dump(exclude={"head"}) | {
                "on": (word.on,) if isinstance(word.on, str) else word.on or ()
            }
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
        same = {
            name: getattr(self, name)
            for name in ("architecture", "sampling", "composing", "lexicon", "calibration", "slack", "computed")
        }
        domain = self.domain()
        return Manifest(self.name, domain, ranking=self.ranking or domain.ranking, **groups, **same)

    def text(self) -> str:
        """Return what the file holds."""
        return self.model_dump_json(indent=1, exclude=_SINCE_2 if self.format == 1 else None) + "\n"

    @classmethod
    def of(cls, manifest: Manifest) -> "StoredModel":
        """Spell a manifest out."""
        words = [
            {name: getattr(word, name) for name in ("name", "arity", "symmetric", "proposes", "joint")}
            | {"on": word.on[0] if len(word.on) == 1 else word.on or None, "head": head}
            for group, head in _HEADS.items()
            for word in getattr(manifest, group)
        ]
        same = {name: getattr(manifest, name) for name in cls.model_fields.keys() & vars(manifest).keys()}
        return cls.model_validate(
            same
            | {
                "format": 1 + (manifest.architecture.smooth or manifest.computed),
                "vocabulary": words,
                "framing": framing_of(manifest.domain),
            }
        )


def read_framing(framing: Mapping[str, Any], kind: "type[Domain]") -> "Domain":
    """Make a domain of a given class from a ``framing``."""
    tag = _TAGS.get(kind.kind, kind.kind)
    if framing.get("kind", tag) not in (tag, kind.kind):
        raise ValueError(f"this data needs framing: {{kind: {tag}}}")
    return kind(
        **{name: value for name, value in framing.items() if name in kind.model_fields or name not in _FRAMING_KEYS}
    )


def framing_of(domain: "Domain") -> dict[str, Any]:
    """Return the ``framing`` that stands for a domain."""
    return {"kind": _TAGS.get(domain.kind, domain.kind), **domain.model_dump(mode="json")}
