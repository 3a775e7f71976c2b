"""Fitting a program to one model: its other names for words, its relative sizes, and its computed objects."""

from collections.abc import Collection
from itertools import count

from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary
from zeroc.questions.english.meanings import joined
from zeroc.questions.english.phrases import BIGGER, RELATIVE, compares_sizes, nicknames
from zeroc.questions.executor import ANYTHING, SAME
from zeroc.questions.nodes import Bound, Call, Logic, Node, OverWords, Quantifier, Variable, mapped, renamed, walk


def with_synonyms(program: Node, vocabulary: Vocabulary, files: Collection[str]) -> Node:
    """Put the model's own words for the other names that a question may use: ``big(x)``, ``right_of(a, b)``."""
    others: dict[tuple[str, int], tuple[list[list[str]], bool]] = {}
    for name, word in vocabulary.predicates.items():
        for said, swapped in (*((each, False) for each in word.wordings), *((each, True) for each in word.swapped)):
            others.setdefault((key(said).replace(" ", "_"), word.arity), ([[name]], swapped))
    for said, groups in nicknames(vocabulary).items():
        others.setdefault((said.replace(" ", "_"), 1), ([[key(word.name) for word in own] for own in groups], False))

    def change(node: Node) -> Node:
        if type(node) is not Call or node.name in vocabulary.predicates or node.name in files:
            return node
        groups, swapped = others.get((node.name, len(node.arguments)), ([[node.name]], False))
        arguments = node.arguments[:: -1 if swapped else 1]
        return joined([joined([Call(name, arguments) for name in own], "or") for own in groups])

    program = mapped(program, change)
    return (
        _relative(program, set(RELATIVE) - {*vocabulary.predicates, *files}) if compares_sizes(vocabulary) else program
    )


def _relative(program: Node, sizes: set[str]) -> Node:
    """``small(x) and red(x)`` says that x is smaller than some other red thing."""
    taken = {node.variable for node in walk(program) if isinstance(node, Quantifier | OverWords)}
    names = (name for n in count() if (name := f"other{n or ''}") not in taken)

    def terms(node: Node) -> list[Node]:
        return (
            [t for each in node.arguments for t in terms(each)]
            if isinstance(node, Logic) and node.name == "and"
            else [node]
        )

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
        said = [each.name for each in terms(node.body) if type(each) is Call and each.arguments == own]
        kinds = [name for name in said if name not in sizes]
        return Quantifier(node.name, node.variable, mapped(node.body, lambda each: compared(each, kinds, own)))

    return mapped(mapped(program, bound), lambda node: compared(node, []))


def loosened(program: Node, vocabulary: Vocabulary) -> Node:
    """A "vertical thing" is no computed object, since the word is for lines. It is any part, as on other models."""
    if not getattr(vocabulary.predicates.get("object"), "on_demand", False):
        return program
    calls = (node for node in walk(program) if isinstance(node, Call) and node.name in vocabulary.predicates)
    typed = (call for call in calls if not vocabulary.predicates[call.name].applies_to("object"))
    others = {
        Variable(each.variable) if isinstance(each, Quantifier) else each for call in typed for each in call.arguments
    }
    return _identified(
        renamed(program, lambda call: "thing" if call.name == "object" and call.arguments[0] in others else call.name),
        vocabulary,
    )


def _identified(program: Node, vocabulary: Vocabulary) -> Node:
    """A computed object is of another kind, such as a concept, if something of that kind has just its cells."""
    objects = {node.arguments[0] for node in walk(program) if isinstance(node, Call) and node.name == "object"}

    described = {node.variable for node in walk(program) if isinstance(node, OverWords) and node.category}

    def change(call: Node) -> Node:
        if not isinstance(call, Call) or (isinstance(call, Bound) and call.name in described):
            return call
        word, subject = vocabulary.predicates.get(call.name), call.arguments[0]
        variable = Variable(subject.variable) if isinstance(subject, Quantifier) else subject
        kind = len(call.arguments) == 1 and call.name not in ANYTHING and (not word or word.proposes)
        if not kind or variable not in objects:
            return call
        twin = Variable(f"{variable}_")
        return Quantifier(
            "exists", twin.name, Logic("and", (type(call)(call.name, (twin,)), Call(SAME, (twin, subject))))
        )

    return mapped(program, change)
