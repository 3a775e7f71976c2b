# Blobs and figures of at most two lines, which train grid. See README.md.
generator: lines
side: [12, 22]
figures: [2, 5]
colours: 3
blobs: 0.2
rough: 0.35
long: 0.05
clutter: 0.3
stubs: [0, 5]
teeth: 0.15
