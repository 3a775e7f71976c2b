"""Searching a scene: placing a graph on its parts, sampling all masks together, and finding the graph."""
