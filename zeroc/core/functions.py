"""Predicates that are Python functions."""

import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from pathlib import Path
from traceback import extract_tb
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import scipy

from zeroc.core.errors import ModelError, UsageError, first_line
from zeroc.core.names import check_new_name, verb_forms
from zeroc.core.predicate import CHANGES, Predicate

if TYPE_CHECKING:
    from zeroc.core.scene import Scene
    from zeroc.core.tables import Arguments

#: A tensor's probability is kept this far from 0 and 1, where the gradient of its logit is infinite.
_MARGIN = 1e-12


def is_tensor(value: Any) -> bool:
    """Tell a tensor from other values without importing torch."""
    return hasattr(value, "requires_grad")


def logits_of(probabilities: Any) -> Any:
    """Turn an array of probabilities into logits. A tensor stays one, with its gradient."""
    if is_tensor(probabilities):
        return probabilities.cpu().double().logit(_MARGIN)
    return scipy.special.logit(probabilities)


def expit(logits: Any) -> Any:
    """Turn logits into probabilities, as SciPy does. A short command would wait longer for that than for its answer."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(np.negative(logits)))


def cause_of(error: Exception) -> str:
    """Say what a user's function raised, and at which of its lines."""
    place = extract_tb(error.__traceback__)[:2][-1]
    return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {first_line(error)}"


@dataclass(frozen=True)
class FunctionScorer:
    """Scores a word by calling a user's function."""

    word: Predicate
    function: Callable[..., Any]

    def __call__(self, scene: "Scene", arguments: "Arguments") -> Any:
        parts = {operand: scene.part(operand) for operand in arguments.operands.tolist()}
        usable = {operand for operand, part in parts.items() if self.word.applies_to(part.kind)}
        rows = arguments.operands[arguments.rows]
        tuples = list(map(tuple, (np.sort(rows, 1) if self.word.symmetric else rows).tolist()))
        found = {
            each: self.probability([parts[operand] for operand in each])
            for each in dict.fromkeys(tuples)
            if len(usable.intersection(each)) == len(each)
        }
        values = [found.get(each, 0.0) for each in tuples]
        if not any(map(is_tensor, values)):
            return logits_of(np.array(values, float))
        import torch

        return logits_of(torch.stack([torch.as_tensor(value, dtype=torch.float64) for value in values]))

    def probability(self, parts: Sequence[Any]) -> Any:
        """Call the function on one or two parts, and check its value. One with a gradient stays a tensor."""
        try:
            value = self.function(*parts)
        except Exception as error:
            raise ModelError(f'the predicate "{self.word.name}" raised {cause_of(error)}') from error
        single = hasattr(value, "shape") and math.prod(value.shape) == 1
        number = value.item() if single else value
        if not isinstance(number, Real) or not 0 <= float(number) <= 1:
            shown = f"an array of shape {tuple(number.shape)}" if hasattr(number, "shape") else f"{number!r:.40}"
            raise ModelError(
                f'the predicate "{self.word.name}" returned {" ".join(shown.split())}, not a bool or a probability'
            )
        return value.reshape(()).cpu().double() if is_tensor(value) and value.requires_grad else float(number)


def _arity(function: Callable[..., Any], name: str) -> int:
    # A torch module is called with anything, and its forward says with what.
    parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    arity = sum(each.kind in positional and each.default is each.empty for each in parameters)
    if arity not in (1, 2):
        raise UsageError(f'the predicate "{name}" takes {arity} parts; a predicate takes one or two')
    return arity


def _listed(texts: Iterable[str] | str) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


@overload
def predicate(function: Callable[..., Any], /, **options: Any) -> Predicate: ...
@overload
def predicate(**options: Any) -> Callable[[Callable[..., Any]], Predicate]: ...
def predicate(  # type: ignore[misc]
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    symmetric: bool = False,
    on: Iterable[str] | str = (),
    wordings: Iterable[str] | str = (),
    upright: bool = False,
) -> Any:
    """Make a word of a function of one or two parts, as ``@predicate`` or ``@predicate(symmetric=True)``.

    The function returns a bool, a probability, or a torch scalar whose gradient is kept. ``on`` names
    the primitives that it takes, and ``wordings`` other ways in which questions say it. An ``upright``
    word does not survive a turn of the image, so acquisition leaves it out unless it is asked for.
    """
    if function is None:
        return partial(predicate, name=name, symmetric=symmetric, on=on, wordings=wordings, upright=upright)
    if not callable(function):
        raise UsageError(f"zeroc.predicate takes a function, not {function!r:.40}; give a name as name=")
    name = name or getattr(function, "__name__", type(function).__name__)
    check_new_name(name)
    arity = _arity(function, name)
    if symmetric and arity == 1:
        raise UsageError(f'the predicate "{name}" takes one part, so it cannot be symmetric')
    word = Predicate(
        name,
        arity,
        symmetric,
        on=_listed(on),
        survives=CHANGES - {"turn"} if upright else CHANGES,
        wordings=(*_listed(wordings), *(verb_forms(name) if arity == 2 else ())),
    )
    return word.scored_by(FunctionScorer(word, function))
