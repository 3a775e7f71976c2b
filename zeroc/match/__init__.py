"""Placing a graph on a scene's candidates, or sampling its masks; and the one total that ranks placements."""
