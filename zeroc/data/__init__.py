"""Generators of examples, and the pen, the layout solver and the renderer that they share."""
