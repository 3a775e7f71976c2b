"""Letting concepts and results draw themselves in a notebook."""

import io
from typing import Any

import zeroc


class Drawable:
    """IPython shows these as their figure. Drawing is found through the package, at the time of the call."""

    def _repr_png_(self: Any) -> bytes:
        zeroc.draw(self).savefig(packed := io.BytesIO(), format="png", dpi=110)
        return packed.getvalue()
