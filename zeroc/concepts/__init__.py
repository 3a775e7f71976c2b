"""Concept graphs: files, the library, nesting and comparison. Imports no torch."""
