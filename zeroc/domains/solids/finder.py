"""The network that finds figures of bars in a picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.examples import Example
from zeroc.domains.solids.windows import StagedPicture, window_of
from zeroc.energy.finder import Finder, UNet
from zeroc.energy.layers import tensor

_WIDTHS, _MAPS = (32, 64, 96, 96), 3
#: The unit of a slant, and of the doubt about it.
_SLANT = 0.1


class Sight(NamedTuple):
    """What the finder makes of each pixel of a picture, given a colour."""

    #: The chances that it shows any figure; a figure of that colour; and that such a one's centre line passes there.
    solid: np.ndarray
    own: np.ndarray
    line: np.ndarray
    #: How that figure's plane is foreshortened: moving each point p to ``p - slant * conj(p)`` turns it face on.
    slant: np.ndarray
    #: The standard deviation of each of the slant's two parts.
    doubt: np.ndarray


def _planes(picture: np.ndarray, colour: np.ndarray | None) -> np.ndarray:
    """Describe each pixel by its colour, and by its hue and brightness beside the named colour or the usual one."""
    named, seen = colour is not None, picture.astype(np.float32) + 6
    like = np.median(seen[::4, ::4], (0, 1)) if colour is None else colour.astype(np.float32) + 6
    brightness = np.sqrt(np.einsum("yxc,yxc->yx", seen, seen))[..., None]
    usual = np.linalg.norm(like)
    hue = np.tanh(5 * (seen / brightness - like / usual))
    flag = np.full_like(brightness, 2 * named - 1)
    return np.concatenate([np.sqrt(seen) / 4 - 2.5, 2 * hue, 2 * np.tanh(np.log(brightness / usual)), flag], -1)


class SolidFinder(Finder):
    """A U-Net. With no colour it marks every figure, and with one it also traces the figures of that colour."""

    def __init__(self, worn: bool = True) -> None:
        super().__init__()
        self.worn, self.body = worn, UNet(8, _WIDTHS, (1, 2, 2, 2), (2, 2, 1))
        self.maps = nn.Conv2d(_WIDTHS[0], 4 * _MAPS, 3, padding=1)
        self.view = nn.Conv2d(_WIDTHS[1], 3, 1)

    def forward(self, planes: np.ndarray) -> tuple[Tensor, Tensor]:
        """From (n, height, width, 8), return the logits of the maps; and the view, at a quarter of the size."""
        states = self.body(tensor(planes, self.maps.weight).permute(0, 3, 1, 2))
        return F.pixel_shuffle(self.maps(F.relu(states[0])), 2).float() - 1, self.view(F.relu(states[1])).float()

    @torch.no_grad()
    def look(self, picture: np.ndarray, colour: np.ndarray | None = None, twice: bool = False) -> Sight:
        """Read a picture of any size. ``twice`` also reads its mirror image, and takes the mean."""
        (height, width), stride = picture.shape[:2], 2 ** len(_WIDTHS)
        planes = np.pad(_planes(picture, colour), [(0, -height % stride), (0, -width % stride), (0, 0)], "edge")
        maps, view = self(np.stack([planes, planes[:, ::-1]][: 1 + twice]))
        found = torch.cat([maps.sigmoid(), F.interpolate(view, scale_factor=4.0)], 1).cpu().numpy()
        if twice:
            found[1] = found[1, :, :, ::-1] * np.array([1, 1, 1, 1, -1, 1], np.float32)[:, None, None]
        solid, own, line, x, y, doubt = found.mean(0)[:, :height, :width]
        return Sight(solid, own, line, _SLANT * (x + 1j * y), _SLANT * np.exp(doubt.clip(-3, 1)))

    def prepared(self, example: Example) -> StagedPicture:
        return StagedPicture.of(example)

    def terms(self, batch: Sequence[StagedPicture], rng: np.random.Generator) -> dict[str, Tensor]:
        """Cross-entropy for each map, Dice's overlap for the lines too, and a Gaussian's likelihood for the slant."""
        windows = [window_of(each, rng, self.worn) for each in batch]
        maps, view = self(np.stack([_planes(each.picture, each.colour) for each in windows]))
        wanted, inside = (tensor(np.stack([each.maps for each in windows]) / 255, maps).permute(0, 3, 1, 2)).split(3, 1)
        named = tensor(np.array([each.colour is not None for each in windows]), maps)[:, None, None] * inside[:, 0]
        wrong = F.binary_cross_entropy_with_logits(maps, wanted, reduction="none")
        line, true = maps[:, 2].sigmoid() * named, wanted[:, 2] * named
        hidden = (wanted[:, 0] - wanted[:, 1]).relu()
        overlap = (2 * (line * true).sum((1, 2)) + 10) / ((line**2 + true**2).sum((1, 2)) + 10)
        slant = tensor(np.array([[each.slant.real, each.slant.imag] for each in windows]) / _SLANT, maps)
        doubt, on = view[:, 2].clamp(-3, 1), F.avg_pool2d(wanted[:, 1], 4)
        surprise = ((view[:, :2] - slant[..., None, None]) ** 2).sum(1) / (2 * (2 * doubt).exp()) + 2 * doubt
        return {
            "solid": (wrong[:, 0] * (2.5 * inside[:, 0] - 2 * named)).mean(),
            "own": (wrong[:, 1] * named).mean(),
            "line": (wrong[:, 2] * named * (2 + 2 * true) * (1 + 4 * hidden)).mean() + 0.4 * (1 - overlap).mean(),
            "slant": 0.06 * ((surprise * on).sum((1, 2)) / (on.sum((1, 2)) + 1)).mean(),
        }
