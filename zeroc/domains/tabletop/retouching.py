"""Making a render less like its renderer."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from zeroc.domains.lines.geometry import box_of


def retouched(picture: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give a rendered scene clean edges, other shadows and other shading.

    Otherwise shape is read off the renderer's grain and shadows, which real pictures do not share.
    """
    solid = masks.max(0)
    clean = np.asarray(Image.fromarray(picture).filter(ImageFilter.MedianFilter(3)), np.float32)
    image = np.where(ndimage.binary_erosion(solid)[..., None], picture if rng.random() < 0.7 else clean, clean)
    bare = ~ndimage.binary_dilation(solid, iterations=2)[..., None]
    spread = ndimage.uniform_filter(np.dstack([clean, bare]) * bare, (9, 9, 1))
    table = np.where(spread[..., 3:] > 0.02, spread[..., :3] / spread[..., 3:].clip(0.02), clean) * rng.uniform(
        0.95, 1.2
    )
    y, x = np.ogrid[: len(solid), : solid.shape[1]]
    for mask in masks:
        top, left, bottom, right = box_of(np.argwhere(mask))
        width = right - left + 1
        for _ in range(2):
            row, column = bottom - width * rng.uniform(0.05, 0.3), (left + right) / 2 + width * rng.uniform(-0.35, 0.15)
            distance = np.hypot((y - row) / 0.3, (x - column) / 0.55) / width / rng.uniform(0.7, 1.3)
            table *= 1 - rng.uniform(0, 0.28) * ((1.15 - distance) / rng.uniform(0.15, 0.6)).clip(0, 1)[..., None]
        own = image[mask]
        image[mask] = rng.uniform(0.95, 1.25) * (own.mean(0) + rng.uniform(0.8, 1.5) * (own - own.mean(0)))
    inner = ndimage.gaussian_filter(np.dstack([image, solid]) * solid[..., None], (0.45, 0.45, 0))
    return (inner[..., :3] + (1 - inner[..., 3:]) * table).clip(0, 255).astype(np.uint8)
