"""The fields whose cells lie along centre lines."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from typing import TypeVar

import numpy as np

from zeroc.core.field import Field
from zeroc.core.forms import Form
from zeroc.domains.strokes.computed.patches import PatchField
from zeroc.domains.strokes.forms import InkForm
from zeroc.domains.strokes.pages.markup import Markup
from zeroc.domains.strokes.tracing.traces import Trace

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class TracedField(Field):
    """A field that also knows how each figure's cells follow one another."""

    traces: tuple[Trace, ...] = ()

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        return InkForm(self, cells, kind)


@dataclass(frozen=True, eq=False)
class InkField(PatchField, TracedField):
    """A drawing. It keeps how inked each pixel of ``owner`` is, for the strokes that were too faint to trace."""

    ink: np.ndarray = dataclasses.field(kw_only=True, repr=False)
    #: The fills, numbered from 1, with whatever is written on them.
    fills: np.ndarray = dataclasses.field(kw_only=True, repr=False)
    markup: Markup = dataclasses.field(kw_only=True, repr=False)
    #: Of the pixels of ``owner``, those that are plainly inked, where that is not all of them.
    plain: np.ndarray | None = dataclasses.field(default=None, kw_only=True, repr=False)

    @cached_property
    def visible(self) -> np.ndarray:
        if self.plain is None:
            return super().visible
        owners = self.owner, self.owner[self.plain]
        owned, plain = (np.bincount(own[own >= 0], minlength=len(self.cells)) for own in owners)
        return 2 * plain > owned


def recalled(find: Callable[[InkField], T]) -> Callable[[InkField], T]:
    """Make a function of a drawing run once for each."""
    return wraps(find)(lambda drawing: drawing.once(find, partial(find, drawing)))
