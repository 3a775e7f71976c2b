"""Generators of drawings."""
