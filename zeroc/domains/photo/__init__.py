"""Photographs, through an open-vocabulary detector."""
