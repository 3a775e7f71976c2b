"""Describing the objects of a photograph."""

from zeroc.domains.boxes.describer import ObjectDescriber


class PhotoDescriber(ObjectDescriber):
    """Which of two objects is the larger depends on where the camera stood."""

    incidental = ObjectDescriber.incidental | {"larger"}
