"""The domain of photographs: each of the detector's boxes is a cell."""

from collections import OrderedDict
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import numpy as np

from zeroc.core.domain import Domain
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.supplied.parts import supplied_field

#: The encodings of the last pictures, so that one call after another on a picture runs the vision model once.
_RECENT, _KEPT = OrderedDict[tuple[Any, ...], Any](), 8


class Photographs(Domain):
    """The field's ``labels`` are the detector and what it made of the picture."""

    kind, pictures = "photo", True

    device: str = "auto"

    def describer(self) -> Any:
        from zeroc.domains.photo.describer import PhotoDescriber

        return PhotoDescriber

    def encode(self, image: Image, background: Background = None) -> Field:
        from zeroc.domains.photo import detector

        owl, shape = detector.load(self.device), image.array.shape[:2]
        identity = (owl, shape, blake2b(np.ascontiguousarray(image.array).data).digest())
        encoding = _RECENT[identity] = _RECENT.pop(identity, None) or owl.encode(image.array)
        while len(_RECENT) > _KEPT:
            _RECENT.popitem(last=False)
        corners = (encoding.boxes[:, [1, 0, 3, 2]] * np.tile(shape, 2)).round().astype(np.int64)
        low = np.minimum(corners[:, :2], np.subtract(shape, 1))
        boxes = np.hstack([low, np.maximum(corners[:, 2:] - 1, low)])
        field = supplied_field([(box, None) for box in boxes], shape, image, painted=False)
        return replace(field, labels=(owl, encoding))

    def on(self, device: str) -> "Photographs":
        return self.model_copy(update={"device": device})
