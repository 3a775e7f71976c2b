"""Generators of linework."""
