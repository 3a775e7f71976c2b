"""Resolving a concept's names for one model."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path

from zeroc.concepts.concept import Concept
from zeroc.concepts.formats import ConceptFile, holds_concept, is_file_name
from zeroc.concepts.library import ConceptLike, Library
from zeroc.concepts.plan import MAX_LEVELS, MAX_PARTS, Choice, Plan, Slot
from zeroc.concepts.wiring import check_applies, wired
from zeroc.core import registry
from zeroc.core.errors import ConceptError, hint
from zeroc.core.files import LIBRARY
from zeroc.core.names import key
from zeroc.core.predicate import NEVER_LEARNED, Predicate, Vocabulary, Word

#: The files that are being defined, outermost first.
Trail = tuple[Path, ...]
#: Words that are joined by "or".
Options = tuple[Word, ...]


def _planned(concept: Concept, slots: tuple[Slot, ...], vocabulary: Vocabulary) -> Plan:
    plan = wired(concept, {slot.name: slot for slot in slots}, vocabulary)
    if plan.levels > MAX_LEVELS:
        raise concept.error(None, f"over the limit of {MAX_LEVELS} levels of nesting")
    return plan.with_roles()


@lru_cache(maxsize=256)
def _plan_of_file(file: ConceptFile, slots: tuple[Slot, ...], vocabulary: Vocabulary) -> Plan:
    return _planned(file.concept, slots, vocabulary)


class Resolver:
    """Looks names up: among the user's files and words, then the model's words, then the library's files.

    A name is sought only among what can stand in its place. A kind is a file or a primitive, and an
    attribute or a relation is a word of the vocabulary, where the user's have replaced the model's.
    """

    def __init__(self, vocabulary: Vocabulary, library: Library) -> None:
        self.vocabulary, self.library = vocabulary, library
        self._listings: dict[Path | None, tuple[dict[str, Path], dict[str, Path]]] = {}
        self._plans: dict[Path, Plan] = {}
        # The concept is kept with its plan, so that its id stays its own.
        self._nested: dict[int, tuple[Concept, Plan]] = {}

    def kind(self, name: str, beside: Path | None = None, trail: Trail = ()) -> Predicate | Path | None:
        """Return the primitive or the file that a name means as a kind, to a concept in the folder ``beside``.

        A file never hides a primitive from its own definition, nor from a file of the library.
        """
        if is_file_name(name):
            return (beside or Path()) / name
        own, files = self._listing(beside)
        primitive = self.vocabulary.primitive(name)
        if primitive is None:
            return files.get(key(name))
        path = own.get(key(name))
        if path is None or path.resolve() in trail:
            return primitive
        hides = self.can_use(path, trail) if key(name) in self.vocabulary.predicates else holds_concept(path)
        return path if hides else primitive

    def can_use(self, path: Path, trail: Trail = ()) -> bool:
        """Tell whether a file is a concept that needs no other model's word.

        Any other fault in a user's file shows when it is used. A shipped file has none, but for a word that is lacking.
        """
        if not holds_concept(path):
            return False
        try:
            self._of_file(path, trail)
        except ConceptError as error:
            return path.parent != LIBRARY and NEVER_LEARNED not in str(error)
        return True

    def files(self) -> dict[str, Path]:
        """Map each name that means a file, as a kind, to that file."""
        return {name: path for name, path in self._listing(None)[1].items() if self.kind(name) == path}

    def _listing(self, beside: Path | None) -> tuple[dict[str, Path], dict[str, Path]]:
        """Return the files that come before the model's words, and all the files."""
        if beside not in self._listings:
            own = {} if beside == LIBRARY else self.library.own(beside)
            self._listings[beside] = own, self.library.files(beside)
        return self._listings[beside]

    def plan(self, concept: ConceptLike) -> Plan:
        """Resolve a concept, or raise the error that says why this model cannot use it."""
        if isinstance(concept, str):
            kind = self.kind(concept)
            if isinstance(kind, Predicate):
                if slip := self.vocabulary.misspelling(kind.name):
                    raise ConceptError(slip)
                return Plan(kind.name, (Slot(kind.name.lower(), kind),))
            if kind is None:
                self._refuse_word(concept)
            else:
                concept = kind
        if isinstance(concept, Path):
            return self._read(concept, (concept.resolve(),))
        loaded = self.library.load(concept)
        trail = (loaded.path.resolve() if loaded.path else Path(loaded.name),)
        return _planned(loaded, self._slots(loaded, trail), self.vocabulary)

    def _refuse_word(self, name: str) -> None:
        """Raise an error for a name that is another model's word, or that is close to a primitive of this one."""
        if refusal := self.vocabulary.ignorance(name):
            raise ConceptError(refusal)
        primitives = [word.name for word in self.vocabulary.predicates.values() if word.proposes]
        if close := hint(name, primitives):
            raise ConceptError(f'unknown concept "{name}"{close}')

    def _read(self, path: Path, trail: Trail) -> Plan:
        """Names are looked up at every call, to see any change. If they mean the same, so does the file's last plan."""
        file = ConceptFile.at(path)
        return _plan_of_file(file, self._slots(file.concept, trail), self.vocabulary)

    def _slots(self, concept: Concept, trail: Trail) -> tuple[Slot, ...]:
        if len(concept.parts) > MAX_PARTS:
            raise concept.error(list(concept.parts)[MAX_PARTS], f"over the limit of {MAX_PARTS} primitive parts")
        slots: dict[str, Slot] = {}
        alike: dict[tuple[Word, ...], Slot] = {}
        for part, words in concept.parts.items():
            if words not in alike:
                alike[words] = self._slot(concept, part, trail)
            slots[part] = alike[words]._replace(name=part)
            if sum(slot.size for slot in slots.values()) > MAX_PARTS:
                raise concept.error(part, f"over the limit of {MAX_PARTS} primitive parts once expanded")
        return tuple(slots.values())

    def _slot(self, concept: Concept, part: str, trail: Trail) -> Slot:
        groups = [self._options(concept, word) for word in concept.parts[part]]
        for name, _ in chain(*groups):
            self._check_known(concept, part, name, trail)
        kind = groups.pop(self._place_of_kind(concept, part, groups, trail))
        kinds = tuple(dict.fromkeys(self._kind(concept, part, word, trail) for word in kind))
        known = self.vocabulary.predicates
        attributes = [Word.any_of(Word(known[key(name)].name, negated) for name, negated in own) for own in groups]
        slot = Slot(part, Choice(kinds) if len(kinds) > 1 else kinds[0], tuple(dict.fromkeys(attributes)))
        for name, _ in chain(*groups):
            check_applies(concept, part, known[key(name)], part, slot.kinds)
        return slot

    def _options(self, concept: Concept, word: Word) -> Options:
        is_file = key(word.name) in self._listing(concept.folder)[1]
        return (word,) if is_file else concept.options(word)

    def _meaning(self, concept: Concept, name: str, trail: Trail) -> Concept | Predicate | Path | None:
        return concept.nested.get(name) or self.kind(name, concept.folder, trail)

    def _check_known(self, concept: Concept, part: str, name: str, trail: Trail) -> None:
        """Refuse a name that is neither a kind nor an attribute."""
        meaning = self._meaning(concept, name, trail)
        word = self.vocabulary.predicates.get(key(name))
        if word and word.arity == 2 and not isinstance(meaning, Concept | Path):
            raise concept.error(part, f'"{word.name}" is a relation; list it under "relations"')
        if isinstance(meaning, Predicate) and (slip := self.vocabulary.misspelling(meaning.name)):
            raise concept.error(part, slip)
        if meaning is None and word is None:
            words = [each.name for each in self.vocabulary.predicates.values() if each.arity == 1]
            files = [path.stem for path in self._listing(concept.folder)[1].values()]
            unknown = f'unknown concept or predicate "{name}"{hint(name, words + files)}'
            raise concept.error(part, self.vocabulary.ignorance(name) or unknown)

    def _place_of_kind(self, concept: Concept, part: str, groups: list[Options], trail: Trail) -> int:
        """Find which of a part's words is its kind: the one that can be no attribute, or the first that can be both."""

        def is_attribute(word: Word) -> bool:
            return word.name not in concept.nested and bool(self.vocabulary.attribute(word.name))

        places = [place for place, options in enumerate(groups) if not all(map(is_attribute, options))]
        if not places:
            for place, options in enumerate(groups):
                if all(not negated and self._meaning(concept, name, trail) for name, negated in options):
                    return place
        if len(places) > 1 and self.vocabulary.nouns:
            said = " and ".join(f'"{key(groups[place][0].name)}"' for place in places)
            attributes = ", ".join(filter(self.vocabulary.attribute, self.vocabulary.predicates))
            raise concept.error(part, f'part "{part}" has several nouns, {said}; its attributes may be {attributes}')
        if len(places) != 1:
            self._check_learned(concept, part, chain(*groups))
            needs = f'part "{part}" needs exactly one primitive or concept, such as Line'
            raise concept.error(part, f"{needs}; it has {len(places)}")
        return places[0]

    def _check_learned(self, concept: Concept, part: str, words: Iterable[Word]) -> None:
        """Refuse another model's attribute, which would pass for a second kind where a file has its name."""
        for name, _ in words:
            like = registry.shipped_words().get(key(name))
            if like and not like.proposes and (refusal := self.vocabulary.ignorance(name)):
                raise concept.error(part, refusal)

    def _kind(self, concept: Concept, part: str, word: Word, trail: Trail) -> Predicate | Plan:
        meaning = self._meaning(concept, word.name, trail)
        if meaning is None:
            raise concept.error(part, f'"or" joins kinds or attributes, but "{word.name}" is no kind and the rest is')
        if word.negated:
            raise concept.error(part, f'"{word}": only attributes and relations can be negated')
        if isinstance(meaning, Predicate):
            return meaning
        if isinstance(meaning, Path):
            self._check_file(concept, part, word.name, meaning, trail)
        if len(trail) >= MAX_LEVELS:
            raise concept.error(part, f"over the limit of {MAX_LEVELS} levels of nesting")
        return self._of_file(meaning, trail) if isinstance(meaning, Path) else self._of_object(meaning, trail)

    def _check_file(self, concept: Concept, part: str, name: str, path: Path, trail: Trail) -> None:
        if not path.is_file():
            raise concept.error(part, f'no such file "{name}"')
        if path.resolve() in trail:
            steps = " -> ".join(step.stem for step in (*trail, path.resolve()))
            raise concept.error(part, f"circular definition: {steps}")

    def _of_file(self, path: Path, trail: Trail) -> Plan:
        identity = path.resolve()
        if identity not in self._plans:
            self._plans[identity] = self._read(path, (*trail, identity))
        return self._plans[identity]

    def _of_object(self, inner: Concept, trail: Trail) -> Plan:
        if id(inner) not in self._nested:
            slots = self._slots(inner, (*trail, Path(inner.name)))
            self._nested[id(inner)] = inner, _planned(inner, slots, self.vocabulary)
        return self._nested[id(inner)][1]
