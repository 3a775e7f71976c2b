"""NeSyCoCo's shared predicate networks: one for each arity, over an object's features and a word's vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.energy.layers import mlp

CROP, _PLACE, _FEATURES, _MEANING = 32, 6, 192, 64


def look_at(picture: Tensor, masks: Tensor, jitter: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Crop a (3, H, W) picture in 0-255 around each of (n, h, w) masks.

    Returns (n, 4, CROP, CROP) crops, whose last channel is the mask, and (n, 6) numbers that
    say where each crop was taken. ``jitter`` is (n, 3): a shift and a change of scale.
    """
    height, width = masks.shape[1:]
    ends = []
    for profile in (masks.amax(1), masks.amax(2)):
        ends.append(torch.stack([profile.argmax(1), profile.shape[1] - profile.flip(1).argmax(1)], 1).float())
    low, high = torch.stack(ends, 2).unbind(1)
    centre, side = (low + high) / 2, 1.15 * (high - low).amax(1, keepdim=True) + 3
    if jitter is not None:
        centre, side = centre + jitter[:, :2], side * (1 + jitter[:, 2:])
    steps = (torch.arange(CROP, device=masks.device) + 0.5) / CROP - 0.5
    offsets, size = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1), centre.new_tensor([width, height])
    grid = 2 * (centre[:, None, None] + side[:, None, None] * offsets) / size - 1
    colours = F.grid_sample(picture[None], grid.flatten(0, 1)[None], padding_mode="border", align_corners=False)
    colours = colours[0].unflatten(1, (len(masks), CROP)).transpose(0, 1)
    crops = torch.cat([colours / 64 - 1.75, F.grid_sample(masks[:, None], grid, align_corners=False)], 1)
    place = [
        8 * (centre / size - 0.5),
        2 * (side / 10).log(),
        ((high - low) / 6).log(),
        (masks.sum((1, 2))[:, None] / 30).log(),
    ]
    return crops, torch.cat(place, 1)


class Reader(nn.Module):
    """logit(word, objects) = f(objects) . g(word vector). A word that was never trained gets a score too."""

    def __init__(self, words: int, vector_size: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, stride in ((4, 32, 2), (32, 32, 1), (32, 64, 2), (64, 64, 1), (64, 96, 2)):
            layers += [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
        self.look = nn.Sequential(*layers, nn.Flatten(), nn.Linear(96 * (CROP // 8) ** 2, _FEATURES), nn.ReLU())
        self.mix = mlp(_FEATURES + _PLACE, _FEATURES, _FEATURES - _PLACE)
        self.one = nn.Linear(_FEATURES, _MEANING)
        self.roles = nn.Linear(_FEATURES, 3 * _MEANING)
        self.two = mlp(2 * _MEANING, 2 * _MEANING, _MEANING)
        self.meanings = nn.Parameter(torch.randn(2, words, _MEANING) / 4)
        #: The vectors of the vocabulary's words, stored so that they need no download.
        self.vectors: Tensor
        self.register_buffer("vectors", torch.zeros(words, vector_size))

    def features(self, crops: Tensor, place: Tensor) -> Tensor:
        """Return (n, features) for the output of ``look_at``."""
        seen = self.look(crops.contiguous(memory_format=torch.channels_last)).float()
        with torch.autocast(crops.device.type, enabled=False):
            return torch.cat([self.mix(torch.cat([seen, place], 1)), place], 1)

    def meaning(self, vectors: Tensor, arity: int) -> Tensor:
        """Return g of (words, size) vectors: a linear map, in the basis of the vocabulary's own vectors.

        Words of one category have nearly the same vector, and without that whitening they learn as one.
        """
        return vectors @ torch.linalg.pinv(self.vectors) @ self.meanings[arity - 1]

    def unary(self, features: Tensor) -> Tensor:
        """Return f of (..., features) objects."""
        return self.one(features)

    def binary(self, first: Tensor, second: Tensor) -> Tensor:
        """Return f of pairs of objects, which broadcast against each other."""
        (own, _, one), (_, role, other) = self.roles(first).chunk(3, -1), self.roles(second).chunk(3, -1)
        pair = torch.cat([own - role, (one - other).abs()], -1)
        return self.two(pair.flatten(0, -2)).view(*pair.shape[:-1], _MEANING)
