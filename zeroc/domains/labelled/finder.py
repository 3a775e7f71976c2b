"""The network that outlines the things in a picture, whatever their kinds."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from skimage.segmentation import watershed
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.examples import Example
from zeroc.energy.finder import Finder, UNet
from zeroc.energy.layers import tensor

_WIDTHS, _WINDOW = (24, 40, 64, 64), 80
#: A thing's core is where it is at least this share of its greatest depth from its edge.
_CORE = 0.45


def marked_cores(masks: Sequence[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Mark things and their cores. Smaller ones lie on top, and no core reaches another thing's edge."""
    found = np.zeros((*shape, 3), np.uint8)
    for mask in sorted((each for each in masks if each.any()), key=np.sum, reverse=True):
        (place,) = ndimage.find_objects(mask.astype(np.uint8))
        depth = ndimage.distance_transform_edt(np.pad(mask[place], 1))[1:-1, 1:-1]
        found[place][mask[place]] = 255, 0, 0
        found[place][depth >= _CORE * depth.max(), 1] = 255
    return found


class ThingFinder(Finder):
    """A U-Net that marks things and their cores. Each core then grows to one thing's outline."""

    #: How many maps it draws, and how it marks them on an example.
    count: ClassVar[int] = 2
    marked = staticmethod(marked_cores)

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side, self.body = side, UNet(3, _WIDTHS, (1, 1, 2, 2), (1, 1, 1))
        self.maps = nn.Conv2d(_WIDTHS[0], 4 * self.count, 3, padding=1)

    def forward(self, pictures: np.ndarray) -> Tensor:
        """From (n, height, width, 3) values out of 255, return (n, maps, height, width) logits."""
        states = self.body(tensor(pictures / np.float32(64) - 2, self.maps.weight).permute(0, 3, 1, 2))
        return F.pixel_shuffle(self.maps(F.relu(states[0])), 2).float() - 1

    @torch.no_grad()
    def outlines(self, picture: np.ndarray) -> np.ndarray:
        """Number each pixel's thing from 1."""
        shape, stride = picture.shape[:2], 2 ** len(_WIDTHS)
        height, width = (max(1, round(each * self.side / max(shape))) for each in shape)
        small = np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BILINEAR))
        logits = self(np.pad(small, [(0, -height % stride), (0, -width % stride), (0, 0)], "edge")[None])
        return self.grown(
            F.interpolate(logits[..., :height, :width].sigmoid(), shape, mode="bilinear")[0].cpu().numpy()
        )

    def grown(self, maps: np.ndarray) -> np.ndarray:
        """Grow each core over the pixels of things."""
        solid, core = maps
        cores = ndimage.label((core > 0.45) & (solid > 0.5))[0]
        return watershed(-core, cores, mask=solid > 0.5)

    def prepared(self, example: Example) -> tuple[Image.Image, Image.Image]:
        labels = self.marked([part.mask for part in example.parts], example.image.shape[:2])
        return Image.fromarray(example.image), Image.fromarray(labels)

    def _window(self, layers: Sequence[Image.Image], rng: np.random.Generator) -> np.ndarray:
        """Cut the same window from a picture and its labels, at about the scale of inference."""
        size = np.array(layers[0].size)
        reach = np.minimum(size, _WINDOW * size.max() / self.side * np.exp(rng.uniform(-0.4, 0.7))).min()
        corner = rng.uniform(-0.2 * reach, size - 0.8 * reach).clip(0, size - reach)
        box = (corner[0], corner[1], corner[0] + reach, corner[1] + reach)
        window = np.dstack([np.asarray(each.resize((_WINDOW,) * 2, Image.Resampling.BILINEAR, box)) for each in layers])
        return window[:, :: rng.choice([-1, 1])]

    def terms(self, batch: Sequence[Sequence[Image.Image]], rng: np.random.Generator) -> dict[str, Tensor]:
        """Cross-entropy, and Dice's overlap so that small things count."""
        windows = np.stack([self._window(each, rng) for each in batch])
        gain = rng.uniform(0.75, 1.2, (len(batch), 1, 1, 3))
        lift = rng.uniform(-25, 25, (len(batch), 1, 1, 1))
        logits = self((windows[..., :3] * gain + lift).clip(0, 255))
        wanted = tensor(windows[..., 3 : 3 + self.count] / 255, logits).permute(0, 3, 1, 2)
        found = logits.sigmoid()
        overlap = (2 * (found * wanted).sum((2, 3)) + 5) / ((found**2 + wanted**2).sum((2, 3)) + 5)
        return {"things": 4 * F.binary_cross_entropy_with_logits(logits, wanted), "overlap": (1 - overlap).mean()}
