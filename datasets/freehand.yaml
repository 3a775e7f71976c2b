# Lone strokes and pairs of strokes at any angle, written or set in type, which train sketch. See README.md.
generator: stroke-pairs
tolerances: {corner: 10.0}
