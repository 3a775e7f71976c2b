"""Handwriting and print."""
