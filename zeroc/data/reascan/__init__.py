"""Generators of ReaSCAN's worlds and commands."""
