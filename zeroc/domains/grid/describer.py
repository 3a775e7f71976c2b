"""Describing a grid: figures of lines, and objects."""

from types import MappingProxyType

from zeroc.domains.lines.describer import LineDescriber


class GridDescriber(LineDescriber):
    """Also knows how the words for objects bear on one another."""

    implications = MappingProxyType(
        {
            "pixel": ("solid", "square", "symmetric"),
            "solid": ("symmetric",),
            "same_shape": ("congruent", "same_size"),
            "congruent": ("same_size",),
        }
    )
    incidental = LineDescriber.incidental | {"on_border", "largest", "smallest", "larger"}
