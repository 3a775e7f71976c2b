"""The rule that no word is passed over: a reading stands only if leaving out any token would change what it says."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from zeroc.questions.english.phrases import Said
from zeroc.questions.nodes import Call, Node, walk

#: The tokens that only hold a sentence together: verbs of being, "that", "and" between clauses, "of", and marks.
_GLUE = {"BE", "DO", "THERE", "THAT", "ALSO", "AS", "AMONG", "CLAIM", "BREAK", "MADEOF", "SHARE", "NUMBEROF"}
#: Articles, and the nouns that fit anything.
_EMPTY = {("DET", "a"), ("DET", "the"), ("DET", "either"), ("DET", "both")}
_EMPTY |= {("NOUN", "thing"), ("NOUN", "object"), ("NOUN", "one"), ("NOUN", "it"), ("ADJECTIVE", "thing")}
#: For each kind of token, another name: the plainest determiner, or one that no word or number of a question has.
_STAND_INS = dict.fromkeys(("NOUN", "ADJECTIVE", "NUMBER", "ORDINAL", "RANKED"), "99999999") | {"DET": "a"}


class Premise(NamedTuple):
    """What a question takes for granted: that a count is above 0, or that it is some number."""

    counting: Node
    number: int | None = None


class Content(NamedTuple):
    """All that a reading says."""

    program: Node
    premises: tuple[Premise, ...] = ()
    #: What words say that follows from the rest: "other" beside a relation, which never holds of a thing and itself.
    entailed: tuple[str, ...] = ()
    #: Whether it asks for any one object that fits, as "point to a cube" does.
    any_will_do: bool = False


def passed_over(tokens: Sequence[Said], content: Content, read: Callable[[list[Said]], Content | None]) -> Said | None:
    """Return the first token without which ``read`` gives the same content, if there is one."""
    spoken = Counter(token.meaning.name for token in tokens)
    called = Counter(node.name for node in walk(content.program) if isinstance(node, Call))
    for number, token in enumerate(tokens):
        kind, name, _ = token.meaning
        if kind in _GLUE or (kind, name) in _EMPTY:
            continue
        if kind in ("ADJECTIVE", "NOUN", "RELATION") and spoken[name] == called[name]:
            continue  # Each is plainly in the program, which saves reading the question again.
        # A sentence may need a word just to parse, so another is also tried in its place.
        changes: list[list[Said]] = [[]]
        if kind in _STAND_INS:
            changes.append([replace(token, meaning=token.meaning._replace(name=_STAND_INS[kind]))])
        if any(read([*tokens[:number], *put, *tokens[number + 1 :]]) == content for put in changes):
            return token
    return None
