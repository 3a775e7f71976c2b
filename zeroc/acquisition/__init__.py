"""Acquisition: describing examples, aligning the descriptions and keeping what they share; rules; and mining."""
