"""Trying other weights on a scene that has been read."""

import copy

import zeroc


def reweighted(scene, **weights):
    """Return a scene of the same candidates, under a model whose ranking has some other weights."""
    scene = scene.having()
    model = copy.copy(scene.model)
    model.ranking = model.ranking.model_copy(update=weights)
    return zeroc.Scene(model, scene.field, scene.candidates)
