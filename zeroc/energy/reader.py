"""NeSyCoCo's shared predicate networks: one for each arity, over an object's features and a word's vector."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.predicate import Predicate
from zeroc.energy.layers import mlp
from zeroc.energy.manifest import Lexicon

CROP, _PLACE, _FEATURES, _MEANING, _HUE = 32, 6, 192, 64, 32
#: An unseen word is mostly the one known word that it is most like.
_DECIDED = 6.0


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
    offsets = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
    size = centre.new_tensor([width, height])
    points = 2 * (centre[:, None, None] + side[:, None, None] * offsets) / size - 1
    colours = F.grid_sample(picture[None], points.flatten(0, 1)[None], padding_mode="border", align_corners=False)
    colours = colours[0].unflatten(1, (len(masks), CROP)).transpose(0, 1)
    crops = torch.cat([colours / 64 - 1.75, F.grid_sample(masks[:, None], points, align_corners=False)], 1)
    place = [
        8 * (centre / size - 0.5),
        2 * (side / 10).log(),
        ((high - low) / 6).log(),
        (masks.sum((1, 2))[:, None] / 30).log(),
    ]
    return crops, torch.cat(place, 1)


class WordReader(nn.Module):
    """logit(word, objects) = f(objects) . g(word vector). A word that was never trained gets a score too."""

    def __init__(self, words: Sequence[Predicate], lexicon: Lexicon) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, stride in ((4, 32, 2), (32, 32, 1), (32, 64, 2), (64, 64, 1), (64, 96, 2)):
            layers += [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
        self.look = nn.Sequential(*layers, nn.Flatten(), nn.Linear(96 * (CROP // 8) ** 2, _FEATURES), nn.ReLU())
        self.mix = mlp(_FEATURES + _PLACE, _FEATURES, _FEATURES - _PLACE)
        self.one = nn.Linear(_FEATURES, _MEANING)
        self.roles = nn.Linear(_FEATURES, 3 * _MEANING)
        self.two = mlp(2 * _MEANING, 2 * _MEANING, _MEANING)
        self.hue = nn.ModuleList([mlp(6, 64, _HUE), mlp(_HUE, 64, _HUE)]) if lexicon.colour_apart else None
        self.meanings = nn.Parameter(torch.randn(2, len(words), _MEANING + (_HUE if self.hue else 0)) / 4)
        #: The vectors of the vocabulary's words, stored so that they need no download.
        self.vectors: Tensor
        self.register_buffer("vectors", torch.zeros(len(words), lexicon.size))
        #: Maps a vector to a logit for each word of the vocabulary.
        self.likeness: Tensor | None
        self.register_buffer("likeness", torch.zeros(lexicon.size, len(words)) if lexicon.glossary else None)
        self.arities = [word.arity for word in words]
        self.of_colour = [word.category == "color" for word in words]

    def features(self, crops: Tensor, place: Tensor, mixing: Tensor | None = None) -> Tensor:
        """Return (n, features) for the output of ``look_at``. (n, 3, 3) ``mixing`` scrambles the CNN's colours."""
        colours, mask = crops.split(3, 1)
        shown = crops if mixing is None else torch.cat([torch.einsum("nij,njyx->niyx", mixing, colours), mask], 1)
        seen = self.look(shown.contiguous(memory_format=torch.channels_last)).float()
        with torch.autocast(crops.device.type, enabled=False):
            found = [self.mix(torch.cat([seen, place], 1)), place]
            if self.hue:
                # A mask's edge is mostly table, so its middle counts for more.
                weight = F.avg_pool2d(mask, 7, 1, 3) ** 4
                mean = (colours * weight).sum((2, 3)) / weight.sum((2, 3)).clamp(min=1e-9)
                shares = (mean + 1.8) / (mean + 1.8).sum(1, keepdim=True)
                found.append(self.hue[0](torch.cat([mean, 8 * shares - 8 / 3], 1)))
            return torch.cat(found, 1)

    def known(self, arity: int) -> Tensor:
        """Return g of each word of the vocabulary."""
        meanings = self.meanings[arity - 1]
        if not self.hue:
            return meanings
        hues = torch.arange(meanings.shape[1], device=meanings.device) >= _MEANING
        return meanings * (hues == hues.new_tensor(self.of_colour)[:, None])

    def meaning(self, vectors: Tensor, arity: int) -> Tensor:
        """Return g of any (words, size) vectors, as a blend of the vocabulary's own words.

        Without a glossary the blend is linear, in the basis of the vocabulary's vectors: words of one
        category have nearly the same vector, and without that whitening they would mean the same.
        """
        if self.likeness is None:
            return vectors @ torch.linalg.pinv(self.vectors) @ self.known(arity)
        other = vectors.new_tensor(self.arities) != arity
        return (_DECIDED * F.normalize(vectors) @ self.likeness).masked_fill(other, -1e9).softmax(1) @ self.known(arity)

    def unary(self, features: Tensor) -> Tensor:
        """Return f of (..., features) objects."""
        return torch.cat([self.one(features[..., :_FEATURES]), features[..., _FEATURES:]], -1)

    def binary(self, first: Tensor, second: Tensor) -> Tensor:
        """Return f of pairs of objects, which broadcast against each other."""
        (own, _, one), (_, role, other) = (self.roles(each[..., :_FEATURES]).chunk(3, -1) for each in (first, second))
        pair = torch.cat([own - role, (one - other).abs()], -1)
        found = [self.two(pair.flatten(0, -2))]
        if self.hue:
            found.append(self.hue[1]((first[..., _FEATURES:] - second[..., _FEATURES:]).abs().flatten(0, -2)))
        return torch.cat(found, 1).unflatten(0, pair.shape[:-1])
