"""CLEVR-SYN: the same programs, with words that no model was trained on."""

from dataclasses import replace
from itertools import count
from typing import Literal

import numpy as np
from scipy.special import expit

from zeroc.core.errors import InputError, ProgramError
from zeroc.data.clevr.extensions import SYNONYMS
from zeroc.domains.clevr.words import TABLETOP
from zeroc.experiments.metrics import moments
from zeroc.experiments.questions import Ask
from zeroc.experiments.trial import Measures, Setup
from zeroc.questions.nodes import Call, Node, renamed, walk

#: The most occurrences that each level replaces.
LEVELS = {"unchanged": 0, "easy": 1, "medium": 3, "hard": 10**6}


def with_synonyms(program: Node, most: int, rng: np.random.Generator) -> Node:
    """Replace up to ``most`` occurrences of words that have a synonym, chosen at random."""
    occurrences = sum(isinstance(node, Call) and node.name in SYNONYMS for node in walk(program))
    chosen, number = set(rng.permutation(occurrences)[:most].tolist()), count()
    return renamed(
        program, lambda call: SYNONYMS[call.name] if call.name in SYNONYMS and next(number) in chosen else call.name
    )


class Synonyms(Ask):
    """Accuracy at each level, on the questions that have a word to replace or that fail to parse."""

    task: Literal["synonyms"]  # type: ignore[assignment]
    model: str = "clevr"
    forced: bool = True
    #: Whether to report Pearson's correlation between each word's scores and its synonym's, over all objects or pairs.
    correlations: bool = False

    def measure(self, setup: Setup, index: int) -> Measures:
        (asker, records, source), rng = self.examination(setup, index), setup.rng(index)
        right: dict[str, list[bool]] = {level: [] for level in LEVELS}
        for record in records:
            try:
                query = asker.question(record["question"])
                if with_synonyms(query.program, 1, rng) == query.program:
                    continue
                queries = [replace(query, program=with_synonyms(query.program, most, rng)) for most in LEVELS.values()]
                answers = [asker.answer(asker.check(each.program), source(record)).answer for each in queries]
            except (ProgramError, InputError):
                answers = [""] * len(LEVELS)
            for level, answer in zip(LEVELS, answers, strict=True):
                right[level].append(answer == record["answer"])
        measures: Measures = {level: float(np.mean(marks)) for level, marks in right.items() if marks}
        scene = source(records[0])
        objects = scene.listed
        for word, synonym in SYNONYMS.items() if self.correlations and len(objects) > 1 else ():
            arity = TABLETOP[word].arity
            kept = ~np.eye(len(objects), dtype=bool) if arity == 2 else slice(None)
            scores = [expit(scene.logits(name, objects, arity)[kept]) for name in (word, synonym)]
            measures[f"correlation of {word} and {synonym}"] = moments(*scores)
        return measures
