"""Generators of staged solids."""
