"""The recipe of a run that began under format 1. It is read only to resume that run."""

from typing import Any

from pydantic import field_validator

from zeroc.core.domain import Domain
from zeroc.core.examples import Generator
from zeroc.core.predicate import Predicate, by_key
from zeroc.legacy.storage import first_architecture, first_domain, first_kind
from zeroc.training.recipe import Recipe


class FirstRecipe(Recipe):
    """Its generator may since have moved to another domain, so its framing says what the words are."""

    @classmethod
    def domain_of(cls, framing: dict[str, Any], data: Generator) -> Domain:
        return first_domain(framing, first_kind(framing, data.labelled()))

    @field_validator("architecture", mode="before")
    @classmethod
    def _heads(cls, stated: Any) -> Any:
        return first_architecture(stated)

    @property
    def labelled(self) -> dict[str, Predicate]:
        return super().labelled if isinstance(self.framing, self.data.domain) else by_key(self.framing.words)
