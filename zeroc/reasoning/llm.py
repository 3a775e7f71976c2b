"""The paper's front end: a language model writes the program, helped by a dependency parse."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from itertools import chain
from pathlib import Path
from typing import Any
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlsplit

from zeroc.errors import ConceptError, ProgramError, UsageError, first_line
from zeroc.files import write_text
from zeroc.reasoning.asking import Asker
from zeroc.reasoning.program import Node, parse_program

_RULES = """Translate a question about an image into one expression of this language.

exists(Object, lambda x: B), forall(Object, lambda x: B): true or false
count(Object, lambda x: B): a number, compared by equal(a, b), greater_than(a, b) or less_than(a, b)
iota(Object, lambda x: B): "the x that is B", only as an argument of a predicate or of describe
point(Object, lambda x: B): the object that is asked for
describe(Color, iota(...)), and likewise Shape, Material and Size: a word
B is built from predicates with and, or and not. r(a, b) reads "a is r of b".
Use no constants and no ==. Give every lambda its own variable.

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
_ATTEMPTS, _MOST_BYTES = 5, 1_000_000


@cache
def _spacy(name: str) -> Any:
    try:
        import spacy
    except ImportError as error:
        raise UsageError('--llm needs spaCy: install the extra with pip install ".[llm]"') from error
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


def _balanced(text: str) -> str:
    """Mend the count of closing brackets at the end, which models often get wrong."""
    body = text.rstrip(") \n")
    return body + ")" * (body.count("(") - body.count(")"))


class _NoRedirects(request.HTTPRedirectHandler):
    """Questions and the key go only to the address that the user named."""

    def redirect_request(self, *_: Any) -> None:
        return None


@dataclass(frozen=True)
class LanguageModel:
    """An OpenAI-compatible server. ``url`` is its base, such as the one that ends in /v1.

    A key is read from ZEROC_LLM_KEY. Programs are cached in ``cache``: by default zeroc/programs
    in the user's cache folder.
    """

    url: str
    model: str = "default"
    timeout: float = 60.0
    spacy: str = "en_core_web_sm"
    cache: Path | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not re.match(r"https?://[^/\s]", self.url):
            raise UsageError(f'--llm "{self.url}" is not an http or https address')

    def __call__(self, question: str, asker: Asker) -> Node:
        """Sample programs until one parses and suits the model."""
        words = asker.vocabulary.predicates
        unary = [name for name, word in words.items() if word.arity == 1] + [
            "thing",
            *sorted(asker.files.keys() - words.keys()),
        ]
        rules = _RULES.format(
            unary=", ".join(unary), binary=", ".join(name for name, word in words.items() if word.arity == 2)
        )
        folder = self.cache or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zeroc" / "programs"
        kept = (
            folder
            / hashlib.sha256(
                json.dumps([self.url, self.model, self.seed, rules, _EXAMPLES, question]).encode()
            ).hexdigest()
        )
        cached = [kept.read_text(encoding="utf-8", errors="replace")] if kept.is_file() else []
        for reply in chain(cached, (self._sample(rules, question, attempt) for attempt in range(_ATTEMPTS))):
            tagged = re.findall(r"<program>(.*?)(?:</program>|$)", reply, re.DOTALL)
            try:
                if not tagged:
                    raise ProgramError("no <program> in the reply")
                program = asker.check(parse_program(_balanced(tagged[-1].strip()))).program
            except (ProgramError, ConceptError) as error:
                fault = error
            else:
                write_text(kept, f"<program>{program}</program>")
                return program
        raise ProgramError(f"the language model wrote no valid program in {_ATTEMPTS} tries; the last: {fault}")

    def _sample(self, rules: str, question: str, attempt: int) -> str:
        def asked(text: str) -> dict[str, str]:
            return {"role": "user", "content": f"{text}\n\nDependency parse:\n{dependencies(text, self.spacy)}"}

        messages = [{"role": "system", "content": rules}]
        for text, simple, program in _EXAMPLES:
            messages += [asked(text), {"role": "assistant", "content": f"{simple}\n<program>{program}</program>"}]
        body = {
            "model": self.model,
            "messages": [*messages, asked(question)],
            "temperature": 0.6,
            "top_p": 0.9,
            "max_tokens": 512,
            "seed": self.seed * _ATTEMPTS + attempt,
        }
        key = os.environ.get("ZEROC_LLM_KEY")
        headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
        address = self.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        host = urlsplit(address).netloc.rpartition("@")[2]
        try:
            with request.build_opener(_NoRedirects).open(
                request.Request(address, json.dumps(body).encode(), headers), timeout=self.timeout
            ) as reply:
                return str(json.loads(reply.read(_MOST_BYTES))["choices"][0]["message"]["content"])
        except HTTPError as error:
            raise UsageError(f"the language model at {host} answered {error.code} {error.reason}") from error
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            told = f"no answer in {self.timeout:g} s; raise --llm-timeout" if isinstance(cause, TimeoutError) else cause
            raise UsageError(f"the language model at {host}: {told}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise UsageError(f"the server at {host} did not send a chat completion: {first_line(error)}") from error
