"""Test grids: one instance of a concept, stretched and turned, among other figures."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy import ndimage

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UsageError
from zeroc.core.examples import Example, TruePart
from zeroc.core.settings import IntSpan
from zeroc.data.grids import GridGenerator
from zeroc.data.layout import lattice
from zeroc.data.layout.choices import is_settled
from zeroc.data.layout.lattice import line_plan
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
    absent: float = Field(default=0.0, ge=0, le=1)

    def draw(self, rng: np.random.Generator) -> Example:
        """Show one of the concepts."""
        return self.show(self.concepts[rng.integers(len(self.concepts))], rng)

    def show(self, concept: str, rng: np.random.Generator) -> Example:
        """Show a given concept."""
        return self.shown(concept, rng)[1]

    def shown(self, concept: str, rng: np.random.Generator) -> tuple[Plan, Example]:
        """Also return the concept's plan, with the choices that were made for it."""
        plan = line_plan(concept, self.library)
        plan = plan if is_settled(plan) else lattice.instance_of(concept, self.library, rng)[0]

        def drawing(name: str) -> Sketcher:
            if name == LOOK_ALIKE:
                return lambda: self.posed(rng, lattice.look_alike(rng, plan, lattice.lay_out(rng, plan)))
            return lambda: None if name == BLOCK else self._instance(rng, *lattice.instance_of(name, self.library, rng))

        if (self.absent or LOOK_ALIKE in self.among) and not is_settled(line_plan(concept, self.library)):
            raise UsageError(f"cannot draw a look-alike of {plan.name}: it has a count or a choice, which one may fit")
        present = rng.random() >= self.absent
        others = [drawing(self.among[n]) for n in rng.integers(len(self.among), size=between(rng, self.distractors))]
        names = tuple(name for name, _ in plan.leaves) if present else ()
        first = (lambda: self._instance(rng, plan, lattice.lay_out(rng, plan))) if present else drawing(LOOK_ALIKE)
        return plan, self.compose(rng, plan.name, names, [first, *others])

    def posed(self, rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
        """Stretch and turn a figure."""
        return lattice.turn(rng, lattice.stretch(rng, figure, self.size))

    def _instance(self, rng: np.random.Generator, plan: Plan, figure: np.ndarray) -> np.ndarray:
        # Words such as "vertical" and "longer" do not survive every pose.
        poses = (self.posed(rng, figure) for _ in range(40))
        return next((posed for posed in poses if lattice.satisfies(plan, posed)), figure)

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
                if (shift := self._free_place(rng, image, boxes)) is not None:
                    masks = [geometry.paint(box, image.shape) for box in boxes + shift]
                    image[np.any(masks, 0)] = between(rng, (1, self.colours))
                    if figure is not None:
                        parts += [
                            TruePart("Line", mask, box, number) for mask, box in zip(masks, boxes + shift, strict=True)
                        ]
                    break
            if not parts:
                raise UsageError(f"{concept} does not fit on a grid of {len(image)} x {len(image)}; raise side")
        mask = np.any([part.mask for part in parts[: len(names)]], 0) if names else None
        return Example(image, parts, concept, mask, names)

    def _free_place(self, rng: np.random.Generator, image: np.ndarray, boxes: np.ndarray) -> np.ndarray | None:
        size = tuple(lattice.extent(boxes)[2:] + 1)
        if max(size) > len(image):
            return None
        taken = np.lib.stride_tricks.sliding_window_view(ndimage.maximum_filter(image > 0, 2 * self.gap + 1), size)
        free = np.argwhere(~taken[:, :, np.any([geometry.paint(box, size) for box in boxes], 0)].any(2))
        return np.tile(free[rng.integers(len(free))], 2) if len(free) else None
