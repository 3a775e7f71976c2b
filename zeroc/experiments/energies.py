"""Trials of the energies themselves: their slopes, where their chains end, and what those add to the default."""

import warnings
from typing import Literal

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.core.scene import Scene
from zeroc.experiments.metrics import iou
from zeroc.experiments.trial import Measures, Setup
from zeroc.experiments.trials import OnCases
from zeroc.match.composition import ComposedEnergy

_LINE = Concept.from_dict({"parts": {"a": "Line"}})
#: The points at which the gradient is read between one stage and the next.
_SUBSTEPS = 8
#: From this IoU, a mask is a stroke.
_SAME_STROKE = 0.8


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
    """A trial on known lines: on grids those that the ``exact`` model finds, and elsewhere those of ``assign``."""

    def scenes(self, setup: Setup, index: int) -> tuple[Scene, Scene]:
        """Return the scene of the known lines, and one of the model with no candidates."""
        case = self.case(setup, index)
        reader = setup.reader(self.model, case.background)
        knower = setup.reader("exact", case.background) if case.image.ndim == 2 else reader
        return knower.scene(case.image), reader.scene(case.image, ())


def _share_on(masks: Tensor, lines: np.ndarray, scene: Scene) -> float:
    """Return the share of some masks that are one of the lines: exactly on a grid, and elsewhere nearly."""
    least = 1 if scene.field.image.ndim == 2 else _SAME_STROKE
    return float(np.mean([any(iou(mask, line) >= least for line in lines) for mask in (masks > 0.5).cpu().numpy()]))


class Slope(OnLines):
    """The share of an image's lines whose energy has a slope."""

    task: Literal["slope"]

    def measure(self, setup: Setup, index: int) -> Measures:
        true, blank = self.scenes(setup, index)
        if not true.parts:
            return {}
        energy = _composed(_LINE, blank)
        return {"lines with a slope": float(np.mean([has_slope(energy, part.pixels) for part in true.parts]))}


class LoneChains(OnLines):
    """The share of chains on a line's energy alone, from noise, that end on a line."""

    task: Literal["lone"]
    chains: PositiveInt = 8

    def measure(self, setup: Setup, index: int) -> Measures:
        true, blank = self.scenes(setup, index)
        lines = np.array([part.mask for part in true.parts if part.kind == "Line"])
        if not len(lines):
            return {}
        ends = _composed(_LINE, blank).sample(self.chains, setup.seed).masks[:, 0]
        return {"end on a line": _share_on(ends, lines, blank)}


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
        is_line = np.array([part.kind == "Line" for part in true.parts], bool)
        for word in self.relations:
            if (holds := (true.scores(word) > 0.5) & is_line & is_line[:, None]).any():
                held = rng.choice(np.flatnonzero(holds.any(1)))
                start = rng.random((self.chains, 2, *true.field.shape))
                start[:, 0], ends = lines[held], []
                for relations in ([["a", word, "b"]], []):
                    pair = Concept.from_dict({"parts": {"a": "Line", "b": "Line"}, "relations": relations})
                    run = _composed(pair, blank).sample(seed=setup.seed, start=start, hold="a")
                    ends.append(_share_on(run.masks[:, 1], lines[holds[held]], blank))
                shares.append(ends)
        if not shares:
            return {}
        steered, chance = np.mean(shares, 0).tolist()
        return {"related as asked": steered, "with the relation left out": chance, "gain": steered - chance}


class Recovery(OnCases):
    """How often a figure's concept is present, with the chains that pull a last part and without them."""

    task: Literal["recovery"]
    #: Concepts that the figures are not. The chains must not make them present.
    others: tuple[str, ...] = ()

    def measure(self, setup: Setup, index: int) -> Measures:
        case, measures = self.case(setup, index), {}
        concepts = [case.concept, *(name for name in self.others if name != case.concept)]
        for suffix, without in (("", None), (", without chains", "recovery")):
            own, *others = self.model_copy(update={"without": without}).searches(setup, case, concepts)
            measures[f"present{suffix}"] = float(bool(own.instances))
            if others:
                measures[f"another is present{suffix}"] = float(any(each.instances for each in others))
        return measures
