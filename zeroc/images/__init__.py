"""Reading users' grids and pictures. Imports no torch."""
