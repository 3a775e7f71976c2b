"""Energies for masks on cells that lie along curves, at any angle."""
