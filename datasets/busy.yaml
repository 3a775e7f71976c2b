# Crowded grids of up to 30 x 30, for the benchmark. See README.md.
generator: lines
side: [10, 30]
figures: [8, 30]
colours: 9
blobs: 0.4
clutter: 0.1
long: 0
