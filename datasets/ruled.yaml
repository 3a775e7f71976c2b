# Lone strokes and pairs of strokes by ruler and compass, which train diagram. See README.md.
generator: stroke-pairs
figures: [1, 2]
kinds: [0.58, 0.08, 0.34]
size: [3, 60]
pen: [0.3, 1.8]
printed: 0
untidy: [0, 0]
zoom: [2, 4.5]
scribbles: 0.55
blots: 0.7
noise: [0, 4]
tolerances: {reach: [1.45, 1.45], angle: 2.8, tilt: 2.8, length: 0.04}
