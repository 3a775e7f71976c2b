"""What only a stored model or recipe of format 1 says: rounded heads, and the domains that came with them."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import field_validator

from zeroc.core import registry
from zeroc.core.domain import Domain
from zeroc.core.predicate import Predicate, by_key
from zeroc.energy.manifest import Architecture
from zeroc.io.storage import StoredModel, read_framing
from zeroc.legacy.drawing import Drawing
from zeroc.legacy.render import Rendered
from zeroc.legacy.tiles import Tabletop, Tileworld

_DOMAINS: dict[str, type[Domain]] = {each.kind: each for each in (Drawing, Rendered, Tabletop, Tileworld)}
#: Format 1 spells all of these out, whichever of them a domain reads.
_FRAMING_KEYS = ("kind", "area", "extent", "corners", "side")


class RoundedArchitecture(Architecture):
    """The sizes of heads that round a mask before they read it."""

    smooth: Literal[False] = False  # type: ignore[assignment]


def first_architecture(stated: Any) -> Any:
    """Read an ``architecture`` that may be of either kind. Rounded heads are their own proposer."""
    if not isinstance(stated, dict) or stated.get("smooth"):
        return stated
    return RoundedArchitecture.model_validate(stated | {"proposer": False})


def first_kind(framing: Mapping[str, Any], words: Iterable[str]) -> str:
    """Name the domain that a ``framing`` stands for. Two domains shared the tag "scene", and their words tell which."""
    tag = str(framing.get("kind", "grid"))
    if tag == "scene":
        return "tileworld" if "smaller" in words else "tabletop"
    return "render" if tag == "picture" else tag


def first_domain(framing: Mapping[str, Any], kind: str) -> Domain:
    """Make a domain, with those of a framing's settings that it reads."""
    domain = _DOMAINS.get(kind) or registry.domain_named(kind)
    own = {name: value for name, value in framing.items() if name in domain.model_fields or name not in _FRAMING_KEYS}
    return read_framing(own, domain)


class FirstModel(StoredModel):
    """The contents of such a ``model.json``."""

    architecture: Architecture = RoundedArchitecture()

    _either = field_validator("architecture", mode="before")(first_architecture)

    @property
    def kind(self) -> str:
        return first_kind(self.framing, (word.name for word in self.vocabulary))

    def declared(self) -> dict[str, Predicate]:
        return by_key(_DOMAINS[self.kind].words) if self.kind in _DOMAINS else super().declared()

    def domain(self) -> Domain:
        return first_domain(self.framing, self.kind)
