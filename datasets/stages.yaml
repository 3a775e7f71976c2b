# Staged bars and pairs of bars, which train render3d. See README.md.
generator: solid-pairs
rays: 1
occluded: 0.35
clutter: 0.12
