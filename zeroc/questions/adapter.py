"""Fitting a program to one model: its other names for words, its relative sizes, and its computed objects."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import count

from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary
from zeroc.questions.english.meanings import joined
from zeroc.questions.english.phrases import (
    BIGGER,
    RELATIVE,
    compares_sizes,
    is_noun,
    nicknames,
    relation_wordings,
    wordings,
)
from zeroc.questions.executor import ANYTHING, SAME
from zeroc.questions.nodes import (
    Bound,
    Call,
    Logic,
    Node,
    OverWords,
    Quantifier,
    Variable,
    mapped,
    renamed,
    walk,
    with_children,
)

#: What another name stands for: words that all hold, each with its alternatives; and whether it swaps its arguments.
_Synonym = tuple[list[list[str]], bool]


def _synonyms(vocabulary: Vocabulary) -> dict[tuple[str, int], _Synonym]:
    found: dict[tuple[str, int], _Synonym] = {}
    relations = relation_wordings(vocabulary)
    for name, word in vocabulary.predicates.items():
        for said, swapped in relations.get(name, dict.fromkeys(wordings(word), False)).items():
            found.setdefault((key(said).replace(" ", "_"), word.arity), ([[name]], swapped))
    for name, word in vocabulary.converses.items():
        found[name, 2] = [[key(str(word.converse))]], True
    for said, groups in nicknames(vocabulary).items():
        names = [[key(word.name) for word in own] for own in groups]
        found.setdefault((said.replace(" ", "_"), 1), (names, False))
    return found


def with_synonyms(program: Node, vocabulary: Vocabulary, files: Collection[str]) -> Node:
    """Put the model's own words for the other names that a question may use: ``big(x)``, ``right_of(a, b)``.

    The names of the user's ``files`` come before them.
    """
    synonyms = _synonyms(vocabulary)

    def change(node: Node) -> Node:
        if type(node) is not Call or node.name in vocabulary.predicates:
            return node
        synonym = synonyms.get((node.name, len(node.arguments)))
        if synonym is None or (node.name in files and len(node.arguments) == 1):
            return node
        groups, swapped = synonym
        arguments = node.arguments[::-1] if swapped else node.arguments
        return joined([joined([Call(name, arguments) for name in own], "or") for own in groups])

    program = mapped(program, change)
    if not compares_sizes(vocabulary):
        return program
    return _relative(program, set(RELATIVE) - {*vocabulary.predicates, *files})


@dataclass(frozen=True)
class FileCalls:
    """Says which calls mean a file, where a word has the same name. ``files`` maps names to what those calls become.

    As in a concept file, an attribute's name means the file only where its subject has no other kind.
    So ``square(x)`` alone is the file, and in ``object(x) and square(x)`` it is the attribute.
    """

    vocabulary: Vocabulary
    files: Mapping[str, str]

    def marked(self, node: Node, typed: frozenset[Node] = frozenset()) -> Node:
        """Rename the calls of files. The variables that are ``typed`` have a kind already."""
        if isinstance(node, Quantifier):
            typed -= {Variable(node.variable)}
        typed |= self._typed_by(node)
        if isinstance(node, Logic) and node.name == "and":
            terms = []
            for term in node.arguments:
                terms.append(self.marked(term, typed))
                typed |= self._typed_by(terms[-1])
            return Logic("and", tuple(terms))
        if isinstance(node, Logic) and node.name == "or":
            # In "not A or B", B matters only where A holds.
            premises = [each.arguments[0] for each in node.arguments if isinstance(each, Logic) and each.name == "not"]
            typed = typed.union(*map(self._typed_by, premises))
        node = with_children(node, lambda child: self.marked(child, typed))
        if type(node) is Call and self._is_file(node, typed):
            return Call(self.files[node.name], node.arguments)
        if isinstance(node, OverWords):
            words = (name if self.vocabulary.attribute(name) else self.files.get(name, name) for name in node.known)
            return replace(node, known=tuple(words))
        return node

    def _is_file(self, call: Call, typed: frozenset[Node]) -> bool:
        if len(call.arguments) != 1 or call.name not in self.files:
            return False
        if not self.vocabulary.attribute(call.name):
            return True
        (subject,) = call.arguments
        if isinstance(subject, Quantifier):
            typed = self._typed_by(subject.body)
            subject = Variable(subject.variable)
        return subject not in typed and call.name not in self.vocabulary.added

    def _typed_by(self, node: Node) -> frozenset[Node]:
        """Return the variables to which a formula surely gives a kind: in any conjunct, or in every alternative."""
        if isinstance(node, Logic) and node.name == "and":
            return frozenset().union(*map(self._typed_by, node.arguments))
        if isinstance(node, Logic) and node.name == "or":
            return frozenset.intersection(*map(self._typed_by, node.arguments))
        if type(node) is Call and len(node.arguments) == 1 and self._is_kind(node.name):
            return frozenset(node.arguments)
        return frozenset()

    def _is_kind(self, name: str) -> bool:
        if name in self.files.values():
            return True
        if self.vocabulary.attribute(name):
            return name not in self.files and is_noun(self.vocabulary.predicates[name])
        return name != "thing" and bool(self.vocabulary.primitive(name))


def _conjuncts(node: Node) -> list[Node]:
    if isinstance(node, Logic) and node.name == "and":
        return [term for each in node.arguments for term in _conjuncts(each)]
    return [node]


def _relative(program: Node, sizes: set[str]) -> Node:
    """``small(x) and red(x)`` says that x is smaller than some other red thing."""
    taken = {node.variable for node in walk(program) if isinstance(node, Quantifier | OverWords)}
    names = (name for n in count() if (name := f"other{n or ''}") not in taken)

    def compared(node: Node, kinds: list[str], subject: tuple[Node, ...] | None = None) -> Node:
        if type(node) is not Call or node.name not in sizes or len(node.arguments) != 1:
            return node
        if subject and node.arguments != subject:
            return node
        other = Variable(next(names))
        pair = (other, *node.arguments) if RELATIVE[node.name] == BIGGER else (*node.arguments, other)
        rival = [Call(kind, (other,)) for kind in kinds]
        return Quantifier("exists", other.name, joined([*rival, Call("smaller", pair)]))

    def bound(node: Node) -> Node:
        if not isinstance(node, Quantifier):
            return node
        own = (Variable(node.variable),)
        said = [each.name for each in _conjuncts(node.body) if type(each) is Call and each.arguments == own]
        kinds = [name for name in said if name not in sizes]
        return Quantifier(node.name, node.variable, mapped(node.body, lambda each: compared(each, kinds, own)))

    return mapped(mapped(program, bound), lambda node: compared(node, []))


def loosened(program: Node, vocabulary: Vocabulary) -> Node:
    """A "vertical thing" is no computed object, since the word is for lines. It is any part, as on other models."""
    objects = vocabulary.predicates.get("object")
    if not objects or not objects.on_demand:
        return program
    others: set[Node] = set()
    for call in (node for node in walk(program) if isinstance(node, Call)):
        word = vocabulary.predicates.get(call.name)
        if word and not word.applies_to("object"):
            others.update(map(_variable, call.arguments))

    def name(call: Call) -> str:
        return "thing" if call.name == "object" and call.arguments[0] in others else call.name

    return _identified(renamed(program, name), vocabulary)


def _variable(argument: Node) -> Node:
    """Return the variable that an argument is, or that its iota binds."""
    return Variable(argument.variable) if isinstance(argument, Quantifier) else argument


def _identified(program: Node, vocabulary: Vocabulary) -> Node:
    """A computed object is of another kind, such as a concept, if something of that kind has just its cells."""
    objects = {node.arguments[0] for node in walk(program) if isinstance(node, Call) and node.name == "object"}
    described = {node.variable for node in walk(program) if isinstance(node, OverWords) and node.category}

    def change(call: Node) -> Node:
        if not isinstance(call, Call) or (isinstance(call, Bound) and call.name in described):
            return call
        word, subject = vocabulary.predicates.get(call.name), call.arguments[0]
        is_kind = len(call.arguments) == 1 and call.name not in ANYTHING and (not word or word.proposes)
        if not is_kind or _variable(subject) not in objects:
            return call
        twin = Variable(f"{_variable(subject)}_")
        of_kind = type(call)(call.name, (twin,))
        return Quantifier("exists", twin.name, Logic("and", (of_kind, Call(SAME, (twin, subject)))))

    return mapped(program, change)
