"""Trials of the energies themselves: whether a line's has a slope, and whether a relation steers a chain."""

import warnings
from typing import Literal

import numpy as np
import torch
from pydantic import PositiveInt

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.core.scene import Scene
from zeroc.experiments.trial import Measures, Setup
from zeroc.experiments.trials import OnCases
from zeroc.match.composition import ComposedEnergy

_LINE = Concept.from_dict({"parts": {"a": "Line"}})
#: The points at which the gradient is read between one stage and the next.
_SUBSTEPS = 8


def _composed(concept: Concept, scene: Scene) -> ComposedEnergy:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Format 1's heads are measured too, as the baseline.
        return zeroc.compose(concept, scene)


def has_slope(energy: ComposedEnergy, pixels: np.ndarray) -> bool:
    """Grow a mask from a line's first two cells to all of it, each next cell fading in.

    The energy must fall with each cell, no eighth of a cell may carry half of the whole fall,
    and the gradient must integrate to that fall within a tenth.
    """
    grown = 2 + torch.arange(2 * _SUBSTEPS * (len(pixels) - 2) + 1) / (2 * _SUBSTEPS)
    masks = torch.zeros(len(grown), 1, *energy.field.shape)
    masks[:, 0, pixels[:, 0], pixels[:, 1]] = (grown[:, None] - torch.arange(len(pixels))).clamp(0, 1)
    values = energy(masks.requires_grad_()).cpu()
    (gradient,) = torch.autograd.grad(values.sum(), masks)
    falls, fall = -values[::2].diff(), values[0] - values[-1]
    integral = -(gradient[1::2] * masks[::2].diff(dim=0)).sum()
    steady = (falls.view(-1, _SUBSTEPS).sum(1) > 0).all() and falls.abs().max() < fall / 2
    return bool(steady and abs(integral - fall) < 0.1 * fall)


class OnLines(OnCases):
    """A trial on the true lines of grids, as the ``exact`` model finds them."""

    def scenes(self, setup: Setup, index: int) -> tuple[Scene, Scene]:
        """Return the true scene, and one of the model with no candidates."""
        case = self.case(setup, index)
        return setup.reader("exact", case.background).scene(case.image), setup.reader(
            self.model, case.background
        ).scene(case.image, ())


class Slope(OnLines):
    """The share of an image's lines whose energy has a slope."""

    task: Literal["slope"]

    def measure(self, setup: Setup, index: int) -> Measures:
        true, blank = self.scenes(setup, index)
        energy = _composed(_LINE, blank) if true.parts else None
        return (
            {"lines with a slope": float(np.mean([has_slope(energy, part.pixels) for part in true.parts]))}
            if energy
            else {}
        )


class Steering(OnLines):
    """For each relation, hold one line of which it is true, and sample a second from noise.

    The same chains are run again with the relation left out, so that only chance relates the two.
    """

    task: Literal["steering"]
    relations: tuple[str, ...] = ("parallel", "perp_mid", "perp_edge")
    chains: PositiveInt = 8

    def measure(self, setup: Setup, index: int) -> Measures:
        (true, blank), rng, shares = self.scenes(setup, index), setup.rng(index), []
        lines = np.array([part.mask for part in true.parts])
        for word in self.relations:
            if (holds := true.scores(word) > 0.5).any():
                held = rng.choice(np.flatnonzero(holds.any(1)))
                start = rng.random((self.chains, 2, *true.field.shape))
                start[:, 0], ends = lines[held], []
                for relations in ([["a", word, "b"]], []):
                    pair = Concept.from_dict({"parts": {"a": "Line", "b": "Line"}, "relations": relations})
                    masks = (
                        _composed(pair, blank).sample(seed=setup.seed, start=start, hold="a").masks[:, 1].cpu().numpy()
                    )
                    ends.append(((masks > 0.5)[:, None] == lines[holds[held]]).all((2, 3)).any(1).mean())
                shares.append(ends)
        if not shares:
            return {}
        steered, chance = np.mean(shares, 0).tolist()
        return {"related as asked": steered, "with the relation left out": chance, "gain": steered - chance}
