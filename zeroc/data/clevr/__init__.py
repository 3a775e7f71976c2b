"""Generators of CLEVR-like scenes and questions."""
