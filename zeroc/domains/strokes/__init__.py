"""Strokes at any angle, freehand or by ruler and compass."""
