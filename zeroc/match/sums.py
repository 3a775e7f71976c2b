"""Weighted sums of energies: the operators that composed energies and a user's own terms share."""

import copy
import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from zeroc.core.errors import UsageError, hint, of_type, some_of
from zeroc.core.functions import is_tensor
from zeroc.core.names import key


class Summand(ABC):
    """Some named energies of the same masks."""

    #: The name of each, and the words by which it may also be weighted.
    labels: Sequence[str]
    words: Sequence[Sequence[str]]
    #: The words of its concept that have no slope, and so no energy here.
    left_out: Collection[str] = ()

    @abstractmethod
    def itemised(self, masks: Tensor) -> Tensor:
        """Map (chains, parts, height, width) masks to (chains, labels) energies."""


class _Function(Summand):
    def __init__(self, function: Callable[[Tensor], Tensor], name: str | None = None) -> None:
        inner = getattr(function, "func", function)  # Of a partial.
        self.name = name or getattr(inner, "__name__", type(inner).__name__).strip("<>")
        self.function, self.labels, self.words = function, [self.name], [[self.name]]

    def itemised(self, masks: Tensor) -> Tensor:
        value = self.function(masks)
        if not is_tensor(value) or value.shape != (len(masks),):
            shown = f"the shape {tuple(value.shape)}" if is_tensor(value) else type(value).__name__
            raise UsageError(
                f'the term "{self.name}" returned {shown}, not a tensor of shape ({len(masks)},): one energy a chain'
            )
        if masks.requires_grad and torch.is_grad_enabled() and not value.requires_grad:
            warnings.warn(f'the term "{self.name}" has no slope, so it moves no mask', stacklevel=1)
        return value.to(masks)[:, None]


class _Constant(Summand):
    labels, words = ("constant",), (("constant",),)

    def itemised(self, masks: Tensor) -> Tensor:
        return masks.new_ones(len(masks), 1)


class Addend(NamedTuple):
    """A summand, with a weight for each of its energies."""

    summand: Summand
    weights: tuple[float, ...]

    def scaled(self, energies: Tensor) -> Tensor:
        """Weight the summand's (chains, labels) energies. No tensor is made on the host."""
        if len(set(self.weights)) == 1:
            return self.weights[0] * energies
        return torch.stack([weight * each for weight, each in zip(self.weights, energies.T, strict=True)], 1)


def _number(name: str, value: Any) -> float:
    if is_tensor(value) and value.requires_grad:
        raise UsageError(f"{name} must be a plain number; to learn it, multiply the tensors of energy.terms(masks)")
    number = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(number, Real) or not math.isfinite(number):
        raise UsageError(f"{name} must be a finite number, not {value!r:.40}")
    return float(number)


def _plain(name: str) -> str:
    return "".join(key(name).split())


class EnergySum:
    """A function from (chains, parts, height, width) masks to (chains,) energies, which has named terms.

    It can be added to, or subtracted from, another, a function of such masks, or a number; and scaled by a number.
    """

    # So that a NumPy number on the left of an operator leaves the work to this class.
    __array_ufunc__ = None

    def __init__(self, addends: Sequence[Addend]) -> None:
        self.addends = tuple(addends)

    def __repr__(self) -> str:
        return f"<Energy of {some_of(self.labels)}>"

    @property
    def labels(self) -> list[str]:
        """The names of its terms. The second with some name has " #2" after it, and so on."""
        names = [label for summand, _ in self.addends for label in summand.labels]
        seen: dict[str, int] = {}
        for place, name in enumerate(names):
            seen[name] = seen.get(name, 0) + 1
            if seen[name] > 1:
                names[place] = f"{name} #{seen[name]}"
        return names

    def checked(self, masks: Any) -> Tensor:
        """Return masks as the summands take them."""
        given = torch.as_tensor(masks)
        return given if given.is_floating_point() else given.float()

    def _itemised(self, masks: Any) -> Tensor:
        given = self.checked(masks)
        return torch.cat([addend.scaled(addend.summand.itemised(given)) for addend in self.addends], 1)

    def __call__(self, masks: Any) -> Tensor:
        """Return the (chains,) energies. They are differentiable in the masks."""
        return self._itemised(masks).sum(1)

    def terms(self, masks: Any) -> dict[str, Tensor]:
        """Itemise the energies, weights included, under the labels that an instance's terms have."""
        return dict(zip(self.labels, self._itemised(masks).unbind(1), strict=True))

    def weighted(self, weights: Mapping[str, float]) -> Self:
        """Multiply some terms: all those of a word, or one by its name in ``terms``, which wins over its word."""
        of_type("weights", weights, Mapping, "a dict of names and numbers")
        labels = self.labels
        words = [own for summand, _ in self.addends for own in summand.words]
        known = list(dict.fromkeys([*(word for own in words for word in own), *labels]))
        given = {}
        for name, weight in weights.items():
            self._check_known(str(name), known)
            given[_plain(name)] = _number(f'the weight of "{name}"', weight)
        factors = []
        for label, own in zip(labels, words, strict=True):
            stated = [given[name] for name in map(_plain, (label, *own)) if name in given]
            factors.append(stated[0] if stated else 1.0)
        return self._times(factors)

    def _check_known(self, name: str, known: list[str]) -> None:
        if _plain(name) in map(_plain, known):
            return
        if any(key(name) == key(word) for summand, _ in self.addends for word in summand.left_out):
            raise UsageError(f'weighted: "{name}" has no slope, so it is no term of the energy')
        advice = hint(name, known) or f"; it has {some_of(known, 8)}"
        raise UsageError(f'weighted: the energy has no word or term "{name}"{advice}')

    def _times(self, factors: Sequence[float]) -> Self:
        """Multiply each term by its factor."""
        remaining, addends = iter(factors), []
        for summand, weights in self.addends:
            addends.append(Addend(summand, tuple(weight * next(remaining) for weight in weights)))
        return self._with(addends)

    def _with(self, addends: Sequence[Addend]) -> Self:
        """Return the same kind of sum, of other terms. This one is unchanged."""
        changed = copy.copy(self)
        changed.addends = tuple(addends)
        return changed

    def _host(self, other: "EnergySum") -> "EnergySum":
        """Choose which of two sums gives theirs its kind. This one has no image, so the other may."""
        return other

    def __add__(self, other: Any) -> Any:
        second = _as_sum(other)
        return self._host(second)._with(self.addends + second.addends)

    def __radd__(self, other: Any) -> Any:
        return _as_sum(other) + self

    def __sub__(self, other: Any) -> Any:
        return self + -_as_sum(other)

    def __rsub__(self, other: Any) -> Any:
        return _as_sum(other) + -self

    def __mul__(self, factor: float) -> Self:
        return self._times([_number("the factor of an energy", factor)] * len(self.labels))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Self:
        return self * (1 / _number("the divisor of an energy", divisor))

    def __neg__(self) -> Self:
        return self * -1


def _as_sum(value: Any) -> EnergySum:
    if callable(value):
        return value if isinstance(value, EnergySum) else term(value)
    number = _number("what is added to an energy, if it is no function,", value)
    return EnergySum([Addend(_Constant(), (number,))] if number else [])


def term(function: Callable[[Tensor], Tensor] | None = None, /, *, name: str | None = None) -> Any:
    """Give a function of masks an energy's operators, as ``@term`` or ``term(function, name="short")``.

    It maps (chains, parts, height, width) masks to a (chains,) tensor. ``name`` is its label in ``energy.terms``.
    """
    if function is None:
        return lambda function: term(function, name=name)
    if not callable(function):
        raise UsageError(f"zeroc.term takes a function, not {function!r:.40}; give a name as name=")
    if isinstance(function, EnergySum) and name is None:
        return function
    return EnergySum([Addend(_Function(function, name), (1.0,))])
