# Rectangles and Es that touch and fuse, which train shapes. See README.md.
generator: shapes
side: [20, 20]
figures: [2, 4]
colours: 2
nested: 0.65
fused: 0.6
solid: 0.25
uneven: 0.35
