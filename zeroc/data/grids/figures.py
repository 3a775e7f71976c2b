"""Test grids: one instance of a concept, stretched and turned, among other figures."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy import ndimage

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UndrawableError, UsageError
from zeroc.core.examples import Example, TruePart
from zeroc.core.settings import IntSpan, Share
from zeroc.data.grids import GridGenerator
from zeroc.data.grids.look_alikes import look_alike
from zeroc.data.layout import lattice
from zeroc.data.layout.choices import is_settled
from zeroc.data.layout.lattice_draft import LatticeDraft
from zeroc.data.layout.solver import drawable, figure_of, lay_out
from zeroc.data.placement import between
from zeroc.domains.lines import geometry

BLOCK, LOOK_ALIKE = "block", "look-alike"
#: Draws a figure at the size that it will have on the grid; None stands for a solid block.
Sketcher = Callable[[], np.ndarray | None]


class Figures(GridGenerator):
    """Figures keep ``gap`` empty cells between them. Each has one colour."""

    generator: Literal["figures"] = "figures"
    #: Names or files; each example shows one of them.
    concepts: tuple[str, ...] = Field(default=("Eshape", "Fshape", "Ashape"), min_length=1)
    library: tuple[str, ...] = ()
    side: IntSpan = (16, 16)
    #: The height and the width of a figure, which grows past this if its lines need the room.
    size: IntSpan = (4, 10)
    colours: PositiveInt = 2
    #: How many other figures to try for, drawn from ``among``: concepts, "block" or "look-alike".
    distractors: IntSpan = (0, 0)
    among: tuple[str, ...] = Field(default=("Cshape", "Lshape", "Tshape", "Rect", BLOCK), min_length=1)
    gap: PositiveInt = 1
    #: The share of examples in which a look-alike takes the instance's place.
    absent: Share = 0.0

    def draw(self, rng: np.random.Generator) -> Example:
        """Show one of the concepts."""
        return self.show(self.concepts[rng.integers(len(self.concepts))], rng)

    def show(self, concept: str, rng: np.random.Generator) -> Example:
        """Show a given concept."""
        return self.shown(concept, rng)[1]

    def shown(self, concept: str, rng: np.random.Generator) -> tuple[Plan, Example]:
        """Also return the concept's plan, with the choices that were made for it."""
        whole = drawable(LatticeDraft, concept, self.library)
        plan = whole if is_settled(whole) else lay_out(LatticeDraft, concept, self.library, rng)[0]
        if (self.absent or LOOK_ALIKE in self.among) and plan is not whole:
            raise UsageError(f"cannot draw a look-alike of {plan.name}: it has a count or a choice, which one may fit")

        def instance() -> np.ndarray:
            return self._instance(rng, *figure_of(LatticeDraft, plan, rng))

        def distractor(name: str) -> np.ndarray | None:
            if name == BLOCK:
                return None
            if name == LOOK_ALIKE:
                return self.posed(rng, look_alike(rng, plan))
            return self._instance(rng, *lay_out(LatticeDraft, name, self.library, rng))

        present = rng.random() >= self.absent
        chosen = rng.integers(len(self.among), size=between(rng, self.distractors))
        others = [partial(distractor, self.among[number]) for number in chosen]
        if not present:
            return plan, self.compose(rng, plan.name, (), [partial(distractor, LOOK_ALIKE), *others])
        try:
            return plan, self.compose(rng, plan.name, tuple(name for name, _ in plan.leaves), [instance, *others])
        except UndrawableError as error:
            error.given = error.given or concept
            raise

    def posed(self, rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
        """Stretch and turn a figure."""
        return lattice.turn(rng, lattice.stretch(rng, figure, self.size))

    def _instance(self, rng: np.random.Generator, plan: Plan, figure: np.ndarray) -> np.ndarray:
        # Words such as "vertical" and "longer" do not survive every pose.
        poses = (self.posed(rng, figure) for _ in range(40))
        return next((posed for posed in poses if LatticeDraft.shows(plan, posed)), figure)

    def compose(
        self, rng: np.random.Generator, concept: str, names: tuple[str, ...], drawings: Sequence[Sketcher]
    ) -> Example:
        """Put the first figure on a grid, and as many of the others as fit. ``names`` are the first's lines."""
        image = np.zeros((between(rng, self.side),) * 2, np.int64)
        parts: list[TruePart] = []
        for number, drawing in enumerate(drawings):
            for _ in range(6 if number else 200):
                figure = drawing()
                boxes = np.array([[0, 0, *rng.integers(1, 6, 2)]]) if figure is None else figure
                shift = self._free_place(rng, image, boxes)
                if shift is None:
                    continue
                lines = [TruePart("Line", geometry.paint(box, image.shape), box, number) for box in boxes + shift]
                image[np.any([line.mask for line in lines], 0)] = between(rng, (1, self.colours))
                if figure is not None:
                    parts += lines
                break
            if not parts:
                raise UndrawableError(concept, f"it does not fit on a grid of {len(image)} x {len(image)}; raise side")
        mask = np.any([part.mask for part in parts[: len(names)]], 0) if names else None
        return Example(image, parts, concept, mask, names)

    def _free_place(self, rng: np.random.Generator, image: np.ndarray, boxes: np.ndarray) -> np.ndarray | None:
        size = tuple(lattice.extent(boxes)[2:] + 1)
        if max(size) > len(image):
            return None
        taken = ndimage.maximum_filter(image > 0, 2 * self.gap + 1)
        cells = np.any([geometry.paint(box, size) for box in boxes], 0)
        clashes = np.lib.stride_tricks.sliding_window_view(taken, size)[:, :, cells].any(2)
        free = np.argwhere(~clashes)
        return np.tile(free[rng.integers(len(free))], 2) if len(free) else None
