"""Grids of colour numbers, as in ARC."""
