# Lone strokes and right-angled pairs, written or set in type, for the domain drawing. See README.md.
generator: strokes
side: [26, 38]
figures: [1, 5]
printed: 0.25
pen: [0.6, 3.0]
weight: [0.8, 6.0]
untidy: [0.2, 1.3]
hooks: 0.3
ticks: 0.35
noise: [0, 12]
