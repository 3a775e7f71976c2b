"""The paper's front end: a language model writes the program, helped by a dependency parse if asked."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from zeroc.core.errors import ConceptError, ProgramError, UsageError
from zeroc.core.files import write_text
from zeroc.questions.asker import Asker
from zeroc.questions.chat import Chat, Reply
from zeroc.questions.nodes import Node

_RULES = """Translate a question about an image into one expression of this language.

exists(Object, lambda x: B), forall(Object, lambda x: B): true or false
count(Object, lambda x: B): a number, as are numerals, plus(a, b), minus(a, b), times(a, b) and divide(a, b)
equal(a, b), greater_than(a, b), less_than(a, b): compare numbers
across(x), down(x), box_area(x), box_distance(x, y): where objects are, and how large they look, in percent
length(x), width(x), height(x), area(x), distance(x, y) in cells or pixels, and angle(x, y) in degrees: numbers
corners(x): the number of corners of a region or an outline
iota(Object, lambda x: B): "the x that is B", only as an argument of a predicate or of describe
point(Object, lambda x: B): the object that is asked for
describe(Color, iota(...)), and likewise Shape, Material and Size: a word
which(Color, lambda c: N), which(red or blue, lambda c: B): the word that scores highest, where c(x) is its predicate
count(Color, lambda c: B): the number of words for which B holds
B is built from predicates with and, or and not. r(a, b) reads "a is r of b".
Use no ==. Give every lambda its own variable.

Predicates of one object: {unary}
Predicates of two objects: {binary}

First restate the question simply. Then give the expression between <program> and </program>."""
_EXAMPLES = (
    (
        "How many tiny shiny balls are there?",
        "Count the small metal spheres.",
        "count(Object, lambda x: small(x) and metal(x) and sphere(x))",
    ),
    (
        "The block behind the gray cylinder has what color?",
        "Give the color of the cube that is behind the gray cylinder.",
        "describe(Color, iota(Object, lambda x: cube(x) and "
        "behind(x, iota(Object, lambda y: gray(y) and cylinder(y)))))",
    ),
    (
        "Do vertical lines outnumber the Rects?",
        "Is the number of vertical lines greater than the number of rects?",
        "greater_than(count(Object, lambda x: line(x) and vertical(x)), count(Object, lambda y: rect(y)))",
    ),
)
#: The tries at a question; and the tokens of a reply, which grow if it is cut off.
_ATTEMPTS, _TOKENS = 5, 512
_REASONING = "think|thinking|thought|reasoning"


@cache
def _spacy(name: str) -> Any:
    try:
        import spacy
    except ImportError as error:
        raise UsageError("--spacy needs spaCy: pip install spacy") from error
    try:
        return spacy.load(name)
    except OSError as error:
        raise UsageError(f'spaCy has no model "{name}"; download it, or give --spacy its folder') from error


def dependencies(sentence: str, model: str) -> str:
    """Return a line for each token: its word, its role, its head, the head's part of speech, and its children."""
    lines = []
    for token in _spacy(model)(sentence):
        children = ", ".join(child.text for child in token.children)
        lines.append(f"{token.text} {token.dep_} {token.head.text} {token.head.pos_} [{children}]")
    return "\n".join(lines)


def _written(reply: Reply) -> str:
    """Return the program of a finished reply. Its last brackets are mended, since models often miscount them."""
    if reply.cut_off:
        raise ProgramError("the reply was cut off")
    # Some servers leave the opening tag of the reasoning in the prompt.
    text = re.split(rf"(?i)</(?:{_REASONING})>", reply.text)[-1]
    if re.search(rf"(?i)<(?:{_REASONING})>", text):
        raise ProgramError("the reply ends within its reasoning")
    if text.rfind("<program>") > text.rfind("</program>"):
        raise ProgramError("the reply ends within its program")
    found = re.findall(r"(?s)<program>(.*?)</program>", text) or re.findall(r"(?s)```(?:\w*\n)?(.*?)```", text)
    if not found:
        raise ProgramError("no <program> in the reply")
    body = re.sub(r"```\w*\n|`", "", found[-1]).strip().rstrip(") \n")
    return body + ")" * (body.count("(") - body.count(")"))


_chat = lru_cache(maxsize=4)(Chat)


@dataclass(frozen=True)
class LanguageModel:
    """An OpenAI-compatible server. ``url`` is its base, such as the one that ends in /v1.

    A key is read from ZEROC_LLM_KEY. Programs are cached in ``cache``: by default zeroc/programs
    in the user's cache folder. ``spacy`` names a spaCy model, whose parse of a question then joins the prompt.
    """

    url: str
    model: str = "default"
    timeout: float = 60.0
    spacy: str | None = None
    cache: Path | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not re.match(r"https?://[^/\s]", self.url):
            raise UsageError("what --llm names is not an http or https address")

    def __call__(self, question: str, asker: Asker) -> Node:
        """Sample programs until one parses and suits the model."""
        words = asker.vocabulary.predicates
        unary = [name for name, word in words.items() if word.arity == 1]
        unary += ["thing", *sorted(asker.callable_files)]
        binary = [name for name, word in words.items() if word.arity == 2]
        rules = _RULES.format(unary=", ".join(unary), binary=", ".join(binary))
        folder = self.cache or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zeroc" / "programs"
        request = json.dumps([self.url, self.model, self.seed, self.spacy, rules, _EXAMPLES, question])
        kept = folder / hashlib.sha256(request.encode()).hexdigest()
        cached = [Reply(kept.read_text(encoding="utf-8", errors="replace"), False)] if kept.is_file() else []
        for reply in chain(cached, self._samples(rules, question)):
            try:
                query = asker.program(_written(reply))
                if query.unseen:
                    raise ProgramError(f'"{query.unseen[0]}" is no word of the model')
            except (ProgramError, ConceptError) as error:
                fault = error
            else:
                write_text(kept, f"<program>{query.program}</program>")
                return query.program
        raise ProgramError(f"the language model wrote no valid program in {_ATTEMPTS} tries; the last: {fault}")

    def _samples(self, rules: str, question: str) -> Iterator[Reply]:
        def asked(text: str) -> dict[str, str]:
            parse = f"\n\nDependency parse:\n{dependencies(text, self.spacy)}" if self.spacy else ""
            return {"role": "user", "content": text + parse}

        messages = [{"role": "system", "content": rules}]
        for text, simple, program in _EXAMPLES:
            messages += [asked(text), {"role": "assistant", "content": f"{simple}\n<program>{program}</program>"}]
        messages, room = [*messages, asked(question)], _TOKENS
        for seed in range(self.seed * _ATTEMPTS, (self.seed + 1) * _ATTEMPTS):
            options = {"temperature": 0.6, "top_p": 0.9, "max_tokens": room, "seed": seed}
            reply = _chat(self.url, self.timeout).reply(self.model, messages, **options)
            yield reply
            if reply.cut_off:
                room = min(4 * room, 16 * _TOKENS)
