"""What "the" refers to in a scene. A question has an answer only if it is the same whichever object is meant."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from torch import Tensor

from zeroc.core.errors import InputError, some_of
from zeroc.questions.answers import NONE, NOT_THERE, read_off
from zeroc.questions.executor import Execution
from zeroc.questions.nodes import Node, Quantifier, answers_with_word
from zeroc.questions.operators import NeSyCoCo

#: Runs the program, with some of its iotas held to one object each.
Rerun = Callable[[Mapping[Node, int]], Execution]
#: An object rivals the best fit if it scores this share of it; and the most ways to take a question that are tried.
_RIVAL, _MOST_WAYS = 0.9, 200
#: The number of no object.
_NOTHING = -1


def fitting(body: Tensor) -> list[int]:
    """List the objects that a description may mean, from its (1, N) probabilities."""
    best = float(body.max())
    return (body[0] > max(NOT_THERE, _RIVAL * best)).nonzero()[:, 0].tolist()


def _likely(body: Tensor) -> list[int]:
    return (body[0] > 0.5).nonzero()[:, 0].tolist()


def misfits(run: Execution, fit: Callable[[Tensor], list[int]] = _likely) -> list[str]:
    """Say of each "the" that fits no object, or several, that it does."""
    counts = ((node, len(fit(body))) for node, body in run.referents.items())
    return [f"{n or 'no'} objects fit {node.body}, where the question expects one" for node, n in counts if n != 1]


def _ways(run: Execution, rerun: Rerun, held: Mapping[Node, int]) -> Iterator[Execution]:
    """Yield a run for each way to give every "the" one object, innermost first."""
    for node, body in run.referents.items():
        objects = fitting(body)
        if len(objects) != 1:
            for number in objects:
                more = {**held, node: number}
                yield from _ways(rerun(more), rerun, more)
            return
    yield run


def _answers(program: Node, run: Execution, operators: NeSyCoCo, any_will_do: bool) -> dict[str, float]:
    """Return a run's answer with its probability; or for "which one", each object that fits."""
    if isinstance(program, Quantifier) and program.name == "point":
        body = run.bodies[program]
        objects = fitting(body)[: 1 if any_will_do else None]
        return {str(number): float(body[0, number]) for number in objects} or {NONE: 1 - float(body.max())}
    return dict([read_off(program, run, operators)])


def agreed(program: Node, run: Execution, rerun: Rerun, operators: NeSyCoCo, any_will_do: bool) -> tuple[str, float]:
    """Return the one answer, and its probability given that each "the" finds its object; or say why there is none."""
    points = isinstance(program, Quantifier) and program.name == "point"
    answers, tried = dict[str, float](), 0
    for way in islice(_ways(run, rerun, {}), _MOST_WAYS + 1):
        answers, tried = _answers(program, way, operators, any_will_do) | answers, tried + 1
        if len(answers) > 1:
            break
    if len(answers) == 1 and tried <= _MOST_WAYS:
        return answers.popitem()
    if not answers and (points or answers_with_word(program)):
        return NONE, 0.0
    if not answers:
        absent: dict[Node, int] = {node: _NOTHING for node, body in run.referents.items() if not fitting(body)}
        if read_off(program, rerun(absent), operators)[0] == "no":  # Nothing is true of what is not there.
            return "no", 1.0
        raise InputError(f"{misfits(run, fitting)[0]}, so it has no answer")
    if tried == 1:
        raise InputError(f"{len(answers)} objects fit, where the question expects one: {some_of(list(answers), 10)}")
    raise InputError(f"{misfits(run, fitting)[0]}, and the answer may depend on which; say which is meant")
