"""Laying a concept out, so that it can be drawn."""
