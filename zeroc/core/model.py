"""A model: a domain, proposers and predicates."""

import copy
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Self

from zeroc.core.domain import Domain
from zeroc.core.errors import UsageError
from zeroc.core.field import Field
from zeroc.core.formulas import Computed
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Scorer, Vocabulary, by_key
from zeroc.core.proposer import Candidate, Proposer
from zeroc.core.ranking import Ranking
from zeroc.core.scene import Scene


def _scored(predicates: Iterable[Any]) -> tuple[Predicate, ...]:
    listed = tuple(predicates)
    for each in listed:
        if not isinstance(each, Predicate):
            name = getattr(each, "__name__", None) or f"{each!r:.40}"
            raise UsageError(f"{name} is not a predicate; make one of a function with @zeroc.predicate")
        if each.scorer is None and not each.proposes:
            raise UsageError(f'the predicate "{each.name}" has no scorer; make one of a function with @zeroc.predicate')
    return listed


class Model:
    """Turns images into scenes. Get one from ``zeroc.load_model``, or put one together from its pieces.

    ``slack`` is the share of an object that a whole instance may leave uncovered. The words of ``computed``
    come after the others, and replace none of them. ``ranking`` is by default the domain's. With ``nouns``,
    its proposers also find any other noun that a concept or a question names.
    """

    def __init__(
        self,
        name: str,
        domain: Domain,
        proposers: Iterable[Proposer],
        predicates: Iterable[Predicate] = (),
        *,
        slack: float = 0.0,
        computed: Computed | None = None,
        ranking: Ranking | None = None,
        nouns: bool = False,
    ) -> None:
        self.name = name
        self.domain = domain
        self.proposers = tuple(proposers)
        self.slack = slack
        primitives = [word for proposer in self.proposers for word in proposer.primitives]
        self.predicates = by_key([*primitives, *_scored(predicates)])
        self.computed, self.ranking = computed, ranking or domain.ranking
        for spelled, word in by_key(computed.words if computed else ()).items():
            self.predicates.setdefault(spelled, word)
        signatures = by_key(word.scored_by(None) for word in self.predicates.values())
        self.vocabulary = Vocabulary(name, signatures, nouns=nouns)
        #: The predicates that ``with_predicates`` gave it.
        self.added: dict[str, Predicate] = {}

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    @property
    def has_slopes(self) -> bool:
        """Whether it has energies whose gradients can pull a mask to a part."""
        return False

    def with_predicates(self, *predicates: Predicate) -> Self:
        """Return a model that also knows these words, in place of any of the same names. This one is unchanged."""
        model, added = copy.copy(self), by_key(_scored(predicates))
        model.vocabulary = self.vocabulary.with_predicates(predicates)
        model.predicates, model.added = self.predicates | added, self.added | added
        return model

    def scorer(self, name: str, arity: int) -> Scorer:
        """Return what scores an attribute or a relation."""
        word = self.predicates.get(key(name))
        if word is None or word.scorer is None or word.arity != arity:
            raise UsageError(f'{self.name} has no {("attribute", "relation")[arity - 1]} "{name}"')
        return word.scorer

    def on_demand(self, kinds: Iterable[str]) -> frozenset[str]:
        """Name those of some kinds that a scene has only when it is asked for them."""
        words = map(self.vocabulary.primitive, kinds)
        return frozenset(word.name for word in words if word and word.on_demand)

    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        """Return the parts of such kinds, and the field with any further cells of theirs."""
        if self.computed:
            return self.computed.find(field, kinds)
        return field, [each for proposer in self.proposers for each in proposer.named(field, sorted(kinds))]

    def scenes(self, fields: Sequence[Field], seed: int = 0, wanted: Collection[str] | None = None) -> list[Scene]:
        """Find the candidate parts of a batch of fields. Primitives that are not ``wanted`` may be left out."""
        found: list[list[Candidate]] = [[] for _ in fields]
        for proposer in self.proposers if any(len(field.cells) for field in fields) else ():
            if wanted is None or any(word.name in wanted for word in proposer.primitives):
                for candidates, more in zip(found, proposer.propose(fields, seed), strict=True):
                    candidates += more
        for candidates, field in zip(found, fields, strict=True):
            candidates += self.domain.pieces(field, candidates)
        return [Scene(self, field, candidates, seed) for field, candidates in zip(fields, found, strict=True)]
