"""From Pillow's images to RGB bytes. Reading a grid never imports this."""

import numpy as np
import PIL.Image

#: The rows of a picture that are converted at once, and the most along a side by which its paper is chosen.
_BAND, _SAMPLED = 256, 2048


def pixels_of(picture: PIL.Image.Image) -> np.ndarray:
    """Return RGB bytes. They are copied in bands, since converting a picture whole takes three times its memory."""
    pixels = np.empty((picture.height, picture.width, 3), np.uint8)
    for top in range(0, picture.height, _BAND):
        band = picture.crop((0, top, picture.width, min(top + _BAND, picture.height)))
        pixels[top : top + _BAND] = np.asarray(band.convert("RGB"))
    return pixels


def on_paper(rgba: PIL.Image.Image) -> PIL.Image.Image:
    """Lay a picture on white, as a viewer does; or on black, if what borders on the clear part is near white."""
    step = max(rgba.size) // _SAMPLED + 1
    sample = np.asarray(rgba.resize((-(-rgba.width // step), -(-rgba.height // step)), PIL.Image.Resampling.NEAREST))
    solid = sample[..., 3] > 127
    bordered = np.pad(solid, 1, "edge")
    inner = bordered[2:, 1:-1] & bordered[:-2, 1:-1] & bordered[1:-1, 2:] & bordered[1:-1, :-2]
    drawn = sample[solid & ~inner, :3]
    is_light = len(drawn) and (drawn.min(1) > 220).mean() > 0.5
    paper = PIL.Image.new("RGB", rgba.size, "black" if is_light else "white")
    paper.paste(rgba, mask=rgba)
    return paper


def flatten_alpha(rgba: np.ndarray) -> np.ndarray:
    """Turn (height, width, 4) bytes into RGB, on paper."""
    return pixels_of(on_paper(PIL.Image.fromarray(rgba)))
